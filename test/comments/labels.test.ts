import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { count } from "../compaction/support.ts";
import { overHttp } from "../mcp/support.ts";
import { textOf } from "../support/server.ts";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

test("a label or a time stands for a seq in commands, routes, the SDK and MCP", async () => {
  const project = await server.project();
  const cairn = (...args) => server.admin.ok([...args, "--project", project.name]);
  await count(project, 2);
  await sleep(1100);
  const time = new Date(Date.now() - 50).toISOString();
  await count(project, 2);
  expect(await cairn("label", "add", "Sent v1.0", "--at", "2")).toMatchObject({ name: "Sent v1.0", seq: 2 });
  const seqs = ({ changes }) => changes.map(({ seq }) => seq);
  const { ok } = await overHttp(server.admin, { project: project.name });

  for (const at of ["sent V1.0", time]) {
    const answers = await Promise.all([
      cairn("show", "count.txt", "--at", at),
      cairn("read", "count.txt", "--at", at),
      cairn("ls", "--at", at),
      cairn("blame", "count.txt", "--at", at),
      cairn("diff", at),
      cairn("diff", `${at}..`, "count.txt"),
      cairn("changes", "--since", at).then(seqs),
      cairn("log", "--since", at).then(seqs),
      cairn("restore", "count.txt", "--at", at, "--dry-run"),
      server.admin.ok(["fork", project.name, `fork-${at.length}`, "--at", at]),
      ok("read", { path: "count.txt", at }),
      ok("list", { at }),
      ok("diff", { from: at }),
      ok("changes", { since: at }).then(seqs),
      server.admin
        .http("GET", project.route(`/files/count.txt?at=${encodeURIComponent(at)}`))
        .then((reply) => reply.text()),
      project.follow({ since: at, signal: AbortSignal.timeout(20_000) }).next(),
    ]);
    expect(answers).toMatchObject([
      { text: "2\n" },
      { text: "2" },
      { seq: 2 },
      { seq: 2 },
      { from: 1, to: 2 },
      { from: 2, to: 4 },
      [3, 4],
      [4, 3],
      { diff: { patch: expect.stringContaining("+2") } },
      { seq: 2 },
      { base: 2 },
      { seq: 2 },
      { from: 2, to: 4 },
      [4, 3],
      "2\n",
      { value: { seq: 3 } },
    ]);
  }
  const last = (await project.log({ limit: 1 })).changes[0].time;
  for (const period of ["YYYY-MM-DD", "YYYY-MM-DDThh:mm", "YYYY-MM-DDThh:mm:ss"])
    expect(await textOf(project, "count.txt", last.slice(0, period.length))).toBe("4\n");
  await cairn("label", "add", "last");
  expect(await cairn("undo", "last")).toMatchObject({ seq: 5 });
  expect(await cairn("diff", "count.txt")).toMatchObject({ to: 5 });
});

test("a label never moves, and what names no change is refused", async () => {
  const project = await server.project({ "a.md": "a\n" });
  const agent = (await server.agent(project, "analyst")).sdk.project(project.name);
  const codeOf = (promise) =>
    promise.then(
      () => "none",
      ({ code }) => code,
    );
  await project.labels.add({ name: "sent" });
  await project.labels.add({ name: "sent" });
  await count(project, 1);
  expect(await codeOf(agent.labels.add({ name: "SENT" }))).toBe("exists");
  expect(await codeOf(agent.labels.remove("sent"))).toBe("forbidden");
  for (const name of ["12", "2026-01-31", "a..b", "a/b", "-a", "a\u001b", "x".repeat(65)])
    expect(await codeOf(project.labels.add({ name })), name).toBe("invalid");
  expect(await codeOf(project.labels.add({ name: "later", at: 9 }))).toBe("not-found");
  expect(await codeOf(project.read("a.md", { at: "2026-02-30" }))).toBe("invalid");
  expect(await codeOf(project.restore({ paths: [""], at: "2001-01-01" }))).toBe("not-found");
  await project.labels.remove("Sent");
  expect(await codeOf(project.read("a.md", { at: "sent" }))).toBe("not-found");
  expect((await project.events()).events).toMatchObject([
    { type: "label.added", at: 1 },
    { type: "label.removed" },
  ]);
});
