import { existsSync, rmSync } from "node:fs";
import { rgPath } from "@vscode/ripgrep";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { Checkout, diffAcross } from "../../src/client/index.ts";
import { calls, ScriptedModel } from "../support/model.ts";
import { Folder, TestServer, textOf } from "../support/server.ts";
import { newWiki, page, put } from "./pages.ts";

let server: TestServer;
let model: ScriptedModel;
beforeAll(async () => {
  model = await ScriptedModel.start();
  model.script({ text: "Unknown" });
  server = await TestServer.start({ env: model.env() });
});
afterAll(async () => {
  model.close();
  await server.remove();
});

async function loaded(pages = {}) {
  const project = await server.project({ "notes.txt": "The lease ends in May.\n" });
  const cited = `The lease is short [cite: ${project.name}@1:notes.txt]. [[Rent]]`;
  const wiki = await newWiki(server, { "lease.md": page("Lease", cited), ...pages });
  const folder = await server.admin.checkout(project, "--with", wiki.name.toUpperCase());
  return { project, wiki, folder, inWiki: (path) => `_knowledge/${wiki.name}/${path}` };
}

test("file tools and Cairn's own search see the knowledge, and Git does not", async () => {
  const { folder, inWiki } = await loaded();
  const seen = (await folder.run(rgPath, "-il", "lease|repositoryformat", ".")).stdout;
  for (const path of ["lease.md", "_parsed/index.md"]) expect(seen).toContain(inWiki(path));
  expect(seen).not.toContain(".git");
  for (const dir of [".", inWiki("")])
    expect((await folder.run("git", "-C", dir, "status", "-s")).stdout).toBe("");
  const paths = ({ matches, results = matches }) => results.map(({ path }) => path);
  expect(paths(await folder.ok("grep", "The lease"))).toEqual(["notes.txt", inWiki("lease.md")]);
  expect(paths(await folder.ok("grep", "The lease", "_knowledge"))).toEqual([inWiki("lease.md")]);
  expect(paths(await folder.ok("grep", "The lease", inWiki("_parsed")))).toEqual([inWiki("lease.md")]);
  expect(await folder.ok("grep", "The lease", "--limit", "1")).toMatchObject({
    matches: [{}],
    truncated: true,
  });
  expect(paths(await folder.ok("find", "lease"))).toEqual(["notes.txt", inWiki("lease.md")]);
});

test("each is submitted to its own project, and the derived files follow", async () => {
  const { project, wiki, folder, inWiki } = await loaded();
  const derived = (name) => folder.read(inWiki(`_parsed/${name}.md`));
  expect(derived("missing")).toContain("- Rent <- lease.md");
  folder.write({ "plan.txt": "Plan", [inWiki("rent.md")]: page("Rent") });
  expect((await folder.ok("status")).changed.map(({ path }) => path)).toEqual([
    "plan.txt",
    inWiki("rent.md"),
  ]);
  expect(await folder.ok("submit", "-m", "Both")).toMatchObject({
    knowledge: [{ project: wiki.name, seq: 2 }],
  });
  expect((await project.changes({ since: 1 })).changes).toMatchObject([{ paths: ["plan.txt"] }]);
  expect((await wiki.changes({ since: 1 })).changes).toMatchObject([{ paths: ["rent.md"] }]);
  expect(derived("index")).toContain("[[rent.md|Rent]]: About Rent");
  expect(derived("backlinks")).toContain("- rent.md <- lease.md");
  expect(derived("missing")).not.toContain("Rent");

  await put(project, { "notes.txt": "June." });
  rmSync(folder.path(inWiki("_parsed/orphans.md")));
  await folder.ok("sync");
  expect(derived("stale")).toContain(`lease.md:5 [cite: ${project.name}@1:notes.txt] changed`);
  expect(derived("orphans")).toContain("- lease.md");

  // A file that was written over is not patched, but fetched again.
  await folder.save({ [inWiki("_parsed/index.md")]: "Mine", [inWiki("lease.md")]: page("Let", "[[Tax]]") });
  const fresh = await server.admin.checkout(wiki);
  for (const name of ["index", "backlinks", "orphans", "missing", "stale"])
    expect(derived(name)).toBe(fresh.read(`_parsed/${name}.md`));
});

