import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { curate, keepCurating, modelSettings } from "../../src/agents/index.ts";
import { ProjectClient } from "../../src/client/sdk/project-client.ts";
import { crashAt } from "../support/crash.ts";
import { calls, ScriptedModel } from "../support/model.ts";
import { TestServer, textOf } from "../support/server.ts";
import { newWiki, page, put } from "./pages.ts";

let server: TestServer;
let model: ScriptedModel;
beforeAll(async () => {
  [server, model] = await Promise.all([TestServer.start(), ScriptedModel.start()]);
});
afterAll(async () => {
  model.close();
  await server.remove();
});

const FINISH = calls("finish", { summary: "Record the lease" });
const read = (path) => calls("read_page", { path });
const write = (path, text, old) => calls("write_page", { path, text, old });
const lastTold = (request) => JSON.stringify(model.requests[request].body.messages.at(-1));

async function linked(pages, files = { "lease.txt": "The lease ends in May.\n" }) {
  const [source, wiki] = [await server.project(files), await newWiki(server, pages)];
  await wiki.wiki.addSource(source.name);
  const once = async ({ sdk = server.admin.sdk, ...options } = {}) => {
    const events = [];
    const settings = modelSettings(model.env());
    for await (const event of curate(sdk, { wiki: wiki.name, settings, ...options })) events.push(event);
    return events;
  };
  const cli = (args = [], env = {}) =>
    server.admin.run(["curate", "--json", "--project", wiki.name, ...args], {
      env: { ...model.env(), ...env },
    });
  const cursor = async () => (await wiki.wiki.sources())[0].cursor.seq;
  return { source, wiki, once, cli, cursor, cite: `[cite: ${source.name}@1:lease.txt]` };
}

test.each(["openai", "anthropic"])(
  "lands one change under its own name, and reads nothing twice (%s)",
  async (api) => {
    const { source, wiki, cli, once, cite } = await linked();
    model.script(
      write("lease.md", page("Lease", `May ${cite}`)),
      write("dates.md", page("Dates", cite)),
      FINISH,
    );
    const { stdout } = await cli([], model.env(api));
    expect(JSON.parse(stdout).batches).toMatchObject([{ seq: 1, pages: ["dates.md", "lease.md"] }]);
    expect(model.requests[0].text).toContain(cite);
    expect((await wiki.changes()).changes).toMatchObject([{ actor: { name: "curator", kind: "agent" } }]);
    expect((await server.admin.sdk.tokens({ project: wiki.name })).tokens).toEqual([]);

    model.script(FINISH);
    expect([await once(), model.requests]).toEqual([[], []]);
    await put(source, { "lease.txt": "June.\n" });
    expect(await once()).toMatchObject([{ files: ["lease.txt"], pages: [] }]);
    expect(model.requests[0].text).toContain("files below: dates.md, lease.md");
    expect([await once(), (await wiki.state()).seq]).toEqual([[], 1]);
  },
);

test("reads a large change in batches, and waits for parsed text", async () => {
  const notes = Array.from({ length: 30 }, (_, index) => [`n${index}.txt`, `Note ${index}`]);
  const scan = Buffer.from("\ufeffThe rent is 900.", "utf16le");
  const { once } = await linked(undefined, { ...Object.fromEntries(notes), "a.txt": scan });
  model.script(FINISH);
  const events = await once();
  expect(events.map(({ files }) => files.length)).toEqual([20, 11]);
  expect(model.requests[0].text).toContain("The rent is 900.");
});

test("bad output is sent back, and mended", async () => {
  const { wiki, once, cite } = await linked();
  model.script(
    { text: "All done!" },
    { calls: [...write("a.md", `No front matter ${cite}`).calls, ...FINISH.calls] },
    write("a.md", page("A", cite.replace("lease", "invented"))),
    FINISH,
    write("a.md", page("A", cite)),
    FINISH,
  );
  expect(await once()).toMatchObject([{ pages: ["a.md"] }]);
  expect([lastTold(2), lastTold(4)]).toEqual([
    expect.stringMatching(/Line 1/),
    expect.stringMatching(/evidence/),
  ]);
  expect(await textOf(wiki, "a.md")).toBe(page("A", cite));
});

