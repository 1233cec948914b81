import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SERVER_HOST, startFront, startProxy } from "../network/support.ts";
import { makePdf } from "../support/documents.ts";
import { calls, MODEL_KEY, ScriptedModel } from "../support/model.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";

const QUESTION = "When does the Lisbon lease end?";
const LEASE = "leases/lisbon.pdf";
const FILES = {
  [LEASE]: makePdf(["Lisbon office", "The lease ends\nin March 2031.", "Rent is 15 million."]),
  "notes.md": "Parking costs 40 euros.",
};
const CITATION = { path: LEASE, page: 2, quote: "The lease ends in March 2031." };
const REPORT = calls("report", { places: [{ path: LEASE, page: 2 }] });
const ANSWER = calls("answer", { answer: "In March 2031 [1].", citations: [CITATION] });

let server: TestServer;
let model: ScriptedModel;
let project: Awaited<ReturnType<TestServer["project"]>>;
beforeAll(async () => {
  [server, model] = await Promise.all([TestServer.start(), ScriptedModel.start()]);
  project = await server.project(FILES);
  await (await server.checkout(project, "first")).ok("sync", "--wait-text");
});
afterAll(async () => {
  model.close();
  await server.remove();
});

const ask = (flags = [], env = model.env()) =>
  server.admin.json(["ask", QUESTION, "--project", project.name, ...flags], { env });
const exploring = (turn) => (request) => (request.tools.includes("answer") ? ANSWER : turn);

test.each([
  ["openai", "/v1/chat/completions", { authorization: `Bearer ${MODEL_KEY}` }],
  ["anthropic", "/v1/messages", { "x-api-key": MODEL_KEY }],
])("explores, then answers from the reported text, over the %s API", async (api, path, headers) => {
  const looks = [
    { name: "list", input: { path: "" } },
    { name: "grep", input: { pattern: "parking", paths: null } },
    { name: "find", input: { question: "rent" } },
    { name: "read", input: { path: "missing.md" } },
  ];
  model.script({ calls: looks }, calls("read", { path: LEASE, line: 2 }), REPORT, ANSWER);
  expect(await ask([], model.env(api))).toMatchObject({
    exit: 0,
    answer: "In March 2031 [1].",
    citations: [CITATION],
    rejected: [],
    usage: { steps: 4, tokens: 400 },
  });
  const [first, second, , last] = model.requests;
  expect(first).toMatchObject({ path, headers, tools: ["list", "grep", "find", "read", "report"] });
  for (const result of ["entries", "40 euros", "15 million", "There is no file"])
    expect(second.text).toContain(result);
  expect(last.text).toContain("March 2031");
  expect(last.text).not.toContain("40 euros");
});

test("a citation stands only if its quote is in that file", async () => {
  const citations = [
    { path: LEASE, page: 2, quote: "The lease ends in May 2040." },
    { path: "notes.md", quote: "in March 2031" },
    { ...CITATION, page: 9 },
    { path: LEASE, quote: "5 million" },
    { path: LEASE, quote: " " },
  ];
  model.script(
    calls("report", { places: [{ path: LEASE }] }),
    calls("answer", { answer: "A [1]. B [2, 3]. C [4][6].", citations }),
  );
  const { answer, citations: kept, rejected } = await ask();
  expect(answer).toBe("A [unverified]. B [unverified][1]. C [unverified][unverified].");
  expect(kept).toEqual([CITATION]);
  expect(rejected).toEqual(citations.toSpliced(2, 1));
});

test("an explorer that never ends, or spends too much, is stopped and still answered for", async () => {
  const read = calls("read", { path: LEASE, page: 2 });
  model.script(exploring(read));
  expect(await ask(["--steps", "3"])).toMatchObject({ stoppedBy: "steps", citations: [CITATION] });
  expect(model.requests).toHaveLength(3);
  model.script(exploring({ ...read, tokens: 7000 }));
  expect(await ask(["--tokens", "20000"])).toMatchObject({
    stoppedBy: "tokens",
    citations: [CITATION],
    usage: { steps: 3, tokens: 14_100 },
  });
});

test("past the whole budget there are passages and no answer", async () => {
  const unanswered = { exit: 0, answer: null, results: [{ path: LEASE }] };
  model.script({ ...REPORT, tokens: 200_000 });
  expect(await ask()).toMatchObject({ ...unanswered, stoppedBy: "tokens", usage: { steps: 1 } });
  model.script({ hang: true });
  expect(await ask(["--seconds", "1"])).toMatchObject({ ...unanswered, stoppedBy: "seconds" });
});

test("a model that calls no tool, or an unknown one, still gives its words, uncited", async () => {
  model.script(calls("shell", { command: "ls" }), { text: "No idea." }, { text: "March [1]." });
  expect(await ask()).toMatchObject({ answer: "March [unverified].", citations: [] });
});

