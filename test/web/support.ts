import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { launchBrowser } from "../support/browser.ts";
import { TestServer } from "../support/server.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** No other rule can tell dark from light. */
const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** A real server and a real Chromium. */
export class WebApp {
  /** Script errors, breaches of the content policy and requests to other hosts, on any page so far. */
  faults = [];

  static async start(options) {
    const [server, browser] = await Promise.all([TestServer.start(options), launchBrowser()]);
    return Object.assign(new WebApp(), { server, browser });
  }

  async stop() {
    await this.browser.close();
    await this.server.remove();
  }

  /** A page in a browser profile of its own, signed in as `user` unless that is null. */
  async open(path, { user = this.server.admin, ...options } = {}) {
    const context = await this.browser.newContext({
      baseURL: this.server.url,
      reducedMotion: "reduce",
      ...options,
    });
    if (user) {
      const secret = new URL((await user.sdk.account.link()).url).hash.slice(1);
      await context.request.post("/api/v1/links/use", { data: { secret }, headers: { "x-cairn-csrf": "1" } });
    }
    context.on("weberror", (event) => this.faults.push(event.error().stack));
    context.on("console", (message) => {
      if (/Content.Security.Policy/.test(message.text())) this.faults.push(message.text());
    });
    context.on("request", (request) => {
      const origin = new URL(request.url()).origin;
      if (![this.server.url, this.provider].includes(origin)) this.faults.push(`Request to ${request.url()}`);
    });
    const page = await context.newPage();
    await page.goto(path);
    return page;
  }

  /** Closes every page, and fails if any met a fault. */
  async closePages() {
    await Promise.all(this.browser.contexts().map((context) => context.close()));
    expect(this.faults.splice(0)).toEqual([]);
  }
}

/** Fails on any serious finding of axe, in light or in dark. */
export async function expectAccessible(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  for (const [colorScheme, runOnly] of [["dark", COLOUR_RULES], ["light"]]) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(
      (runOnly) =>
        axe.run({ runOnly, resultTypes: ["violations"] }).then(({ violations }) => ({ violations })),
      runOnly,
    );
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(
      serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`)),
    ).toEqual([]);
  }
}

/** One app for the tests of a suite. `options` are the server's, or a function that makes them. */
export function useWebApp(options = {}) {
  const app = new WebApp();
  beforeAll(async () => {
    Object.assign(app, await WebApp.start(typeof options === "function" ? await options() : options));
  });
  afterEach(() => app.closePages());
  afterAll(() => app.stop());
  return app;
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

/** Accessible, free of Git's words, and no wider than a phone. */
export async function expectPresentable(page) {
  await expectAccessible(page);
  expect(await page.locator("body").innerText()).not.toMatch(
    /\b(git|commit|branch|repository|rebase|seq|LFS|blob)\b/i,
  );
  const size = page.viewportSize();
  await page.setViewportSize({ width: 360, height: 700 });
  const overflows = (all) => all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.tagName);
  expect(await page.locator("html, main, .sidebar, .dialog-body").evaluateAll(overflows)).toEqual([]);
  await page.setViewportSize(size);
}