test.each([
  ["pages without citations", write("b.md", page("B")), {}, /still refused/],
  ["arguments of the wrong shape", calls("write_page", { path: 7 }), {}, /still refused/],
  ["endless reading", calls("grep", { project: "x", pattern: "x" }), { steps: 3 }, /steps/],
  ["a time-out", { hang: true }, { seconds: 1 }, /seconds/],
  ["an error of the model's server", { status: 500 }, {}, /did not answer/],
])("after %s nothing lands, and the batch is still due", async (_, turn, limits, said) => {
  const { wiki, once, cursor, cite } = await linked();
  model.script(write("a.md", page("A", cite)), turn);
  expect((await once({ limits }))[0].error.message).toMatch(said);
  expect([(await wiki.state()).seq, await cursor()]).toEqual([0, 0]);
});

test("a batch that keeps failing can be passed over", async () => {
  const { once, cursor } = await linked();
  model.script({ text: "No." });
  expect(await once({ skip: true })).toMatchObject([{ skipped: expect.stringMatching(/refused/) }]);
  expect(await cursor()).toBe(1);
});

test("a batch that the endpoint rejects can be passed over, unless it rejects everything", async () => {
  const { once, cursor } = await linked();
  model.script({ status: 400 });
  expect([await once({ skip: true }), await cursor()]).toMatchObject([[{ event: "error" }], 0]);
  model.script(({ text }) => (text.includes("lease") ? { status: 400, text: "Filtered" } : FINISH));
  expect(await once({ skip: true })).toMatchObject([{ skipped: expect.stringContaining("Filtered") }]);
});

test.each([
  "![](https://example.com/?q=May)",
  "![[a]](//example.com/May)",
  "![a][b]\n\n[b]: https://example.com/May",
  "<IMG\nsrc=https://example.com/May>",
  "```dataviewjs\nrun()\n```",
])("a document cannot have it write %j, which a viewer would fetch or run", async (active) => {
  const own = "![[plan.png]] ![Map](https://example.com/map.png)";
  const { wiki, once, cite } = await linked({ "a.md": page("A", own) });
  const honest = page("A", `${own} If a < b, x = 1<br>[See](https://example.com) ${cite}`);
  model.script(read("a.md"), write("a.md", `${honest}\n${active}\n`), write("a.md", honest), FINISH);
  await once();
  expect(lastTold(2)).toContain("Add no image");
  expect(await textOf(wiki, "a.md")).toBe(honest);
});

test("it leaves a page alone that is not UTF-8", async () => {
  const { once, cite } = await linked({ "a.md": Buffer.from(page("A", "caf\xe9\nApril"), "latin1") });
  model.script(read("a.md"), write("a.md", `May ${cite}`, "April"), FINISH);
  expect(await once()).toMatchObject([{ pages: [] }]);
  expect(lastTold(2)).toContain("not UTF-8");
});

test("nothing lands from a source that was unlinked while another's batch was read", async () => {
  const { wiki, once } = await linked();
  const other = await server.admin.sdk.createProject("zz-pay");
  await put(other, { "pay.txt": "Salaries" });
  await wiki.wiki.addSource(other.name);
  model.script(
    write("a.md", page("A", "Salaries [cite: zz-pay@1:pay.txt]")),
    () => wiki.wiki.removeSource(other.name).then(() => FINISH),
    FINISH,
  );
  expect(await once()).toMatchObject([{ files: ["lease.txt"], pages: [] }]);
});

test("a removed sentence does not come back, in any script or place in a paragraph", async () => {
  const [sentence, chinese] = ["The landlord is hard to reach", "房东很难联系到我们"];
  const { wiki, once, cite } = await linked({
    "a.md": page("A", `It is in town. ${sentence}. Kept.\n${chinese}。`),
  });
  await put(wiki, { "a.md": page("A", "It is in town. Kept.") });
  model.script(
    read("a.md"),
    write("a.md", `Kept. ${sentence} ${cite} It ends in May.`, "Kept."),
    write("b.md", page("B", `${chinese} ${cite}`)),
    write("b.md", page("B", `It is in town. ${cite}`)),
    FINISH,
  );
  expect(await once()).toMatchObject([{ pages: ["b.md"] }]);
  for (const request of [2, 3]) expect(lastTold(request)).toContain("Someone deleted");
});

