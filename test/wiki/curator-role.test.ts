import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { Node } from "../support/cluster.ts";
import { calls, ScriptedModel } from "../support/model.ts";
import { TestServer } from "../support/server.ts";
import { freePort } from "../support/services.ts";
import { newWiki, page, put } from "./pages.ts";

let server: TestServer;
let model: ScriptedModel;
beforeAll(async () => {
  model = await ScriptedModel.start();
  // It has a model, for `ask`, but not the role.
  server = await TestServer.start({ env: model.env() });
});
afterAll(async () => {
  model.close();
  await server.remove();
});

const until = (check) => vi.waitFor(check, { timeout: 40_000, interval: 100 });

async function startCurator({ sandbox, data } = server, env = {}) {
  const node = new Node(sandbox, { role: "curator", "curate-seconds": 1 });
  node.data = data;
  onTestFinished(() => node.stop("SIGKILL"));
  return node.start({ ...model.env(), ...env });
}

async function linked() {
  const [source, wiki] = [await server.project({ "a.txt": "One\n" }), await newWiki(server)];
  onTestFinished(() => wiki.delete());
  await wiki.wiki.addSource(source.name);
  return { source, wiki, link: async () => (await wiki.wiki.sources())[0] };
}

/** Writes a page for whatever it is shown. */
function takeNote({ text }) {
  const [cite, seq] = /\[cite: [\w-]+@(\d+):a\.txt\]/.exec(text);
  const note = { name: "write_page", input: { path: `n${seq}.md`, text: page("Note", cite) } };
  return { calls: [note, ...calls("finish", { summary: "Take note" }).calls] };
}

test("it does not start without a model", async () => {
  const args = ["serve", "--role", "curator", "--port", "0", "--data", server.sandbox.folder()];
  expect(await server.admin.json(args)).toMatchObject({
    exit: 2,
    hint: expect.stringContaining("CAIRN_MODEL"),
  });
});

test("two processes share the wikis, and the model is asked once for each batch", async () => {
  model.script(takeNote);
  const all = [await linked(), await linked(), await linked()];
  await newWiki(server);
  const curators = await Promise.all([startCurator(), startCurator()]);
  for (const { link } of all) await until(async () => expect((await link()).cursor.seq).toBe(1));
  await put(all[0].source, { "a.txt": "Two\n" });
  await until(async () => expect((await all[0].link()).cursor.seq).toBe(2));
  for (const curator of curators) expect((await curator.stop()).code).toBe(0);

  const actor = { name: "curator", kind: "agent", for: expect.any(String) };
  expect((await all[0].wiki.changes()).changes).toMatchObject([
    { actor, paths: ["n1.md"] },
    { paths: ["n2.md"] },
  ]);
  expect(model.requests).toHaveLength(4);
  expect((await server.admin.sdk.tokens({ project: all[0].wiki.name })).tokens).toEqual([]);
});

test("its calls to the cluster never go to a proxy", async () => {
  model.script(takeNote);
  // A proxy is never asked for 127.0.0.1, so this server has another address.
  const [host, port] = ["127.0.0.2", `${await freePort()}`];
  const own = await TestServer.start({
    args: ["--host", host, "--port", port, "--public-url", `http://${host}:${port}`],
  });
  onTestFinished(() => own.remove());
  const [source, wiki] = [await own.project({ "a.txt": "One\n" }), await newWiki(own)];
  await wiki.wiki.addSource(source.name);
  await startCurator(own, { HTTP_PROXY: `http://127.0.0.1:${await freePort()}` });
  await until(async () => expect((await wiki.changes()).changes).toMatchObject([{ paths: ["n1.md"] }]));
});

test("another process takes over from one that was killed, and a failure shows until it is mended", async () => {
  model.script({ hang: true });
  const { wiki, link } = await linked();
  const first = await startCurator();
  await until(() => expect(model.requests).toHaveLength(1));
  await first.stop("SIGKILL");
  model.script({ status: 400, text: "No such model" });
  await startCurator();
  await until(async () => expect((await link()).failure).toContain("No such model"));
  expect((await server.admin.run(["source", "list", "--project", wiki.name])).stdout).toContain(
    "No such model",
  );
  model.script(takeNote);
  await until(async () => expect(await link()).toMatchObject({ cursor: { seq: 1 } }));
  expect([(await wiki.state()).seq, (await link()).failure]).toEqual([1, undefined]);
  await until(async () => expect((await server.admin.sdk.tokens({ project: wiki.name })).tokens).toEqual([]));
});

test("it reads a source only while the person who linked it may, until another owner links it", async () => {
  model.script(takeNote);
  const { source, wiki, link } = await linked();
  const { token } = await source.addMember("ida", "owner");
  await wiki.addMember("ida", "owner");
  await server.user(token).sdk.project(wiki.name).wiki.addSource(source.name);
  await source.removeMember("ida");
  await startCurator();
  await until(async () => expect((await link()).failure).toContain("cairn source add"));
  expect(model.requests).toEqual([]);
  await wiki.wiki.addSource(source.name);
  await until(async () => expect((await wiki.state()).seq).toBe(1));
});

test("a try that ends after its person was removed does not hide why the source waits", async () => {
  const { source, wiki, link } = await linked();
  const { token } = await source.addMember("leaver", "owner");
  await wiki.addMember("leaver", "owner");
  await server.user(token).sdk.project(wiki.name).wiki.addSource(source.name);
  let reason: string;
  model.script(async (request) => {
    await server.admin.sdk.removePerson("leaver");
    reason = (await link()).failure;
    return takeNote(request);
  }, takeNote);
  await startCurator();
  await until(() => expect(reason).toContain("cairn source add"));
  // The process works on one source at a time, so the try has ended once the next source is read.
  const next = await linked();
  await until(async () => expect((await next.link()).cursor.seq).toBe(1));
  expect([(await link()).failure, (await wiki.state()).seq]).toEqual([reason, 0]);
});
