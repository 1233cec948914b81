import { afterAll, beforeAll, expect, test } from "vitest";
import { readFiles, writeFiles } from "../support/sandbox.ts";
import { TestServer } from "../support/server.ts";
import { newWiki, page, put } from "./pages.ts";

let server: TestServer;
beforeAll(async () => {
  server = await TestServer.start();
});
afterAll(() => server.remove());

const refusal = (promise) =>
  promise.then(
    () => "accepted",
    ({ violations }) => violations,
  );

test.each([
  ["a.md", "# Bare", 1, "front-matter"],
  ["a.md", page("A", "\n[[open"), 6, "link"],
  ["a.md", page("A", "[cite: somewhere]"), 5, "citation"],
  ["a.md", page("A", "[cite: nowhere@1:a]"), 5, "evidence"],
  ["a.md", page("A", "word ".repeat(60_000)), 1, "maxPageBytes"],
  ["a.md", Buffer.from(`\ufeff${page("A")}`, "utf16le"), 1, "page-type"],
  ["run.sh", "echo", 1, "page-type"],
])("a refusal names page, line and rule (%#)", async (path, text, line, rule) => {
  const wiki = await newWiki(server);
  expect(await refusal(put(wiki, { [path]: text }))).toMatchObject([{ path, line, rule }]);
  await put(await server.project(), { [path]: text });
});

test("evidence that is missing and evidence that is closed look the same, and old citations block nothing", async () => {
  const source = await server.project({ "docs/a.txt": "A" });
  const cite = (rest) => page("A", `[cite: ${source.name}@${rest}]`);
  const wiki = await newWiki(server);
  const outsider = (await server.agent(wiki, "outsider")).sdk.project(wiki.name);
  const closed = await refusal(put(outsider, { "a.md": cite("1:docs/a.txt") }));
  for (const rest of ["1:docs/b.txt", "2:docs/a.txt", "0:docs/a.txt", "1:docs"]) {
    const expected = { ...closed[0], detail: closed[0].detail.replace("1:docs/a.txt", rest) };
    expect(await refusal(put(wiki, { "a.md": cite(rest) }))).toEqual([expected]);
  }
  await put(wiki, { "a.md": cite("1:docs/a.txt") });
  await put(outsider, { "a.md": null, "b.md": `${cite("1:docs/a.txt")}More.\n` });
  await put(wiki, { "b.md": null });
  await source.delete();
  expect(await refusal(wiki.undo({ seq: 3 }))).toMatchObject([{ path: "b.md", rule: "evidence" }]);
});

test("what a merge makes is checked", async () => {
  const wiki = await newWiki(server, { "a.md": page("A", "one\ntwo\nthree") });
  await wiki.amendContract({ maxPageBytes: 100 });
  const edit = (body) =>
    wiki.commit({ message: "Edit", base: 1, files: [{ path: "a.md", text: page("A", body) }] });
  await edit(`${"1".repeat(40)}\ntwo\nthree`);
  expect(await refusal(edit(`one\ntwo\n${"3".repeat(40)}`))).toMatchObject([{ rule: "maxPageBytes" }]);
});

test("every commit of a push is checked, and an import leaves out what is refused", async () => {
  const source = await server.project({ "a.txt": "A" });
  const wiki = await newWiki(server, { "a.md": page("A") });
  const clone = await server.admin.clone(wiki);
  await clone.commit({ "b.md": page("B", `[cite: ${source.name}@1:a.txt]`) });
  await clone.git("push");
  await clone.commit({ "c.md": page("C", "[[open") });
  await clone.commit({ "c.md": page("C") });
  expect((await clone.run("git", "push")).stderr).toContain('"c.md": line 5, link');
  await clone.commit({ "d.md": "bare" });
  const imported = await server.admin.ok([
    "create",
    "imported",
    "--kind",
    "knowledge",
    "--from",
    clone.dir,
    "--history",
  ]);
  expect(imported.skipped.map(({ path }) => path)).toContain("d.md");
  expect((await server.admin.sdk.project("imported").wiki.pages()).total).toBe(3);
});