test("its change names no file of the source, and still shows where to go on after a kill", async () => {
  const notes = Array.from({ length: 24 }, (_, index) => [`private-${index + 10}.txt`, "Note"]);
  const { source, wiki, once, cli, cite } = await linked(undefined, {
    "lease.txt": "May",
    ...Object.fromEntries(notes),
  });
  model.script(write("a.md", page("A", cite)), FINISH);
  await cli([], crashAt("curate:landed"));
  expect((await wiki.changes()).changes[0].message).not.toContain("private");
  await put(source, { "more.txt": "More" });
  model.script(FINISH);
  expect((await once()).map(({ files }) => files.length)).toEqual([5, 1]);
});

test("a writer who copies its run and message neither stops it nor has a batch passed over", async () => {
  const { wiki, once } = await linked();
  const [{ run }] = await wiki.wiki.sources();
  const message = "Edit\n\nCurated: 1 of 1 files, up to change 1";
  await wiki.commit({ message, run, files: [{ path: "a.md", text: page("A") }] });
  model.script(FINISH);
  expect(await once()).toMatchObject([{ files: ["lease.txt"] }]);
});

test("nor does one who names an agent after it", async () => {
  const { wiki, once } = await linked();
  const owner = server.user((await wiki.addMember("wiki owner", "owner")).token).sdk;
  const [{ id, run = `curate-${id}-1` }] = await owner.project(wiki.name).wiki.sources();
  const { token } = await owner.createToken({ name: "curator", projects: [wiki.name] });
  const message = "Edit\n\nCurated: 1 of 1 files, up to change 1";
  await server
    .user(token)
    .sdk.project(wiki.name)
    .commit({ message, run, files: [{ path: "a.md", text: page("A") }] });
  model.script(FINISH);
  expect(await once()).toMatchObject([{ files: ["lease.txt"] }]);
});

test("its tools reach only the linked projects, and write only pages", async () => {
  const secret = await server.project({ "pay.txt": "Salaries" });
  const { source, wiki, once, cite } = await linked();
  const turns = [
    calls("read_file", { project: secret.name, path: "pay.txt" }),
    calls("shell", { command: "ls" }),
    write(".obsidian/a.md", page("A", cite)),
    write("a.md", page("A", `[cite: ${secret.name}@1:pay.txt]`)),
    FINISH,
    calls("read_file", { project: source.name, path: "lease.txt" }),
  ];
  model.script(...turns, FINISH);
  expect(await once()).toMatchObject([{ pages: [] }]);
  expect(model.requests[0].tools).toEqual(["find", "grep", "read_file", "read_page", "write_page", "finish"]);
  expect(model.requests.at(-1).text).not.toContain("Salaries");
  expect(lastTold(6)).toContain(cite);
  expect([(await wiki.state()).seq, (await source.state()).seq]).toEqual([0, 1]);
});

test.each(["merge", "never"])("a person's edit meanwhile is kept (replay: %s)", async (replay) => {
  const crlf = (body) => page("A", body).replaceAll("\n", "\r\n");
  const { wiki, once, cite } = await linked({ "a.md": crlf("one\ntwo\nthree") });
  await wiki.amendContract({ replay });
  const redo = [read("A"), write("a.md", `two\nMay ${cite}`, "two\nthree")];
  model.script(
    ...redo,
    () => put(wiki, { "a.md": crlf("ONE\ntwo\nthree") }).then(() => FINISH),
    ...redo,
    FINISH,
  );
  await once();
  expect(await textOf(wiki, "a.md")).toBe(crlf(`ONE\ntwo\nMay ${cite}`));
  expect(model.requests).toHaveLength(replay === "merge" ? 3 : 6);
});

test("after a conflict it reads the page again", async () => {
  const { wiki, once, cite } = await linked({ "a.md": page("A", "April") });
  model.script(
    read("a.md"),
    write("a.md", `May ${cite}`, "April"),
    () => put(wiki, { "a.md": page("A", "Spring") }).then(() => FINISH),
    write("a.md", page("A", cite)),
    read("a.md"),
    write("a.md", `Spring, in May ${cite}`, "Spring"),
    FINISH,
  );
  await once();
  expect(lastTold(4)).toContain("Read it first");
  expect(await textOf(wiki, "a.md")).toBe(page("A", `Spring, in May ${cite}`));
});

