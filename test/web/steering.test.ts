import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { makeWorkbook } from "../support/office.ts";
import { textOf } from "../support/server.ts";
import { eventually, press, selectWords, urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

const report = (revenue) =>
  `# Valuation\n\nRevenue was **${revenue} million** in 2025.\n\nCosts were flat.\n`;
const link = (page, name) => page.getByRole("link", { name });

describe.skipIf(lacks("chromium"))("steering", () => {
  const app = useWebApp();

  /** A project, and the page of an agent's proposal in it. */
  async function proposed(before, after, options) {
    const project = await app.server.project(before);
    const agent = (await app.server.agent(project, "analyst")).sdk.project(project.name);
    const propose = async (files, revises) => {
      const uploads = Object.entries(files).map(([path, content]) => agent.upload(path, content));
      return agent.propose({
        message: "Update the figures",
        base: 1,
        revises,
        files: await Promise.all(uploads),
      });
    };
    const { proposal: id } = await propose(after);
    const page = await app.open(`/p/${project.name}/proposals/${id}`, options);
    return { project, id, page, revise: (files) => propose(files, id) };
  }

  test("a person comments on a figure, an agent mends it and proposes, and the person accepts and labels it", async () => {
    const project = await app.server.project({ "reports/value.md": report("4.2") });
    const agent = await app.server.checkout(project, "analyst");
    const page = await app.open(`/p/${project.name}/settings/rules`);
    await page.getByLabel("Files where agents need approval").fill("**");
    await press(page, "Save rules");
    await page.getByText("Rules saved").waitFor();
    expect(await link(page, /Inbox|Proposals/).count()).toBe(0);

    await page.goto(urlOf(project, "reports/value.md"));
    await selectWords(page.locator(".markdown"), "4.2 million");
    await press(page, "Comment on this");
    await page.keyboard.type("The audited figure is 4.7 million.");
    await page.keyboard.press("Control+Enter");
    await page.getByRole("article", { name: /^Comment by/ }).waitFor();

    expect(await agent.ok("sync")).toMatchObject({ openComments: 1 });
    const [{ id, path, quote, text }] = (await agent.ok("comment", "list")).comments;
    agent.write({ [path]: agent.read(path).replace(quote, /[\d.]+ million/.exec(text)[0]) });
    expect(await agent.json("submit", "-m", "Use the audited revenue")).toMatchObject({ exit: 7 });
    await agent.ok("comment", "reply", id, "-m", "Mended, and proposed.");

    await page.getByText("Mended, and proposed.").waitFor();
    await eventually(() => page.title()).toBe("(2) value.md · Cairn");
    await expectPresentable(page);
    await link(page, "Inbox 2").click();
    await link(page, /Mended, and proposed/).waitFor();
    await expectPresentable(page);
    await link(page, /Use the audited revenue/).press("Enter");
    expect(await page.locator("ins").innerText()).toContain("7");
    expect(await textOf(project, path)).toBe(report("4.2"));
    await expectPresentable(page);
    await button(page, "Accept").press("Enter");
    await button(page, "Add a label").press("Enter");
    await page.keyboard.type("Sent to client");
    await page.keyboard.press("Enter");
    await page.locator(".outcome").getByText("Sent to client").waitFor();

    expect(await textOf(project, path, "Sent to client")).toBe(report("4.7"));
    await agent.ok("sync");
    expect((await agent.git("status", "--porcelain")).trim()).toBe("");
    await agent.ok("comment", "resolve", id);
    await eventually(() => page.title()).toBe("Use the audited revenue · Cairn");
    await link(page, "Activity").click();
    const card = page.locator("article", { hasText: "Use the audited revenue" });
    expect(await card.innerText()).toMatch(/analyst.*Accepted by \S+.*Sent to client/s);
  });

  test("a workbook shows by cell, a clash is explained, and some files are accepted while the rest is rejected", async () => {
    const model = (revenue) =>
      makeWorkbook({
        Model: [
          ["Item", "Sum"],
          ["Revenue", revenue],
          ["Costs", 3],
        ],
      });
    const { project, id, page } = await proposed(
      { "model.xlsx": model(42), "value.md": report("4.2") },
      { "model.xlsx": model(47), "value.md": report("4.7"), "notes.md": "A note\n" },
    );
    await eventually(() => page.locator(".diff-grid tbody tr").last().innerText()).toMatch(
      /2\s+Revenue\s+42 47/,
    );
    await project.update("value.md", () => report("5.0"));
    expect(await page.locator(".conflict-note").innerText()).toMatch(/is now .*5\.0.*would make it .*4\.7/s);
    await page.getByLabel("Accept notes.md").press("Space");
    await expectPresentable(page);
    await button(page, "Accept 1 of 3 files").dblclick();
    await button(page, "Accept 1 of 2 files").waitFor();
    expect((await project.log()).changes[0].paths).toEqual(["model.xlsx"]);

    await press(page, "Reject");
    await page.keyboard.type("Keep <b>5.0</b>");
    await button(page.getByRole("dialog"), "Reject").click();
    await page.locator(".outcome").getByText("Keep <b>5.0</b>").waitFor();
    expect(await project.proposal(id)).toMatchObject({ status: "rejected", reason: "Keep <b>5.0</b>" });
    await link(page, "Proposals").click();
    await link(page, /^All$/).click();
    await link(page, /Update the figures.*Rejected/).waitFor();
    await expectPresentable(page);
  });

  test("a file that was unticked on a later page stays out, however the project moves on", async () => {
    const files = Object.fromEntries(
      Array.from({ length: 30 }, (_, index) => [`n${index + 10}.md`, "New\n"]),
    );
    const { project, id, page } = await proposed({ "value.md": report("4.2") }, files);
    await page.getByRole("button", { name: /^Show more/ }).click();
    await page.getByLabel("Accept n39.md").uncheck();
    await project.write("n10.md", "New\n");
    await press(page, "Accept 28 of 29 files");
    await eventually(async () => (await project.proposal(id)).paths).toEqual(["n39.md"]);
  });

  test("only the revision that was shown is accepted, even if the news of another is late", async () => {
    const { project, page, revise } = await proposed(
      { "value.md": report("4.2") },
      { "value.md": report("4.7") },
    );
    const held = new Promise((resolve) => page.route("**/accept", resolve, { times: 1 }));
    await press(page, "Accept");
    const route = await held;
    await revise({ "value.md": report("9.9") });
    await route.continue();
    await page.getByText("This proposal has changed").waitFor();
    expect(await page.locator(".diff").innerText()).not.toContain("9.9");
    expect(await button(page, "Accept").isDisabled()).toBe(true);
    await press(page, "Show it as it is now");
    await page.locator(".diff", { hasText: "9.9" }).waitFor();
    expect((await project.state()).seq).toBe(1);
    await press(page, "Accept");
    await eventually(() => textOf(project, "value.md")).toBe(report("9.9"));
  });

  test("a reader decides nothing, and sees at once that a proposal was withdrawn", async () => {
    const { project, page } = await proposed({ "value.md": report("4.2") }, { "value.md": report("4.7") });
    const user = app.server.user((await project.addMember("rita", "read")).token);
    const reader = await app.open(page.url(), { user });
    await reader.locator("ins").waitFor();
    expect(
      await reader
        .locator("main")
        .getByRole("button", { name: /^(?!Show the)/ })
        .count(),
    ).toBe(0);
    await press(page, "Withdraw this proposal");
    await button(page.getByRole("dialog"), "Withdraw").click();
    await reader.getByText("withdrew it").waitFor();
  });

  test("a label opens the project as it was, and all that has changed since", async () => {
    const project = await app.server.project({ "value.md": report("4.2") });
    const page = await app.open(`/p/${project.name}/changes/1`);
    await press(page, "Add a label");
    await page.getByLabel("Name").fill("2025");
    await press(page, "Add label");
    await page.getByText("cannot be only a number").waitFor();
    await page.getByLabel("Name").fill("Draft 1");
    await press(page, "Add label");
    await page.getByRole("dialog").waitFor({ state: "detached" });
    await project.update("value.md", () => report("4.7"));
    await project.write("notes.md", "A note\n");
    await page.goto(urlOf(project, "value.md", "?at=Draft+1"));
    await page.getByText("4.2 million").waitFor();
    await link(page, "Activity").click();
    await link(page, "Labels").click();
    await link(page, "Changed since").click();
    await page.getByRole("list", { name: "Changes" }).getByRole("link").first().waitFor();
    await eventually(() => page.locator(".diff-title a").allInnerTexts()).toEqual(["notes.md", "value.md"]);
    await page.goBack();
    await expectPresentable(page);
    await press(page, "Remove the label Draft 1");
    await button(page.getByRole("dialog"), "Remove").click();
    await page.getByText("No labels yet").waitFor();
  });

  test("open pages, drafts and old links follow a project's new name", async () => {
    const project = await app.server.project({ "value.md": report("4.2") });
    const editor = await app.open(urlOf(project, "value.md", "?view=edit"));
    await editor.getByLabel("Your text").pressSequentially("A draft");
    const page = await app.open(`/p/${project.name}/settings/general`);
    await page.getByLabel("Name").fill("Zoë's Harbour");
    await expectPresentable(page);
    await press(page, "Rename project");
    await page.waitForURL("/p/Zoes-Harbour/settings/general");
    await editor.waitForURL("/p/Zoes-Harbour/files/value.md?view=edit");
    await editor.getByLabel("Your text").getByText("A draft").waitFor();
    await page.goto(urlOf(project, "value.md"));
    await page.waitForURL("/p/Zoes-Harbour/files/value.md");
    await link(page, "Zoë's Harbour").waitFor();
  });
});