test("a refusal or a conflict in the knowledge holds no file back, and is settled from the root", async () => {
  const { project, wiki, folder, inWiki } = await loaded({ "a.md": page("A", "one") });
  folder.write({ "plan.txt": "Plan", [inWiki("a.md")]: page("A", "[[open") });
  const refused = await folder.json("submit", "-m", "Both");
  expect(refused).toMatchObject({ exit: 5, violations: [{ path: inWiki("a.md"), line: 5 }] });
  expect(await textOf(project, "plan.txt")).toBe("Plan");
  await put(wiki, { "a.md": page("A", "two") });
  const { exit, conflicts } = await folder.json("sync");
  expect([exit, folder.read(conflicts[0].theirs)]).toEqual([3, page("A", "two")]);
  expect(conflicts[0].clashes).toMatchObject([{ base: expect.stringMatching(/^one\s*$/) }]);
  await folder.ok("resolve", conflicts[0].path, "--theirs");
  await new Folder(server.admin, folder.path(inWiki(""))).save({ "a.md": page("A", "three") });
  expect(await textOf(wiki, "a.md")).toContain("three");
});

test("only a knowledge project can be loaded, and a typo leaves nothing behind", async () => {
  const project = await server.project();
  const dir = `${server.sandbox.folder()}/new`;
  expect((await server.admin.json(["checkout", project.name, dir, "--with", project.name])).exit).toBe(2);
  expect((await server.admin.json(["checkout", project.name, dir, "--with", "typo"])).code).toBe("not-found");
  expect(existsSync(dir)).toBe(false);
});

test("the start hook hands over the index within its budget, and the stop hook saves pages", async () => {
  const many = Array.from({ length: 500 }, (_, index) => [`p${index}.md`, page(`P${index}`, "[[p499]]")]);
  const { wiki, folder, inWiki } = await loaded(Object.fromEntries(many));
  const hook = async (name) => {
    const running = server.admin.run(["hook", name], { cwd: folder.dir });
    running.child.stdin?.end();
    return JSON.parse((await running).stdout);
  };
  const told = (await hook("start")).hookSpecificOutput.additionalContext;
  expect(told).toContain("[[p499.md|P499]]");
  expect(told).toMatch(/\d+ of 501 pages/);
  expect(told.length).toBeLessThan(5000);
  folder.write({ [inWiki("new.md")]: page("New") });
  await hook("stop");
  expect(await textOf(wiki, "new.md")).toBe(page("New"));
});

test("a run saves both, and one who may only read the wiki still saves files", async () => {
  const { project, wiki, inWiki } = await loaded();
  const run = (user, script) =>
    user.json(["run", project.name, "--with", wiki.name, "--", "sh", "-c", script]);
  const ran = await run(server.admin, `echo 1 > out.txt; cp ${inWiki("lease.md")} ${inWiki("copy.md")}`);
  expect(ran).toMatchObject({ exit: 0, paths: ["out.txt", inWiki("copy.md")] });
  expect((await wiki.log({ run: ran.run })).changes).toMatchObject([{ paths: ["copy.md"] }]);

  const { token } = await project.addMember("bo", "write");
  await wiki.addMember("bo", "read");
  expect((await run(server.user(token), `echo 2 > out.txt; rm ${inWiki("copy.md")}`)).code).toBe("forbidden");
  expect([await textOf(project, "out.txt"), (await wiki.state()).seq]).toEqual(["2\n", 2]);
});

test("history and the wiki's own commands reach the knowledge from the checkout around it", async () => {
  const { wiki, folder, inWiki } = await loaded();
  const path = inWiki("lease.md");
  await put(wiki, { "lease.md": page("Lease", "Long. See [rent](Rent.md).") });
  expect((await folder.ok("log", path)).changes).toMatchObject([{ seq: 2 }, { seq: 1 }]);
  expect((await folder.ok("show", path)).text).toContain("Long.");
  expect((await folder.ok("wiki", "report")).missing).toEqual([{ target: "Rent.md", from: ["lease.md"] }]);
  expect(await folder.ok("restore", path, "--at", "1")).toMatchObject({ seq: 3 });

  folder.write({ [path]: page("Lease", "Draft") });
  expect((await folder.ok("diff", path)).patch).toContain("+Draft");
});

