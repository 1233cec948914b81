import { expect, test } from "vitest";
import { overStdio } from "../mcp/support.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";
import { newWiki, page, put } from "../wiki/pages.ts";

const server = sharedServer();

async function reuse(name) {
  const newcomer = await server.admin.sdk.createProject(name);
  await put(newcomer, { "a.md": "newcomer\n" });
  return newcomer;
}

test("checkouts, tokens and stock Git stay with a project whose old name is used again", async () => {
  const project = await server.project({ "a.md": "old\n" });
  const { name } = project;
  const agent = await server.agent(project, "analyst");
  const [own, session, clone] = [
    await server.admin.checkout(project),
    await server.admin.checkout(project),
    await agent.clone(project),
  ];
  const mcp = await overStdio(server.admin, [], { cwd: session.dir });
  expect(await server.admin.ok(["rename", name, "archived"])).toMatchObject({ name: "archived", from: name });
  expect(await textOf(project, "a.md")).toBe("old\n");
  expect(await server.admin.json(["delete", name, "--now"])).toMatchObject({ exit: 1 });
  const newcomer = await reuse(name);

  expect(await own.ok("show", "a.md")).toMatchObject({ text: "old\n" });
  expect(await own.ok("show", "a.md", "--project", name)).toMatchObject({ text: "newcomer\n" });
  const minted = server.user((await own.ok("token", "create", "--name", "scribe")).token);
  expect(await minted.ok(["show", "a.md", "--project", name])).toMatchObject({ text: "old\n" });
  await clone.commit({ "pushed.md": "x\n" });
  await clone.git("push", "--quiet");
  await own.git("pull", "--quiet");
  await own.save({ "own.md": "x\n" });
  expect(await own.ok("status")).toMatchObject({ project: "archived", seq: 3 });
  expect(await own.git("remote", "get-url", "origin")).toContain("/git/archived.git");
  for (const path of ["before.md", "after.md"]) {
    await mcp.ok("write", { path, text: "x\n" });
    await mcp.ok("sync");
  }
  expect(Object.keys(session.files())).toContain("after.md");
  expect([(await server.admin.sdk.project("archived").state()).seq, (await newcomer.state()).seq]).toEqual([
    5, 1,
  ]);

  // Whoever still means the newcomer must not reach the earlier holder.
  await newcomer.delete({ now: true });
  await expect(newcomer.state()).rejects.toMatchObject({ code: "not-found" });
  expect(await textOf(agent.sdk.project(name), "a.md")).toBe("old\n");
});

test("only an owner renames, to a free and valid name, and a repeat does it once", async () => {
  const [project, other] = [await server.project(), await server.project()];
  const writer = server.user((await project.addMember("dana", "write")).token);
  expect(await writer.json(["rename", project.name, "mine"])).toMatchObject({ code: "forbidden" });
  await expect(project.rename(other.name.toUpperCase())).rejects.toMatchObject({ code: "exists" });
  await expect(project.rename("a/b")).rejects.toMatchObject({ code: "invalid" });
  for (const _ of [1, 2]) await project.rename("Final");
  expect((await project.events()).events).toMatchObject([
    { type: "project.renamed", subject: "Final", text: project.name },
  ]);
  expect((await server.admin.sdk.audit({ project: "final" })).events[0]).toMatchObject({
    action: "project.rename",
  });
  await writer.ok(["member", "leave", "--project", "final"]);
  expect(await writer.json(["ls", "--project", project.name])).toMatchObject({ status: 404 });
});

test("a wiki's citations, and the checkouts that have loaded it, carry on through renames", async () => {
  const project = await server.project({ "a.md": "old\n" });
  const wiki = await newWiki(server, { "old.md": page("Old", `[cite: ${project.name}@1:a.md]`) });
  const folder = await server.admin.checkout(project, "--with", wiki.name);
  await project.rename("source");
  const memory = await wiki.rename("memory");
  const newcomer = await reuse(project.name);
  await server.admin.sdk.createProject(wiki.name, { kind: "knowledge" });
  await put(newcomer, { "a.md": "changed\n" });

  await folder.save({ [`_knowledge/${wiki.name}/new.md`]: page("New", `[cite: ${project.name}@2:a.md]`) });
  await folder.ok("checkout", "source");
  expect((await memory.wiki.page("old")).citations).toMatchObject([
    { standing: "current", renamedTo: "source" },
  ]);
  expect((await memory.wiki.page("new")).citations).toEqual([
    expect.not.objectContaining({ renamedTo: "source" }),
  ]);
  expect((await memory.wiki.report()).stale).toEqual([]);
});
