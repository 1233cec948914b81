import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { launch } from "puppeteer-core";

const off = (...names) => Object.fromEntries(names.map((name) => [name, false]));

/** Besides those that Puppeteer turns off. */
const NO_BACKGROUND_REQUESTS = {
  ...off(
    "app.normandy.enabled",
    "app.update.auto",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.search.update",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "network.proxy.allow_bypass",
    "network.proxy.failover_direct",
    "toolkit.telemetry.enabled",
    "toolkit.telemetry.unified",
  ),
  "browser.region.network.url": "",
  "network.dns.disablePrefetch": true,
  "network.trr.mode": 5,
  // With the variable below, this name turns Remote Settings off.
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

/**
 * The `firefox-esr` on PATH, headless and with its background traffic off. Guard with `lacks("firefox-esr")`.
 * Whatever it asks of a host other than this one ends at a proxy on loopback, and is listed in `outside`.
 */
export async function launchFirefox() {
  const outside = [];
  const proxy = createServer((socket) => {
    socket.on("error", () => {});
    socket.once("data", (data) => {
      outside.push(`${data}`.split("\r")[0]);
      socket.destroy();
    });
  });
  await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = proxy.address();
  // Playwright drives only its own build of Firefox.
  const browser = await launch({
    browser: "firefox",
    executablePath: execFileSync("sh", ["-c", "command -v firefox-esr"], { encoding: "utf8" }).trim(),
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1", MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
    timeout: 90_000,
    extraPrefsFirefox: {
      ...NO_BACKGROUND_REQUESTS,
      "network.proxy.type": 1,
      "network.proxy.http": "127.0.0.1",
      "network.proxy.http_port": port,
      "network.proxy.ssl": "127.0.0.1",
      "network.proxy.ssl_port": port,
    },
  });
  return { browser, outside };
}