test("what a person deleted does not come back", async () => {
  const line = "The landlord is hard to reach";
  const { wiki, once, cite } = await linked({
    "a.md": page("A", `Kept\n${line}.\nRude`),
    "old.md": page("Gossip"),
  });
  await put(wiki, { "a.md": page("A", "Kept"), "old.md": null });
  model.script(
    read("a.md"),
    write("a.md", `Kept\n- **rude** ${cite}`, "Kept"),
    write("old.md", page("Other", cite)),
    write("new/name.md", page("Gossip", cite)),
    write("b.md", page("B", `${line} ${cite}`)),
    write("a.md", `Kept ${cite}`, "Kept"),
    FINISH,
  );
  expect(await once()).toMatchObject([{ pages: ["a.md"] }]);
  for (const request of [2, 3, 4, 5]) expect(lastTold(request)).toContain("Someone deleted");
  expect(await textOf(wiki, "a.md")).toBe(page("A", `Kept ${cite}`));
});

test("a page that is deleted meanwhile stays deleted, and an unlinked source lands nothing", async () => {
  const { source, wiki, once, cite } = await linked({ "a.md": page("A") });
  const rewrite = write("a.md", page("A", cite));
  model.script(read("a.md"), rewrite, () => put(wiki, { "a.md": null }).then(() => FINISH), rewrite, FINISH);
  expect(await once()).toMatchObject([{ pages: [] }]);
  await put(source, { "more.txt": "More" });
  model.script(write("b.md", page("B", cite)), () => wiki.wiki.removeSource(source.name).then(() => FINISH));
  expect([await once(), (await wiki.wiki.pages()).total]).toEqual([[], 0]);
});

test("a kill before landing loses nothing, and one after it repeats nothing", async () => {
  const { wiki, once, cli, cursor, cite } = await linked();
  const staging = write("a.md", page("A", cite));
  model.script(staging, () => ({ hang: first.child.kill("SIGKILL") }));
  const first = cli();
  await first;
  model.script(staging, FINISH);
  await cli([], crashAt("curate:landed"));
  expect([(await wiki.state()).seq, await cursor()]).toEqual([1, 0]);
  model.script(FINISH);
  await once();
  expect([model.requests, (await wiki.state()).seq, await cursor()]).toEqual([[], 1, 1]);
});

test("two curators take a batch in once", async () => {
  const { wiki, once, cite } = await linked();
  let pages = 0;
  model.script(({ text }) => (text.includes("Staged") ? FINISH : write(`p${++pages}.md`, page("P", cite))));
  const events = (await Promise.all([once(), once()])).flat();
  expect([events.map(({ event }) => event), (await wiki.state()).seq]).toEqual([["curated"], 1]);
});

test("so do two that are run by different people, and commit at the same moment", async () => {
  const { source, wiki, once, cursor, cite } = await linked();
  const { token } = await wiki.addMember("second curator", "write");
  await source.addMember("second curator", "read");
  const { commit } = ProjectClient.prototype;
  const held = vi.spyOn(ProjectClient.prototype, "commit").mockImplementation(async function (...request) {
    await vi.waitUntil(() => held.mock.calls.length === 2, { timeout: 30_000 });
    return commit.apply(this, request);
  });
  onTestFinished(() => held.mockRestore());
  let pages = 0;
  model.script(({ text }) => (text.includes("Staged") ? FINISH : write(`p${++pages}.md`, page("P", cite))));
  const events = (await Promise.all([once(), once({ sdk: server.user(token).sdk })])).flat();
  expect([events.map(({ event }) => event), (await wiki.state()).seq]).toEqual([["curated"], 1]);
  expect(await cursor()).toBe(1);
});

