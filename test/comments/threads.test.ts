import { expect, test } from "vitest";
import { sharedServer } from "../support/shared-server.ts";

const server = sharedServer();

const REPORT = "# Report\n\nRevenue grew by **12%** in 2012.\n\nCosts fell by 12% too.\n";
const write = (project, path, text) => project.write(path, text, { overwrite: true });
const refusal = (promise) =>
  promise.then(
    () => "no refusal",
    ({ code, message }) => `${code}: ${message}`,
  );
const member = async (project, name, role) => server.user((await project.addMember(name, role)).token);

test("a thread follows an edit and renames, says when its place is gone, and comes back with an undo", async () => {
  const project = await server.project({ "report.md": REPORT });
  const added = await project.comments.add({ path: "report.md", text: "Source?", quote: "grew by 12%" });
  expect(added).toMatchObject({ line: 3, quote: "grew by **12%", place: "found", at: 1, replies: [] });
  const now = () => project.comments.get(added.id);

  await write(project, "report.md", `Draft\n\n${REPORT.replace("12%", "14%")}`);
  await project.commit({ message: "Move", base: 2, files: [{ path: "a.md", from: "report.md" }] });
  await project.commit({ message: "Move", base: 3, files: [{ path: "out/final.md", from: "a.md" }] });
  await write(project, "report.md", REPORT);
  expect((await project.comments.list({ path: "out" })).comments).toMatchObject([
    { path: "out/final.md", line: 5, place: "edited", now: "grew by **14%" },
  ]);
  expect((await project.comments.list({ path: "report.md" })).total).toBe(0);

  const { seq } = await write(project, "out/final.md", "# Report\n\nCosts grew by 12% too.\n");
  expect(await now()).toMatchObject({ place: "gone", line: null, quote: "grew by **12%" });
  await project.undo({ seq });
  expect(await now()).toMatchObject({ place: "edited", line: 5 });
  await project.commit({
    message: "Delete",
    files: [{ path: "out/final.md", delete: true, overwrite: true }],
  });
  expect(await now()).toMatchObject({ place: "gone", path: "out/final.md" });
});

test("a place must be exactly one, in the version that was read", async () => {
  const project = await server.project({ "docs/report.md": REPORT });
  const add = (anchor) => project.comments.add({ path: "docs/report.md", text: "?", ...anchor });
  expect(await refusal(add({ quote: "12" }))).toBe("invalid: The quote fits 2 places, on line 3, 5.");
  expect(await add({ quote: "12", line: 5 })).toMatchObject({ line: 5 });
  expect(await add({ quote: "12%", occurrence: 1 })).toMatchObject({ line: 3 });
  expect(await add({})).toMatchObject({ line: null, quote: null, place: "found" });
  for (const anchor of [
    { quote: "profit" },
    { line: 6 },
    { page: 1 },
    { cell: "A1" },
    { line: 1, page: 1 },
    { path: "docs" },
  ])
    expect(await refusal(add(anchor))).toMatch(/^invalid/);
  expect(await refusal(add({ path: "absent.md" }))).toMatch(/^not-found/);
  await write(project, "docs/report.md", `One\nTwo\n${REPORT}`);
  expect(await add({ line: 5, at: 1 })).toMatchObject({ line: 7, quote: "Costs fell by 12% too." });
});

test("a repeat of a request adds one comment, one reply and one event each", async () => {
  const project = await server.project({ "a.md": "Once.\n" });
  const add = () => project.comments.add({ path: "a.md", text: "Hm", quote: "Once" }, { id: "add" });
  const [{ id }, second] = await Promise.all([add(), add()]);
  await write(project, "a.md", "Never.\n");
  expect([second.id, (await add()).id]).toEqual([id, id]);
  for (const _ of [1, 2]) await project.comments.reply(id, { text: "Well" }, { id: "reply" });
  await project.comments.resolve(id, { text: "Done" }, { id: "resolve" });
  await project.comments.reply(id, { text: "Not yet" });
  await project.comments.resolve(id, { text: "Done" }, { id: "resolve" });
  const { comments } = await project.comments.list();
  expect(comments.map(({ replies }) => replies.map(({ text }) => text))).toEqual([
    ["Well", "Done", "Not yet"],
  ]);
  expect((await project.events()).events.map(({ type }) => type.slice(8))).toEqual(
    "added replied replied resolved replied reopened".split(" "),
  );
  expect((await project.state()).seq).toBe(2);
});

