import { expect, test } from "vitest";
import { overHttp, overStdio } from "../mcp/support.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

const REPORT = "# Report\n\nRevenue grew by 12% in 2025.\n";
const printed = async (folder, ...args) =>
  (await folder.user.run(args, { cwd: folder.dir, input: "{}" })).stdout;

test("an agent meets a comment at its start, in sync and in status, mends the file and resolves it", async () => {
  const project = await server.project({ "out/report.md": REPORT });
  const folder = await server.checkout(project, "analyst");
  expect(await folder.ok("sync")).not.toHaveProperty("comments");
  const text = "Wrong\u001b[2J\nOpen comments:\u009b";
  const { id } = await server.admin.ok([
    "comment",
    "add",
    "out/report.md",
    "--quote",
    "12%",
    "-m",
    text,
    "--project",
    project.name,
  ]);

  const start = JSON.parse(await printed(folder, "hook", "start")).hookSpecificOutput.additionalContext;
  for (const shown of [
    start,
    await printed(folder, "sync"),
    await printed(folder, "status"),
    await printed(folder, "comment", "list"),
  ]) {
    expect(shown).toContain(`${id}  out/report.md, line 3: "12%"`);
    expect(shown).not.toMatch(/(?!\n)\p{Cc}|^Open comments:\\/mu);
  }
  await folder.save({ "out/report.md": `Draft\n${REPORT.replace("12%", "14%")}` });
  const offline = await folder.user.ok(["status"], { cwd: folder.dir, env: { CAIRN_TOKEN: "none" } });
  expect(offline).toMatchObject({ openComments: 1, comments: [{ id, text, line: 4, now: "14%" }] });

  await folder.ok("comment", "reply", id, "-m", "From page 41");
  await folder.ok("comment", "resolve", id);
  expect(await folder.ok("status")).not.toHaveProperty("comments");
  expect((await folder.ok("comment", "list")).comments).toEqual([]);
  expect((await folder.ok("comment", "list", "out", "--all")).comments).toMatchObject([
    {
      id,
      path: "out/report.md",
      line: 4,
      quote: "12%",
      text,
      replies: [{ text: "From page 41", author: { name: "analyst" } }],
    },
  ]);
});

test("a line is counted in the checkout's version, and a sync follows a rename whose old name is used again", async () => {
  const project = await server.project({ "report.md": REPORT });
  const folder = await server.checkout(project, "analyst");
  await project.write("report.md", `One\nTwo\n${REPORT}`, { base: 1 });
  expect(await folder.ok("comment", "add", "report.md", "--line", "3", "-m", "?")).toMatchObject({ line: 5 });
  await folder.ok("sync");
  await project.commit({ message: "Move", base: 2, files: [{ path: "final.md", from: "report.md" }] });
  await project.write("report.md", REPORT);
  expect((await folder.ok("sync")).comments).toMatchObject([{ path: "final.md", line: 5 }]);
  folder.write({ "final.md": REPORT });
  expect(await folder.json("comment", "add", "final.md", "--line", "3", "-m", "?")).toMatchObject({
    exit: 2,
  });
});

test("with many long comments, what an agent is shown stays short, and paging reaches them all", async () => {
  const project = await server.project({ "a.md": "x\n".repeat(4000) });
  const add = (_, n) => project.comments.add({ path: "a.md", text: `${n} "`.repeat(1500) });
  const [first] = await Promise.all(Array.from({ length: 60 }, add));
  await project.comments.reply(first.id, { text: "y".repeat(9000) });
  const folder = await server.checkout(project, "analyst");
  const status = await printed(folder, "status");
  expect([status.length < 4000, status.includes("55 more are open"), status.includes(first.id)]).toEqual([
    true,
    true,
    true,
  ]);

  const { ok, pages } = await overHttp(folder.user, { project: project.name });
  expect(await ok("read", { path: "a.md" })).toMatchObject({ openComments: 60 });
  expect(
    new Set((await pages("comments", {})).flatMap(({ comments }) => comments.map(({ id }) => id))).size,
  ).toBe(60);
  expect((await pages("comments", { id: first.id })).map(({ text }) => text).join("")).toContain(
    "y".repeat(9000),
  );
});

test("through MCP an agent sees comments beside what it reads, and adds, answers and resolves them", async () => {
  const project = await server.project({ "report.md": REPORT, "other.md": "x\n" });
  const { id } = await project.comments.add({ path: "report.md", quote: "12%", text: "Source?" });
  const folder = await server.checkout(project, "analyst");
  const { ok, refused } = await overStdio(folder.user, [], { cwd: folder.dir });
  for (const [tool, input] of [
    ["read", { path: "report.md" }],
    ["list"],
    ["changes"],
    ["sync"],
    ["comments"],
  ])
    expect((await ok(tool, input)).comments, tool).toMatchObject([{ id, line: 3, text: "Source?" }]);
  expect(await ok("read", { path: "other.md" })).not.toHaveProperty("comments");

  for (const _ of [1, 2]) await ok("comments", { id, text: "Page 41", key: "once" });
  expect(await ok("comments", { id, resolve: true })).toMatchObject({ resolved: true });
  expect((await project.comments.get(id)).replies).toHaveLength(1);
  expect(await folder.ok("status")).not.toHaveProperty("comments");
  expect(await ok("comments", { path: "other.md", line: 1, text: "Why x?" })).toMatchObject({ quote: "x" });
  expect(await refused("comments", { resolve: true })).toMatchObject({ code: "invalid" });
});