test("a failing endpoint is an error that never shows the key", async () => {
  model.script({ status: 401, text: `Wrong key ${MODEL_KEY}` });
  expect(await ask()).toMatchObject({
    exit: 1,
    detail: "The model did not answer: Wrong key …",
    hint: expect.stringContaining("CAIRN_MODEL_KEY"),
  });
  model.script({ status: 429, text: "Busy" });
  expect(await ask()).toMatchObject({ exit: 6, code: "unavailable" });
  expect(await ask([], { CAIRN_MODEL: "alone" })).toMatchObject({ exit: 2, code: "invalid" });
});

test.skipIf(lacks("tinyproxy"))("a model that only a proxy can reach is asked through it", async () => {
  const front = await startFront(SERVER_HOST, new URL(model.url).port);
  const proxy = await startProxy(server.sandbox.folder());
  onTestFinished(() => Promise.all([front.close(), proxy.close()]));
  model.script(REPORT, ANSWER);
  const env = { ...model.env(), CAIRN_MODEL_URL: front.url, HTTP_PROXY: proxy.url };
  expect(await ask([], env)).toMatchObject({ citations: [CITATION] });
});

test("with no model it says how to set one, and shows passages", async () => {
  const { code, stdout } = await server.admin.run(["ask", QUESTION, "--project", project.name]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/CAIRN_MODEL_URL.*leases\/lisbon\.pdf.*March 2031/s);
  expect(await ask([], {})).toMatchObject({ answer: null, citations: [] });
});

test("in a checkout it reads edits and parsed text there, and no other local file", async () => {
  const folder = await server.checkout(project, "ada");
  const parsed = `_parsed/${LEASE}.txt`;
  folder.write({
    "notes.md": "Parking is free.",
    ".env": "SECRET=hunter2",
    [parsed]: `${folder.read(parsed)}Read here.\n`,
  });
  symlinkSync(".env", folder.path("link.md"));
  const reads = [".env", "link.md", "leases/../.env", LEASE].map((path) => ({
    name: "read",
    input: { path },
  }));
  const citations = [{ path: "notes.md", quote: "Parking is free." }];
  model.script(
    { calls: reads },
    calls("report", { places: [{ path: "notes.md" }] }),
    calls("answer", { answer: "Free [1].", citations }),
  );
  expect(await folder.user.ok(["ask", "Parking?"], { cwd: folder.dir, env: model.env() })).toMatchObject({
    citations,
  });
  expect(model.requests[1].text).toContain("Read here.");
  expect(JSON.stringify(model.requests)).not.toMatch(/hunter2|40 euros/);
});

test("a server answers with its own model, within the asker's rights and its own budget", async () => {
  const own = await TestServer.start({ env: model.env("anthropic") });
  try {
    const [notes, other] = [await own.project({ "a.md": "Lunch is at noon." }), await own.project()];
    const { sdk } = await own.agent(notes, "reader", { role: "read" });
    const citations = [{ path: "a.md", quote: "at noon" }];
    model.script(
      calls("report", { places: [{ path: "a.md" }] }),
      calls("answer", { answer: "Noon [1].", citations }),
    );
    expect(await sdk.project(notes.name).ask({ question: "Lunch?" })).toMatchObject({
      answer: "Noon [1].",
      citations,
    });
    await expect(sdk.project(other.name).ask({ question: "Lunch?" })).rejects.toMatchObject({ status: 404 });
    await expect(notes.ask({ question: "Lunch?", steps: 100 })).rejects.toMatchObject({ code: "invalid" });

    model.script({ hang: true });
    const post = () => own.admin.http("POST", notes.route("/ask"), { question: "Lunch?" });
    const asked = [1, 2, 3, 4, 5].map(post);
    expect((await Promise.race(asked)).status).toBe(429);
    await own.stop();
    await Promise.allSettled(asked);
    expect(own.log).not.toContain(MODEL_KEY);
  } finally {
    await own.remove();
  }
});

test("the evaluation scores where the citations point", async () => {
  const questions = [2, 3].map((page) =>
    JSON.stringify({ question: QUESTION, document: LEASE, pages: [page] }),
  );
  const list = join(server.sandbox.folder({ "questions.jsonl": questions.join("\n") }), "questions.jsonl");
  model.script(exploring(REPORT));
  const args = ["--import", "tsx", "eval/run.ts", server.sandbox.folder(FILES), list];
  const { stdout } = await server.sandbox.run(process.execPath, args, {
    cwd: process.cwd(),
    env: model.env(),
  });
  expect(stdout).toMatch(/answered.*citesDocument.*citesEvidence.*misquotes.*meanTokens/);
  const [, row] = /ask, with scripted[\s\S]*?questions\.jsonl \(2\)(.*)/.exec(stdout);
  expect(row.match(/[\d.]+/g)).toEqual(["1", "1", "0.5", "0", "200"]);
});
