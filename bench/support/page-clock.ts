import type { Page } from "playwright-core";

/** What a person waits for: each selector must find an element that holds its text. */
export type Goal = Record<string, string>;

/** Runs in each page before the app does, so the time holds none of the driver's own work. */
const WATCH = `window.watch = (goal) => new Promise((resolve) => {
  const observer = new MutationObserver(() => {
    const shows = ([selector, text]) => document.querySelector(selector)?.textContent.includes(text);
    if (!Object.entries(goal).every(shows)) return;
    observer.disconnect();
    resolve(performance.now());
  });
  observer.observe(document, { subtree: true, childList: true, characterData: true });
});
if (window.name) window.loaded = watch(JSON.parse(window.name));
window.name = "";`;

/** Times a page by its own clock, until a goal is in the document. */
export async function startClock(page: Page) {
  await page.addInitScript(WATCH);
  return {
    /** From the start of a navigation. */
    async load(url: string, goal: Goal): Promise<number> {
      await page.evaluate(`window.name = ${JSON.stringify(JSON.stringify(goal))}`);
      await page.goto(url, { waitUntil: "commit" });
      return page.evaluate("window.loaded");
    },
    /** From the start of a script, which stands for a click or a key. */
    act(script: string, goal: Goal): Promise<number> {
      return page.evaluate(`(async () => {
        const [reached, start] = [watch(${JSON.stringify(goal)}), performance.now()];
        ${script};
        return (await reached) - start;
      })()`);
    },
  };
}
