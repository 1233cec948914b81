import { expect, onTestFinished, test } from "vitest";
import { put } from "../compaction/support.ts";
import { sharedServer } from "../support/shared-server.ts";
import { startReceiver } from "../webhooks/receiver.ts";

const server = sharedServer({ args: ["--webhook-allow", "127.0.0.1"] });

const soon = (look) => expect.poll(look, { timeout: 30_000 });

async function watch(project, ...flags) {
  const { child } = server.admin.run(["watch", "--project", project.name, ...flags]);
  onTestFinished(() => void child.kill("SIGINT"));
  let text = "";
  child.stdout.on("data", (chunk) => {
    text += chunk;
  });
  await new Promise((resolve) => child.stderr.once("data", resolve));
  return () => text.split("\n").slice(0, -1);
}

test("events reach the webhooks and watchers that ask for them, and no others", async () => {
  const project = await server.project({ "out/a.md": "a\n", "b.md": "b\n" });
  const [plain, asking] = [await startReceiver(), await startReceiver((count) => [count === 2 ? 500 : 204])];
  await project.webhooks.add({ url: plain.url });
  const { secret } = await server.admin.ok([
    "webhook",
    "add",
    asking.url,
    "--events",
    "--path",
    "out",
    "--project",
    project.name,
  ]);
  const [forPeople, forPrograms, withEvents] = await Promise.all([
    watch(project),
    watch(project, "--json"),
    watch(project, "--json", "--events"),
  ]);

  await project.comments.add({ path: "b.md", text: "Elsewhere" });
  const { id } = await project.comments.add({ path: "out/a.md", text: "Look\u001b[2J" });
  await project.labels.add({ name: "sent" });
  await project.rename("renamed");
  await soon(() => asking.requests.length).toBe(4);
  await put(project, { "out/a.md": "c\n" });

  await soon(() => asking.requests.length).toBe(5);
  expect(asking.verified(secret)).toMatchObject([
    { type: "comment.added", data: { subject: id, paths: ["out/a.md"] } },
    { type: "label.added", data: { at: 1 } },
    { type: "label.added" },
    { type: "project.renamed", data: { project: "renamed" } },
    { type: "change.accepted", data: { seq: 2, project: "renamed" } },
  ]);
  expect(new Set(asking.requests.map(({ headers }) => headers["webhook-id"])).size).toBe(4);
  await soon(plain.seqs).toEqual([2]);
  const kinds = (lines) => () => lines().map((line) => JSON.parse(line).event);
  await soon(kinds(withEvents)).toEqual([
    "comment.added",
    "comment.added",
    "label.added",
    "project.renamed",
    "change",
  ]);
  await soon(kinds(forPrograms)).toEqual(["change"]);
  await soon(() => forPeople().join("\n")).toContain(`added comment ${id}: Look\\u{1b}[2J`);
});

test("a feed gets each event once over a restart, also those that it missed", async () => {
  const project = await server.project({ "a.md": "a\n" });
  await project.labels.add({ name: "first" });
  const [seen, ended] = [[], new AbortController()];
  onTestFinished(() => ended.abort());
  void project
    .follow({ sinceEvent: 0, onEvent: ({ subject }) => seen.push(subject), signal: ended.signal })
    .next();
  await soon(() => seen).toEqual(["first"]);
  await server.stop("SIGKILL");
  await server.start();
  await project.labels.add({ name: "second" });
  await soon(() => seen).toEqual(["first", "second"]);
});