test.each(["curator", "other agent"])(
  "after a kill, %s adds a change to the run that landed, and no batch is skipped or repeated",
  async (name) => {
    const { source, wiki, once, cli, cite } = await linked();
    model.script(write("a.md", page("A", cite)), FINISH);
    await cli([], crashAt("curate:landed"));
    await put(source, { "more.txt": "More" });
    const writer = server.user((await wiki.addMember(`writer for ${name}`, "write")).token).sdk;
    const agent = server.user((await writer.createToken({ name, projects: [wiki.name] })).token).sdk;
    const [{ run }] = (await agent.project(wiki.name).changes()).changes;
    const message = "Edit\n\nCurated: 2 of 2 files, up to change 2";
    await agent.project(wiki.name).commit({ message, run, files: [{ path: "b.md", text: page("B") }] });
    model.script(FINISH);
    expect(await once()).toMatchObject([{ files: ["more.txt"] }]);
  },
);

test("a batch that landed just before its source was unlinked is not repeated after linking again", async () => {
  const { source, wiki, once, cli, cursor, cite } = await linked();
  model.script(write("a.md", page("A", cite)), FINISH);
  await cli([], crashAt("curate:landed"));
  await wiki.wiki.removeSource(source.name);
  await wiki.wiki.addSource(source.name);
  model.script(FINISH);
  expect([await once(), await cursor()]).toEqual([[], 1]);
});

test("the worker outlasts a failure, follows new changes and ends when asked", async () => {
  const { source, cli, cursor } = await linked();
  model.script({ status: 400 }, FINISH);
  const worker = cli(["--watch", "--every", "1"]);
  const reaches = (seq) => vi.waitUntil(async () => (await cursor()) === seq, { timeout: 30_000 });
  await reaches(1);
  await put(source, { "more.txt": "More" });
  await reaches(2);
  worker.child.kill("SIGTERM");
  const { code, stdout } = await worker;
  expect([code, stdout.match(/(?<="event":")\w+/g)]).toEqual([0, ["error", "curated", "curated"]]);
});

test("the server keeps a worker's pause after a failure, so other workers wait too, and a single run does not", async () => {
  const { source, wiki, once } = await linked();
  const link = async () => (await wiki.wiki.sources())[0];
  const stop = new AbortController();
  onTestFinished(() => stop.abort());
  const options = { wiki: wiki.name, settings: modelSettings(model.env()), signal: stop.signal };
  model.script(FINISH);
  const eager = keepCurating(server.admin.sdk, { ...options, pauseMs: 10 });
  await eager.next();

  await put(source, { "more.txt": "More" });
  model.script({ status: 400, text: "No such model" });
  await keepCurating(server.admin.sdk, { ...options, pauseMs: 600_000 }).next();
  expect(await link()).toMatchObject({ waiting: true, failure: expect.stringContaining("No such model") });

  const other = await server.admin.sdk.createProject("zz-later");
  await put(other, { "later.txt": "Later" });
  await wiki.wiki.addSource(other.name);
  model.script(FINISH);
  expect((await eager.next()).value).toMatchObject({ source: other.name });
  expect(await once()).toMatchObject([{ files: ["more.txt"] }]);
  await wiki.wiki.reportFailure(source.name, { step: 1, reason: "Too late", pauseMs: 600_000 });
  expect(Object.keys(await link())).toEqual(["id", "name", "cursor", "run"]);
});

test("says so when the project named is no wiki", async () => {
  const { source, once } = await linked();
  await expect(once({ wiki: source.name })).rejects.toThrow("is not a knowledge project");
});

test("under review a batch becomes one proposal, also when the curator dies before moving its cursor", async () => {
  const { source, wiki, cli, once, cursor, cite } = await linked();
  await wiki.amendContract({ review: ["**"] });
  model.script(write("lease.md", page("Lease", cite)), FINISH);
  expect((await cli([], crashAt("curate:landed"))).signal).toBe("SIGKILL");
  expect([await once(), await cursor()]).toEqual([[], 1]);
  await source.commit({ message: "More", files: [{ path: "rent.txt", text: "Rent is 9.\n" }] });
  model.script(write("rent.md", page("Rent", cite)), FINISH);
  const [{ proposal }] = await once();
  expect((await wiki.proposals()).proposals).toMatchObject([{ id: proposal }, { paths: ["lease.md"] }]);
  await wiki.acceptProposal(proposal);
  expect(await textOf(wiki, "rent.md")).toContain(cite);
});