test("a bare diff has the edits of both, page by page", async () => {
  const { folder, inWiki } = await loaded();
  folder.write({
    "notes.txt": "June\n",
    "z.txt": "Z\n",
    [inWiki("a.md")]: page("A"),
    [inWiki("b.md")]: page("B"),
  });
  const paths = ["notes.txt", "z.txt", inWiki("a.md"), inWiki("b.md")];
  const whole = await folder.ok("diff");
  expect(whole).toMatchObject({ total: 4, files: paths.map((path) => ({ path })) });
  expect(whole.patch).toContain(`+++ b/${inWiki("a.md")}`);
  for (const bounds of [{ limit: 1 }, { limit: 2 }, { limit: 3 }, { maxBytes: 70 }]) {
    const pages = [await diffAcross(Checkout.open(folder.dir), bounds)];
    while (pages.at(-1).next)
      pages.push(await diffAcross(Checkout.open(folder.dir), { ...bounds, after: pages.at(-1).next }));
    expect(pages.map(({ patch }) => patch).join("")).toBe(whole.patch);
  }
});

test("a search names knowledge that its token cannot read, and shows no front matter", async () => {
  const { project, wiki, folder, inWiki } = await loaded();
  const [, { title, passages }] = (await folder.ok("find", "lease")).results;
  expect([title, passages[0].text]).toEqual([
    "Lease",
    expect.stringMatching(/^About Lease\nThe lease is short/),
  ]);

  const outsider = new Folder(await server.agent(project, "outsider"), folder.dir);
  for (const command of ["grep", "find", "ask"]) {
    const { matches, results = matches, ...coverage } = await outsider.ok(command, "lease");
    expect(results).toMatchObject([{ path: "notes.txt" }]);
    expect(coverage).toMatchObject({ unsearched: [{ path: `_knowledge/${wiki.name}` }], unsearchedCount: 1 });
  }
  expect((await outsider.json("grep", "lease", inWiki("lease.md"))).exit).not.toBe(0);
});

test.each(["the client's", "the server's"])("ask reads and cites pages with %s model", async (whose) => {
  const { folder, inWiki } = await loaded();
  const citations = [{ path: inWiki("lease.md"), quote: "The lease is short" }];
  model.script(
    calls("list", { path: inWiki("") }),
    calls("report", { places: [{ path: inWiki("lease.md") }] }),
    calls("answer", { answer: "Short [1]", citations }),
  );
  const env = whose === "the client's" ? model.env() : {};
  expect(await folder.user.ok(["ask", "How long?"], { cwd: folder.dir, env })).toMatchObject({ citations });
  expect(model.requests[1].text).toContain(inWiki("lease.md"));
});

test("watch --sync keeps both in step, and goes on when the knowledge is gone", async () => {
  const { project, wiki, folder, inWiki } = await loaded();
  const soon = (look) => expect.poll(look, { timeout: 30_000 });
  const watching = folder.user.run(["watch", "--sync", "--quiet-ms", "50", "--json"], { cwd: folder.dir });
  onTestFinished(() => void watching.child.kill());
  let said = "";
  watching.child.stdout.on("data", (chunk) => {
    said += chunk;
  });
  folder.write({ [inWiki("mine.md")]: page("Mine") });
  await soon(() => textOf(wiki, "mine.md")).toBe(page("Mine"));
  await put(wiki, { "theirs.md": page("Theirs") });
  await soon(() => said).toContain(`"event":"synced","seq":3,"paths":["${inWiki("theirs.md")}"]`);

  await wiki.delete();
  folder.write({ [inWiki("mine.md")]: page("Lost") });
  await soon(() => said).toContain(`In ${inWiki("")}`);
  folder.write({ "plan.txt": "Plan" });
  await soon(() => textOf(project, "plan.txt")).toBe("Plan");
  watching.child.kill("SIGINT");
  expect((await watching).code).not.toBe(0);
});
