import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { launchFirefox } from "../support/firefox.ts";
import { lacks } from "../support/needs.ts";
import { makeDeck, makeWord, makeWorkbook } from "../support/office.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "./files-support.ts";

const MAX_TABS = 80;

/** Someone with only a keyboard. */
class Person {
  constructor(page) {
    this.page = page;
  }

  sees(selector, text = "") {
    const texts = () =>
      this.page.$$eval(selector, (all) => all.map((one) => one.textContent)).catch(() => []);
    const check = async () => expect(await texts(), selector).toContainEqual(expect.stringContaining(text));
    return vi.waitFor(check, { timeout: 30_000, interval: 25 });
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.down(key);
    for (const key of keys.reverse()) await this.page.keyboard.up(key);
  }

  async tabTo(selector, text = "") {
    await this.sees(selector, text);
    const hasFocus = (selector, text) =>
      document.activeElement.matches(selector) && document.activeElement.textContent.includes(text);
    // Past the last control, Tab would leave the page.
    const isBehind = (all, text) =>
      document.activeElement.compareDocumentPosition(all.find((one) => one.textContent.includes(text))) &
      Node.DOCUMENT_POSITION_PRECEDING;
    const keys = (await this.page.$$eval(selector, isBehind, text)) ? ["Shift", "Tab"] : ["Tab"];
    for (let count = 0; !(await this.page.evaluate(hasFocus, selector, text)); count++) {
      if (count === MAX_TABS) throw new Error(`Tab does not reach ${selector} ${text}`);
      await this.press(...keys);
    }
  }

  async choose(selector, text) {
    await this.tabTo(selector, text);
    await this.press("Enter");
  }

  async goTo(name) {
    await this.press("Control", "k");
    await this.sees("dialog input:focus");
    await this.page.keyboard.type(name);
    await this.sees("[role=option][aria-selected=true]", name);
    await this.press("Enter");
  }

  async seesNoOverflow() {
    const overflows = (all) =>
      all.filter((one) => one.scrollWidth > one.clientWidth).map((one) => one.tagName);
    expect(await this.page.$$eval("html, main", overflows)).toEqual([]);
  }
}

describe.skipIf(lacks("firefox-esr"))("Firefox", () => {
  const app = {};
  beforeAll(async () => {
    const [server, firefox] = await Promise.all([TestServer.start(), launchFirefox()]);
    const page = await firefox.browser.newPage();
    Object.assign(app, firefox, { server, page, faults: [] });
    page.on("pageerror", (error) => app.faults.push(error.message));
    await page.goto((await server.admin.sdk.account.link()).url);
    const person = new Person(page);
    await person.choose("button", "Continue as");
    await person.choose("button", "Not now");
  });
  afterAll(() => Promise.all([app.browser?.close(), app.server?.remove()]));

  test.each([
    ["a desktop's", 1280],
    ["a phone's", 390],
  ])("the main paths work by keyboard alone, at %s width", async (_, width) => {
    const { server, page, faults, outside } = app;
    const note = (sum) => `# Plan\n\nThe budget is **${sum}** euros.\n`;
    const project = await server.project({
      "plan.md": note(900),
      "model.xlsx": makeWorkbook({ Model: [[21, { t: "n", f: "A1*2", v: 42 }]] }),
      "memo.docx": makeWord(["Dear board"]),
      "pitch.pptx": makeDeck(["Welcome"]),
    });
    await project.commit({ message: "Raise it", base: 1, files: [{ path: "plan.md", text: note(950) }] });
    await page.setViewport({ width, height: 800 });
    const person = new Person(page);

    await page.goto(`${server.url}/p/${project.name}`);
    await person.sees(".diff del strong", "900");
    await person.sees(".diff ins strong", "950");
    await person.seesNoOverflow();
    await person.choose("button[aria-label='Undo change 2']");
    await person.choose("dialog .primary:enabled", "Undo");
    await eventually(() => textOf(project, "plan.md")).toBe(note(900));

    await person.goTo("plan.md");
    await person.sees("article strong", "900");
    await person.choose(".pane-header a", "Edit");
    await person.tabTo(".cm-content", "budget");
    await person.press("Control", "End");
    await page.keyboard.type("Agreed.");
    await person.press("Control", "s");
    await eventually(() => textOf(project, "plan.md")).toBe(`${note(900)}Agreed.`);
    await person.seesNoOverflow();

    await person.goTo("model.xlsx");
    await person.tabTo("[role=grid]", "42");
    await person.press("ArrowRight");
    await person.sees("output", "=A1*2");
    await person.goTo("memo.docx");
    await person.sees(".paper", "board");
    await person.goTo("pitch.pptx");
    await person.sees(".paper", "Welcome");
    await person.seesNoOverflow();

    await person.choose("nav a", "Search");
    await person.tabTo("input[type=search]");
    await page.keyboard.type("budget\n");
    await person.choose(".hit", "euros");
    await person.sees(".crumbs h1", "plan.md");

    expect([...faults, ...outside]).toEqual([]);
  });
});