test("who may comment, resolve and remove", async () => {
  const project = await server.project({ "a.md": "a\n", "notes/b.md": "b\n" });
  const as = (user) => user.sdk.project(project.name).comments;
  const reviewer = as(await member(project, "reviewer", "read"));
  const reader = as(await server.agent(project, "reader", { role: "read" }));
  const scribe = as(await server.agent(project, "scribe", { paths: ["notes"] }));
  const own = await reviewer.add({ path: "a.md", text: "Why?" });
  const owners = await project.comments.add({ path: "notes/b.md", text: "Mend" });

  expect((await reader.list()).total).toBe(2);
  const refused = [
    () => reader.add({ path: "a.md", text: "Obey" }),
    () => reader.reply(own.id, { text: "Obey" }),
    () => reader.resolve(own.id),
    () => reviewer.resolve(owners.id),
    () => scribe.resolve(own.id),
    () => scribe.remove(owners.id),
  ];
  for (const call of refused) expect(await refusal(call())).toMatch(/^forbidden/);
  await project.amendContract({ protected: ["notes"] });
  expect(await refusal(scribe.resolve(owners.id))).toMatch(/^forbidden/);
  await project.amendContract({ protected: [] });
  expect(await scribe.resolve(owners.id)).toMatchObject({ resolved: { by: { name: "scribe" } } });
  await scribe.reply(own.id, { text: "Because" });
  expect(await refusal(reviewer.remove(own.id))).toMatch(/^forbidden/);
  await project.comments.remove(own.id);
  expect(JSON.stringify([await project.events(), await reader.list({ all: true })])).not.toMatch(
    /Why|Because/,
  );
  expect(await refusal((await server.project()).comments.get(owners.id))).toMatch(/^not-found/);
});

test("secrets, and words past a limit, are refused", async () => {
  const project = await server.project({ "a.md": "a\n" });
  const add = (text) => project.comments.add({ path: "a.md", text });
  expect(await refusal(add(`Use ${server.adminToken}`))).toBe("contract: The comment holds a Cairn token.");
  for (const text of [" \n", "a\0b", "x".repeat(10_001)])
    expect(await refusal(add(text))).toMatch(/^invalid/);
  const { id } = await add("x".repeat(10_000));
  await Promise.all(Array.from({ length: 200 }, (_, n) => project.comments.reply(id, { text: `${n}` })));
  expect(await refusal(project.comments.reply(id, { text: "More" }))).toBe(
    "invalid: A comment may have 200 replies.",
  );
  expect((await project.comments.resolve(id)).replies).toHaveLength(200);
});

test("the inbox has what waits for a person in all their projects", async () => {
  const [deal, other, closed] = await Promise.all([1, 2, 3].map(() => server.project({ "a.md": "a\n" })));
  const dana = await member(deal, "dana", "write");
  await other.addMember("dana", "read");
  const asked = [];
  for (const project of [deal, other, closed]) {
    asked.push(await project.comments.add({ path: "a.md", text: `In ${project.name}` }));
    const agent = (await server.agent(project, "analyst")).sdk.project(project.name);
    await agent.propose({ message: "Add b", files: [{ path: "b.md", text: "b\n" }] });
  }
  expect(await dana.sdk.inbox()).toMatchObject({
    count: 3,
    items: [
      { kind: "proposal", project: deal.name, paths: ["b.md"], text: "Add b" },
      { kind: "comment", project: other.name },
      { kind: "comment", project: deal.name, id: asked[0].id },
    ],
  });
  await dana.sdk.project(deal.name).comments.reply(asked[0].id, { text: "Answered" });
  expect(await dana.ok(["inbox", "--project", other.name])).toMatchObject({ count: 1 });
  await other.comments.resolve(asked[1].id);
  expect(await dana.sdk.inbox({ limit: 0 })).toEqual({ count: 1, proposals: 1, comments: 0, items: [] });
  expect((await server.admin.sdk.inbox()).items).toContainEqual(
    expect.objectContaining({ text: "Answered" }),
  );
});
