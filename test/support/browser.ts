import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

/** The headless shell draws pages as Chromium does, but builds no window around each, which halves the work. */
const FIND = "command -v chromium-headless-shell || command -v chromium";

/** The Chromium on PATH, headless and with its background traffic off. Guard with `lacks("chromium")`. */
export function launchBrowser() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", FIND], { encoding: "utf8" }).trim(),
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    ],
  });
}