test("an Obsidian vault comes in as it is", async () => {
  const dir = server.sandbox.folder();
  const home = `\ufeff${page("Home", "[[AL|Ann]] [[ann#Work]] ![[chart.png]] [[Later]]")}`.replaceAll(
    "\n",
    "\r\n",
  );
  writeFiles(dir, {
    "Home.md": home,
    "People/Ann.md": "---\ntitle: Ann Lee\ndescription: Counsel\naliases: [AL]\n---\n## Work\n",
    "attachments/chart.png": Buffer.from([0x89, 0x50, 0, 1]),
    ".obsidian/app.json": "{}",
    ".obsidian/plugins/p/README.md": "# Plugin",
    ".trash/Untitled.md": "",
  });
  await server.admin.ok(["create", "vault", "--kind", "knowledge", "--from", dir]);
  const vault = server.admin.sdk.project("vault");
  const read = await vault.wiki.page("home");
  expect(read.text).toBe(home);
  expect(read.links.map(({ path }) => path)).toEqual([
    "People/Ann.md",
    "People/Ann.md",
    "attachments/chart.png",
    null,
  ]);
  expect((await vault.wiki.page("AL")).backlinks).toEqual([{ path: "Home.md", title: "Home" }]);
  expect(await vault.wiki.report()).toMatchObject({
    orphans: ["Home.md"],
    missing: [{ target: "Later", from: ["Home.md"] }],
  });
  const agent = (await server.agent(vault, "agent")).sdk.project("vault");
  expect(await refusal(put(agent, { ".obsidian/plugins/p/main.js": "run()" }))).toMatchObject([
    { rule: "protected" },
  ]);
});

test("a vault without titles is told of --adapt, which adds them and changes no other byte", async () => {
  const dir = server.sandbox.folder();
  const notes = {
    "Plain.md":
      "# Plain\n\n```\ncode\n```\n- Ask [[People/Ann|Ann]]: is [[Rent#May]] **due**? ![[a.png|9]] ^id1\n",
    "Tagged.md": "\ufeff---\r\ntags: [a]\r\ntitle: Own\r\n---\r\nSee [this](Plain.md).\r\n",
    "Long.md": `${"word ".repeat(31)}[[A link that the cut would leave open]]\n`,
    "2024.md": "",
    "Old.md": Buffer.from("caf\xe9\n", "latin1"),
    "Whole.md": page("Whole"),
    "data.csv": "a,b\n",
  };
  writeFiles(dir, notes);
  const before = readFiles(dir);
  const create = ["create", "ordinary", "--kind", "knowledge", "--from", dir];
  expect(await server.admin.json(create)).toMatchObject({
    exit: 5,
    hint: expect.stringContaining("--adapt"),
  });
  expect((await server.admin.ok([...create, "--adapt"])).skipped).toMatchObject([{ path: "data.csv" }]);
  const { wiki } = server.admin.sdk.project("ordinary");
  expect((await wiki.pages()).pages).toMatchObject([
    { title: "2024", description: "2024" },
    { title: "Long" },
    { title: "Old", description: "Old" },
    { title: "Plain", description: "Ask Ann: is Rent due?" },
    { title: "Own", description: "See this." },
    { title: "Whole" },
  ]);
  expect((await wiki.page("Own")).text).toBe(
    notes["Tagged.md"].replace("Own\r\n", 'Own\r\ndescription: "See this."\r\n'),
  );
  expect((await wiki.page("Whole")).text).toBe(notes["Whole.md"]);
  expect(readFiles(dir)).toEqual(before);
  const { bytes } = await server.admin.sdk.project("ordinary").read("Old.md");
  expect(Buffer.from(bytes).toString("latin1")).toMatch(/---\ncaf\xe9\n$/);
});

test("a refusal of an adapted note names the line that it has in the folder", async () => {
  const dir = server.sandbox.folder();
  writeFiles(dir, { "a.md": "One\n[[open\n", "b.md": "---\r\ntags: [a]\r\n---\r\n[cite: 12]\r\n" });
  const refused = await server.admin.json([
    "create",
    "lines",
    "--kind",
    "knowledge",
    "--from",
    dir,
    "--adapt",
  ]);
  expect(refused.violations.map(({ line }) => line)).toEqual([2, 4]);
  expect(refused.detail).toMatch(/"a.md": line 2, link.*"b.md": line 4, citation/);
});

test("a page can be asked for by a whole link", async () => {
  const { wiki } = await newWiki(server, { "C# notes.md": page("Sharp"), "x/a.md": page("A") });
  for (const name of ["[[x/a.md|A]]", "![[a#^id]]", "a#Top"])
    expect((await wiki.page(name)).path).toBe("x/a.md");
  expect((await wiki.page("c# notes")).title).toBe("Sharp");
});

