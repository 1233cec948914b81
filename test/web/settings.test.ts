import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { startReceiver } from "../webhooks/receiver.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

describe.skipIf(lacks("chromium"))("settings", () => {
  const app = useWebApp({ args: ["--webhook-allow", "127.0.0.1"] });

  async function lineFor(page, tool) {
    await button(page, "Connect an agent").click();
    await page.getByLabel("Name").fill("analyst");
    await page.getByLabel("It runs in").selectOption(tool);
    await button(page, "Get the line to paste").click();
    return page.getByLabel("Line to paste").inputValue();
  }

  test.skipIf(lacks("curl")).each([
    ["Claude Code", ".git/agents/claude/cairn"],
    ["Another agent or script", "cairn"],
  ])("the line for %s works as pasted", async (tool, cairn) => {
    const project = await app.server.project();
    const page = await app.open(`/p/${project.name}`);
    const line = await lineFor(page, tool);
    const { sandbox } = app.server;
    const input = `${line}\necho Hello > hello.md && ${cairn} submit -m "Say hello"\n`;
    const { code, stderr } = await sandbox.run("sh", [], { input, cwd: sandbox.folder() });
    expect(code, stderr).toBe(0);
    await page.getByText("Say hello").waitFor();
    expect(await page.locator(".byline").innerText()).toContain("analyst");
    expect(await page.getByLabel("Line to paste").inputValue()).toBe(line);
  });

  test("the line for MCP works until its token is revoked", async () => {
    const project = await app.server.project();
    const page = await app.open(`/p/${project.name}/settings/agents`);
    const { url, headers } = JSON.parse(await lineFor(page, "An app that connects by MCP"));
    await expectPresentable(page);
    const listTools = () =>
      fetch(url, {
        method: "POST",
        headers: {
          ...headers,
          "content-type": "application/json",
          accept: "application/json, text/event-stream",
        },
        body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" }),
      });
    expect(await (await listTools()).text()).toContain('"grep"');
    await button(page, "Close").click();
    await button(page, "Revoke the token of analyst").waitFor();
    await expectPresentable(page);
    await button(page, "Revoke the token of analyst").click();
    await button(page.getByRole("dialog"), "Revoke").click();
    await page.getByText("No agent has access yet").waitFor();
    expect((await listTools()).status).toBe(401);
  });

  test("saving the rules changes only what was edited", async () => {
    const project = await app.server.project();
    const page = await app.open(`/p/${project.name}/settings/rules`);
    await page.getByLabel("Largest file (MB)").fill("12.5");
    await page.getByLabel("Files that only owners may change").fill("contracts/**\n\n");
    const before = await project.amendContract({ maxFiles: 77 });
    await expectPresentable(page);
    await button(page, "Save rules").click();
    await page.getByText("Rules saved.").waitFor();
    expect(await project.contract()).toEqual({
      ...before,
      maxFileBytes: 12_500_000,
      protected: ["contracts/**"],
    });
  });

  test("a webhook shows its secret once, and then its status as it changes, and its deliveries", async () => {
    let status = 500;
    const [project, receiver] = [await app.server.project(), await startReceiver(() => [status])];
    const page = await app.open(`/p/${project.name}/settings/webhooks`);
    await button(page, "Add a webhook").click();
    await page.getByLabel("Address").fill(receiver.url);
    await button(page, "Add webhook").click();
    const secret = await page.getByLabel("Signing secret").inputValue();
    await button(page, "Close").click();
    await project.write("memo.md", "Words\n");
    await page.getByText("Failing").waitFor();
    status = 204;
    await page.getByText("Working").waitFor();
    expect((await project.webhooks.list())[0].seq).toBe(1);
    expect(receiver.verified(secret).map(({ data }) => data.seq)).toEqual(receiver.requests.map(() => 1));
    await button(page, "Deliveries").click();
    await page.getByText("Answered 204").waitFor();
    await expectPresentable(page);
  });

  test("storage shows what is used, and deleting a project takes its name", async () => {
    const project = await app.server.project({ "a.md": "A", "b.bin": Buffer.alloc(50_000) });
    await project.write("b.bin", Buffer.alloc(70_000), { overwrite: true });
    const page = await app.open(`/p/${project.name}/settings/storage`);
    const largest = page.getByRole("list", { name: "Files that take most space" }).getByRole("listitem");
    expect(await largest.first().textContent()).toBe("b.bin2 versions120 KB");
    expect(await page.getByRole("progressbar", { name: "Files", exact: true }).getAttribute("value")).toBe(
      "2",
    );
    await expectPresentable(page);
    await page.getByRole("link", { name: "General" }).click();
    await button(page, `Delete ${project.name}`).click();
    await page.getByRole("dialog").getByRole("textbox").fill("another");
    await page.keyboard.press("Enter");
    expect(await page.locator("input:invalid").count()).toBe(1);
    await page.getByRole("dialog").getByRole("textbox").fill(project.name);
    await page.keyboard.press("Enter");
    await page.getByRole("heading", { name: "Projects" }).waitFor();
    await expect(project.state()).rejects.toMatchObject({ code: "not-found" });
    await expectPresentable(page);
  });

  test("a deleted project is restored from the list, under another name if its own is taken, or erased", async () => {
    const [plain, taken, unwanted] = await Promise.all(
      ["A", "B", "C"].map((text) => app.server.project({ "a.md": text })),
    );
    for (const project of [plain, taken, unwanted]) await project.delete();
    await app.server.admin.sdk.createProject(taken.name);
    const page = await app.open("/projects");
    await page.getByRole("heading", { name: "Recently deleted" }).waitFor();
    await expectPresentable(page);
    await button(page, `Restore ${plain.name}`).click();
    await page.getByText(`${plain.name} is back.`).waitFor();
    expect((await plain.readText("a.md")).text).toBe("A");
    await button(page, `Restore ${taken.name}`).click();
    await page.getByRole("textbox").fill("the first");
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: "the-first", exact: true }).waitFor();
    expect((await app.server.admin.sdk.project("the-first").readText("a.md")).text).toBe("B");
    await button(page, `Erase ${unwanted.name}`).click();
    await page.getByRole("textbox").fill(unwanted.name);
    await page.keyboard.press("Enter");
    await button(page, `Restore ${unwanted.name}`).waitFor({ state: "detached" });
    await expect(app.server.admin.sdk.undeleteProject(unwanted.name)).rejects.toMatchObject({
      code: "not-found",
    });
  });

  test("the command menu reaches every tab", async () => {
    const project = await app.server.project();
    const page = await app.open(`/p/${project.name}/settings`);
    await page.getByRole("heading", { name: "People" }).waitFor();
    const tabs = await page.locator(".tabs a").allTextContents();
    await page.keyboard.press("Control+k");
    await page.getByRole("listbox").waitFor();
    const offered = await page.getByRole("listbox").getByRole("option").allTextContents();
    expect(offered).toEqual(expect.arrayContaining(tabs.map((tab) => `${tab}Settings`)));
  });
});
