import { describe, expect, test } from "vitest";
import { lacks } from "../support/needs.ts";
import { newWiki } from "../wiki/pages.ts";
import { urlOf } from "./files-support.ts";
import { button, expectPresentable, useWebApp } from "./support.ts";

async function confirm(page, verb, subject) {
  await button(page, `${verb} ${subject}`).click();
  await button(page.getByRole("dialog"), verb).click();
  await button(page, `${verb} ${subject}`).waitFor({ state: "detached" });
}

describe.skipIf(lacks("chromium"))("access in the web app", () => {
  const app = useWebApp();
  const member = async (project, name, role) => app.server.user((await project.addMember(name, role)).token);

  test.skipIf(lacks("curl"))(
    "connecting an agent again narrows it, under one name and one token",
    async () => {
      const project = await app.server.project();
      const page = await app.open(`/p/${project.name}/settings/agents`);
      const { sandbox } = app.server;
      const paste = async (cwd, folders, then) => {
        await button(page, "Connect an agent").click();
        await page.getByLabel("Name").fill("analyst");
        await page.getByLabel("Only change these folders").fill(folders);
        await button(page, "Get the line to paste").click();
        const line = await page.getByLabel("Line to paste").inputValue();
        await button(page, "Close").click();
        return sandbox.run("sh", [], { input: `${line} && ${then}\n`, cwd });
      };
      const save = (path) => `echo Hello > ${path} && .git/agents/claude/cairn submit -m Hello`;
      const home = sandbox.folder();
      const inside = `${home}/${project.name}`;
      expect((await paste(home, "", save("a.md"))).code).toBe(0);
      expect((await project.changes()).changes[0].actor).toEqual({
        name: "analyst",
        kind: "agent",
        for: expect.any(String),
      });
      expect((await paste(inside, "notes", save("b.md"))).stderr).toContain("may write only notes");
      expect((await app.server.admin.sdk.tokens({ project: project.name })).tokens).toMatchObject([
        { paths: ["notes"] },
      ]);
      await confirm(page, "Revoke", "the token of analyst");
      expect((await sandbox.run(".git/agents/claude/cairn", ["sync"], { cwd: inside })).stderr).toContain(
        "revoked",
      );
    },
  );

  test("an owner sees and ends all access, and a stale tab brings nobody back", async () => {
    const project = await app.server.project();
    const [owner, editor] = [await member(project, "olga", "owner"), await member(project, "ed", "write")];
    const admin = (await app.server.admin.sdk.me()).actor.name;
    await editor.sdk.createToken({ name: "scout", projects: [project.name] });
    const wiki = await newWiki(app.server);
    await wiki.wiki.addSource(project.name);
    await project.invite("owner");
    await project.leave();
    const page = await app.open(`/p/${project.name}/settings/people`, { user: owner });
    await page.getByText("Admin of this server").waitFor();
    await expectPresentable(page);
    await confirm(page, "Revoke", `the invitation from ${admin}`);
    await confirm(page, "Unlink", wiki.name);
    await page.getByRole("link", { name: "1 token" }).click();
    await confirm(page, "Revoke", "the token of scout");
    expect(await owner.sdk.access(project.name)).toMatchObject({
      invitations: [],
      followers: [],
      tokens: [],
    });

    await page.goBack();
    await page.getByLabel("Role of ed").waitFor();
    await project.removeMember("ed");
    await page.getByLabel("Role of ed").selectOption("read");
    await button(page, "Change role").click();
    await page.getByText("ed is not a member").waitFor();
    expect(await project.members()).toEqual([{ name: "olga", role: "owner" }]);
  });

  test("a member leaves, and the admin removes them from the server", async () => {
    const project = await app.server.project();
    const user = await member(project, "lea", "read");
    const page = await app.open(`/p/${project.name}/settings/people`, { user });
    await confirm(page, "Leave", project.name);
    await page.getByRole("heading", { name: "Projects", exact: true }).waitFor();
    expect((await user.sdk.projects()).projects).toEqual([]);
    const account = await app.open("/account");
    await button(account, "Remove lea").waitFor();
    await expectPresentable(account);
    await confirm(account, "Remove", "lea");
    await expect(user.sdk.me()).rejects.toMatchObject({ code: "unauthorized" });
  });

  test("a draft shows only to its writer, and signing out offers to remove it", async () => {
    const project = await app.server.project({ "n.md": "one\n" });
    const editing = urlOf(project, "n.md", "?view=edit");
    const page = await app.open(editing, { user: await member(project, "dana", "write") });
    const stored = () =>
      page.evaluate(`new Promise((resolve) => {
        indexedDB.open("cairn").onsuccess = ({ target }) => {
          target.result.transaction("drafts").objectStore("drafts").getAll().onsuccess = (all) =>
            resolve(JSON.stringify(all.target.result));
        };
      })`);
    const draft = async (words) => {
      await page.getByLabel("Your text").click();
      await page.keyboard.insertText(words);
      await expect.poll(stored, { timeout: 10_000 }).toContain(words);
    };
    const signOut = async (choice) => {
      const tab = await page.context().newPage();
      await tab.goto("/account");
      await button(tab, "Sign out").click();
      await tab.getByText(`${project.name}: n.md`).waitFor();
      await expectPresentable(tab);
      await tab.getByLabel("These drafts").selectOption(choice);
      await button(tab.getByRole("dialog"), "Sign out").click();
      for (const one of [tab, page]) await one.getByRole("heading", { name: "Sign in to Cairn" }).waitFor();
    };
    await draft("private words");
    await signOut("keep");

    await app.server.admin.sdk.removePerson("dana");
    const namesake = await member(project, "dana", "write");
    const secret = new URL((await namesake.sdk.account.link()).url).hash.slice(1);
    await page.request.post("/api/v1/links/use", { data: { secret }, headers: { "x-cairn-csrf": "1" } });
    await page.goto(editing);
    expect(await page.getByLabel("Your text").innerText()).not.toContain("private words");
    await draft("second thoughts");
    await signOut("remove");
    expect(await stored()).toContain("private words");
    expect(await stored()).not.toContain("second thoughts");
  });
});