test("a citation outlasts a compaction, and is stale after a rename or a purge", async () => {
  const source = await server.project({ a: "1", b: "2", c: "3" });
  const cite = (path) => `[cite: ${source.name}@1:${path}]`;
  const project = await newWiki(server, { "p.md": page("P", ["a", "b", "c"].map(cite).join(" ")) });
  await source.commit({ message: "Move", base: 1, files: [{ path: "d", from: "b" }] });
  await source.compact();
  await source.purge("c");
  expect((await project.wiki.report()).stale).toMatchObject([
    { path: "b", standing: "deleted" },
    { path: "c", standing: "lost" },
  ]);
  expect(await refusal(put(project, { "q.md": page("Q", cite("c")) }))).toMatchObject([{ rule: "evidence" }]);
});

test("the index follows edits, deletions and a purge, and keeps the most linked pages within a budget", async () => {
  const project = await newWiki(server, { "a.md": page("A", "[[c]]"), "b.md": page("B"), "c.md": page("C") });
  const { wiki } = project;
  expect(await wiki.index({ characters: 30 })).toMatchObject({
    total: 3,
    shown: 1,
    text: "- [[c.md|C]]: About C\n",
  });
  expect(await wiki.pages({ after: "a.md", limit: 1 })).toMatchObject({
    pages: [{ title: "B" }],
    next: "b.md",
  });
  await put(project, { "b.md": page("Bee", "[[a]]"), "c.md": null });
  expect(await wiki.report()).toMatchObject({ orphans: ["b.md"], missing: [{ target: "c" }] });
  await put(project, { "b.md": page("Bee", "[[d]]") });
  expect(await wiki.report()).toMatchObject({ orphans: ["a.md", "b.md"], totals: { missing: 2 } });
  await project.purge("a.md");
  expect((await wiki.index()).text).toBe("- [[b.md|Bee]]: About Bee\n");
  await expect((await server.project()).wiki.index()).rejects.toMatchObject({ code: "invalid" });
});

test("stale citations are told only to those who may read the source", async () => {
  const source = await server.project({ a: "1", b: "1", c: "1" });
  const body = ["a", "b", "c"].map((path) => `[cite: ${source.name}@1:${path}]`).join("\n");
  const project = await newWiki(server, { "p.md": page("P", body) });
  expect((await project.wiki.report()).stale).toEqual([]);
  await put(source, { a: "2", b: null });
  expect((await project.wiki.report()).stale).toMatchObject([
    { page: "p.md", line: 5, path: "a", standing: "changed" },
    { page: "p.md", line: 6, path: "b", standing: "deleted" },
  ]);
  for (const reader of [
    await server.agent(project, "outsider"),
    server.user((await project.credential()).credential),
  ]) {
    const { wiki } = reader.sdk.project(project.name);
    expect(await wiki.report()).toMatchObject({ stale: [], totals: { stale: 0 } });
    expect((await wiki.page("p")).citations.map(({ standing }) => standing)).toEqual(
      Array(3).fill("unknown"),
    );
  }
});

test("linking a source needs an owner of both projects", async () => {
  const [project, source] = [await newWiki(server), await server.project()];
  const { token } = await project.addMember("bo", "owner");
  const bo = server.user(token).sdk.project(project.name).wiki;
  await expect(bo.addSource(source.name)).rejects.toMatchObject({ code: "forbidden" });
  await source.addMember("bo", "write");
  await expect(bo.addSource(source.name)).rejects.toMatchObject({ code: "forbidden" });
  await source.addMember("bo", "owner");
  await project.addMember("bo", "write");
  await expect(bo.addSource(source.name)).rejects.toMatchObject({ code: "forbidden" });
  await project.wiki.addSource(source.name);
  expect(await (await server.agent(project, "outsider")).sdk.project(project.name).wiki.sources()).toEqual(
    [],
  );
  await bo.removeSource(source.name);
  await project.wiki.addSource(source.name);
  await source.delete();
  expect(await project.wiki.sources()).toEqual([]);
});

test("an owner of a source sees which wikis follow it, and can stop one that is closed to them", async () => {
  const [project, source] = [await newWiki(server), await server.project()];
  await project.wiki.addSource(source.name);
  const remove = ["source", "remove", source.name, "--project", project.name];
  const followers = ["source", "followers", "--project", source.name];
  const writer = await server.agent(source, "writer");
  for (const command of [remove, followers]) expect((await writer.json(command)).exit).toBe(4);
  const owner = server.user((await source.addMember("cy", "owner")).token);
  expect((await owner.ok(followers)).followers).toEqual([project.name]);
  await owner.ok(remove);
  expect(await project.wiki.sources()).toEqual([]);
  const again = await owner.json(remove);
  const never = await owner.json(remove.with(-1, "no-such-wiki"));
  expect(JSON.stringify(never)).toBe(JSON.stringify(again).replaceAll(project.name, "no-such-wiki"));
});
