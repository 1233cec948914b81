import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { fileUrl } from "../../web/urls.ts";
import { makePdf } from "../support/documents.ts";
import { calls, ScriptedModel } from "../support/model.ts";
import { lacks } from "../support/needs.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const LEASE = "leases/lisbon.pdf";
const NOTE = "notes/50% off #1?.md";

describe.skipIf(lacks("chromium"))("search", () => {
  let model: ScriptedModel;
  let name: string;
  const app = useWebApp(async () => {
    model = await ScriptedModel.start();
    return { env: model.env() };
  });
  beforeAll(async () => {
    const project = await app.server.project({
      [LEASE]: makePdf(["Lisbon office", "The lease ends in March 2031."]),
      [NOTE]: "# Costs\n\nParking costs 40 (forty) euros.\n",
    });
    name = project.name;
    const pending = async () => (await project.grep({ pattern: "lease" })).unsearchedCount;
    await vi.waitUntil(async () => (await pending()) === 0, { timeout: 90_000, interval: 200 });
  });
  afterAll(() => model.close());
  const target = (page, text) => page.getByRole("link", { name: text }).getAttribute("href");

  test("the command menu goes to a file, a place or a search, however fast the typing", async () => {
    const page = await app.open(`/p/${name}`);
    const go = async (text, ...keys) => {
      await page.getByRole("link", { name: "Activity" }).waitFor();
      await page.keyboard.press("Control+k");
      await page.getByRole("combobox", { name: "File or place" }).fill(text);
      for (const key of keys) await page.keyboard.press(key);
    };
    await go("lisb");
    await page.getByRole("option", { name: "lisbon.pdf" }).waitFor();
    await expectPresentable(page);
    await page.keyboard.press("Escape");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await go("peo", "Enter");
    await page.waitForURL(`/p/${name}/settings/people`);
    await go("forty", "ArrowDown", "Enter");
    await page.waitForURL(/mode=grep&q=forty/);
    await go("OFF 50%", "Enter");
    await page.waitForURL((url) => url.pathname === fileUrl(name, NOTE));
  });

  test("matches open at the page or the line", async () => {
    const page = await app.open(`/p/${name}/search`);
    const search = async (text) => {
      await page.getByRole("searchbox").fill(text);
      await page.keyboard.press("Enter");
    };
    await search("When does the lease end?");
    expect(await target(page, /March 2031/)).toBe(fileUrl(name, LEASE, { page: 2 }));
    await expectPresentable(page);
    await page.getByRole("link", { name: "Exact text" }).click();
    await page.getByText("Nothing matches").waitFor();
    await search("40 (FORTY");
    expect(await target(page, /Parking/)).toBe(fileUrl(name, NOTE, { line: 3 }));
    expect(await page.locator("mark").innerText()).toBe("40 (forty");
    await expectPresentable(page);
    await page.getByLabel("Regular expression").click();
    await page.getByRole("alert").waitFor();
  });

  test("the words survive a change of tab, and the same search runs again", async () => {
    const project = await app.server.project({ "a.md": "The rent is low.\n" });
    const page = await app.open(`/p/${project.name}/search`);
    await page.getByRole("searchbox").fill("rent");
    await page.getByRole("link", { name: "Exact text" }).click();
    await page.getByText("1 line").waitFor();
    await project.write("b.md", "The rent is high.\n");
    await button(page, "Search").click();
    await page.getByText("2 lines").waitFor();
  });

  test("an answer links each checked quote to its place, and warns of the others", async () => {
    const citations = [
      { path: LEASE, page: 2, quote: "The lease ends in March 2031." },
      { path: NOTE, quote: "Parking costs 40 (forty) euros." },
      { path: NOTE, quote: "Coffee is free." },
    ];
    model.script(
      calls("report", { places: [{ path: LEASE, page: 2 }, { path: NOTE }] }),
      calls("answer", { answer: "<b>March</b> [1], 40 euros [2], nothing [3].", citations }),
    );
    const page = await app.open(`/p/${name}/search?mode=ask`);
    await page.getByRole("searchbox").fill("What are the terms?");
    await button(page, "Ask").click();
    expect(await target(page, "[1]")).toBe(fileUrl(name, LEASE, { page: 2 }));
    expect(await target(page, "[2]")).toBe(fileUrl(name, NOTE, { line: 3 }));
    await page.getByText("<b>March</b>").waitFor();
    await page.getByText("1 quote could not be found").waitFor();
    await expectPresentable(page);
  });
});
