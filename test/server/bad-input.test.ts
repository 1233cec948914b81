import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterEach, beforeAll, expect, test } from "vitest";
import { connect as connectTo } from "../../src/client/index.ts";
import type { ProjectClient } from "../../src/client/sdk/project-client.ts";
import { section } from "../../src/git/pkt-line.ts";
import { ROUTES } from "../../src/server/routes/index.ts";
import { lacks } from "../support/needs.ts";
import { refusal } from "../support/refusal.ts";
import { TestServer, textOf } from "../support/server.ts";
import { eventually } from "../support/services.ts";
import { sharedServer } from "../support/shared-server.ts";
import { entryHeader, ForgedPack } from "./packs.ts";
import { batch, commit, expectSound, pointerTo, push, rawPush, repositoriesOf } from "./support.ts";

// With so small a heap, a bomb that went off would end the server.
const SMALL_HEAP = { env: { NODE_OPTIONS: "--max-old-space-size=400" } };
const server = sharedServer(SMALL_HEAP);
let project: ProjectClient;
let head: string;

beforeAll(async () => {
  project = await server.project({ "a.md": "a" });
  head = (await project.state()).commit;
});

afterEach(async () => {
  expect(await project.state()).toMatchObject({ seq: 1 });
  expect(server.log).not.toContain("request failed");
});

async function expectProblem(reply, status, code) {
  expect(reply.headers.get("content-type")).toBe("application/problem+json");
  expect(await reply.json()).toMatchObject({ status, code, hint: expect.stringMatching(/\w/) });
}

const post = (body, headers) => server.admin.http("POST", project.route("/changes"), body, headers);
const withFiles = (...files) => ({ message: "Edit", files });

test.each([
  ["no body", () => ""],
  ["broken JSON", () => '{"message":'],
  ["bytes that are no UTF-8", () => Buffer.of(0x22, 0xff, 0x22)],
  ["no files", () => withFiles()],
  ["two actions", () => withFiles({ path: "b", text: "", delete: true })],
  ["a misspelt key", () => withFiles({ path: "b", text: "", overwite: true })],
  ["a path twice", () => withFiles({ path: "b", text: "" }, { path: "b", text: "" })],
  ["bad base64", () => withFiles({ path: "b", base64: "!" })],
  ["half a character", () => withFiles({ path: "b", text: "\ud800" })],
  ["a bad pointer", () => withFiles({ path: "b", lfs: { oid: "../x", size: -1 } })],
  ["deep nesting", () => "[".repeat(1e6) + "]".repeat(1e6)],
  ["two million bad files", () => `{"message":"m","files":[${"0,".repeat(2e6)}0]}`],
  ["half a million bad files", () => `{"message":"m","files":[${"{},".repeat(499_000)}{}]}`],
])("a change set with %s is invalid", async (_what, body) =>
  expectProblem(await post(body()), 400, "invalid"),
);

test("requests past a limit are refused", async () => {
  await expectProblem(await post(`[${"[],".repeat(3e6)}0]`), 413, "contract");
  await expectProblem(await server.admin.http("POST", "/api/v1/tokens", " ".repeat(8e6)), 413, "contract");
  const gzip = { "content-encoding": "gzip" };
  await expectProblem(
    await server.admin.http("POST", "/api/v1/tokens", gzipSync(" ".repeat(8e6)), gzip),
    413,
    "contract",
  );
  await expectProblem(await post("not gzip", gzip), 400, "invalid");
  const deep = Array.from({ length: 2000 }, (_, index) => ({
    path: `${index}${"/a".repeat(4000)}`,
    text: "",
  }));
  await expectProblem(await post(withFiles(...deep)), 422, "contract");
  for (const glob of ["*a".repeat(20), "{a,a}".repeat(40)])
    await expectProblem(
      await server.admin.http("PATCH", project.route("/contract"), { protected: [glob] }),
      400,
      "invalid",
    );
});

test("a small change set cannot multiply a file past the limits", async () => {
  const big = await server.project({ "a.txt": "x".repeat(5e6) });
  const files = Array.from({ length: 20_000 }, (_, index) => ({ path: `${index}`, from: "a.txt" }));
  await expect(commit(big, files)).rejects.toMatchObject({ violations: [{ rule: "maxTreeBytes" }] });
});

test("no route fails on nonsense", async () => {
  const agent = await server.agent(project, "bot");
  const query = "?at=1e99&since=-1&limit=0&seq=x&service=y&size=&path=%00";
  for (const { method, path } of ROUTES) {
    for (const [odd, search, body] of [
      ["%", "", "{"],
      ["%00", query, "null"],
      ["%2e%2e%2f", "", '{"__proto__":1}'],
      ["9".repeat(30), "", "[]"],
    ]) {
      const values = { project: project.name, repository: `${project.name}.git` };
      const address = path.replace(/\{(\w+)\}/g, (_, key) => values[key] ?? odd);
      const reply = await agent.http(method, address + search, method === "GET" ? undefined : body);
      await reply.body?.cancel();
      expect(reply.status, `${method} ${address}`).not.toBe(500);
    }
  }
});

test("a client that leaves in the middle of a body leaves nothing behind", async () => {
  const [{ actions }] = await batch(server.admin, project, "upload", [pointerTo("x".repeat(1000))]);
  const command = section([`${head} ${"1".repeat(40)} refs/heads/main\0report-status`]);
  for (const [start, body] of [
    [`POST ${project.route("/changes")}`, "{"],
    [`POST ${project.gitPath}/git-receive-pack`, `${command}PACK`],
    [`PUT ${actions.upload.href.slice(server.url.length)}`, "xxx"],
  ]) {
    const headers = `Host: localhost\r\nAuthorization: Bearer ${server.adminToken}\r\nContent-Length: 1000`;
    await once(
      connect(server.port, "127.0.0.1").end(`${start} HTTP/1.1\r\n${headers}\r\n\r\n${body}`).resume(),
      "close",
    );
  }
  const leftOvers = () =>
    readdirSync(server.data, { recursive: true }).filter((path) => /\.part$|incoming-/.test(path));
  await expect.poll(leftOvers, { timeout: 30_000 }).toEqual([]);
});

test("mangled Git requests get an answer", async () => {
  const line = fc.constantFrom(
    "command=fetch",
    "command=ls-refs",
    `want ${head}`,
    "want x",
    `have ${head}`,
    "done",
    "deepen -1",
    "deepen 2147483647",
    `shallow ${head}`,
    "shallow",
    "filter x",
    `${head} ${head} refs/heads/main\0 side-band-64k`,
  );
  const body = fc
    .tuple(fc.array(line, { maxLength: 4 }), fc.uint8Array({ maxLength: 8 }), fc.nat(3))
    .map(([lines, tail, cut]) => Buffer.concat([section(lines), tail]).subarray(cut === 3 ? 1 : 0));
  const ask = async (body, service, version) => {
    const reply = await server.admin.http("POST", `${project.gitPath}/${service}`, body, {
      "git-protocol": `version=${version}`,
    });
    await reply.arrayBuffer();
    expect(reply.status).toBeOneOf([200, 400]);
  };
  await fc.assert(
    fc.asyncProperty(
      body,
      fc.constantFrom("git-upload-pack", "git-receive-pack"),
      fc.constantFrom(0, 2),
      ask,
    ),
    { seed: 1, numRuns: 200 },
  );
});

const onHead = (pack, entries) => pack.commit(pack.tree(entries), head);
const oneFile = (pack, name = "b", mode = "100644") => onHead(pack, [[mode, name, pack.object("blob", "b")]]);

test.each([
  ["no pack", "invalid", (pack) => [oneFile(pack), Buffer.alloc(0)]],
  ["megabytes of noise", "invalid", (pack) => [oneFile(pack), randomBytes(8e6)]],
  ["a cut pack", "invalid", (pack) => [oneFile(pack), pack.bytes().subarray(0, -30)]],
  ["four billion objects announced", "contract|invalid", (pack) => [oneFile(pack), pack.bytes(4e9)]],
  ["a missing object", "invalid", (pack) => [onHead(pack, [["100644", "b", "1".repeat(40)]])]],
  ["a .git folder", "invalid", (pack) => [oneFile(pack, ".git")]],
  ["an odd mode", "invalid", (pack) => [oneFile(pack, "b", "100777")]],
  ["a tip that is no commit", "contract", (pack) => [pack.object("blob", "b")]],
  ["a name of a megabyte", "contract|invalid", (pack) => [oneFile(pack, "x".repeat(1e6))]],
  [
    "a secret at the end of a long message",
    "contract",
    (pack) => [pack.commit(pack.tree([]), head, `${"x".repeat(70_000)} cairn_${"a".repeat(64)}`)],
  ],
  [
    "a trillion files",
    "contract",
    (pack) => [pack.commit(pack.bomb(100, 6, pack.object("blob", "b")), head)],
  ],
  [
    "ten thousand copies of a large file",
    "contract",
    (pack) => [pack.commit(pack.bomb(100, 2, pack.object("blob", "x".repeat(5e6))), head)],
  ],
  [
    "folders a thousand deep",
    "contract",
    (pack) => [pack.commit(pack.bomb(1, 1000, pack.object("blob", "b")), head)],
  ],
  [
    "a hundred commits that each change 200,000 files",
    "contract",
    (pack) => {
      let tip = head;
      for (let n = 0; n < 100; n++)
        tip = pack.commit(pack.bomb(450, 2, pack.object("blob", `${n % 2}`)), tip);
      return [tip];
    },
  ],
])("a push with %s is refused", async (_what, code, forge) => {
  const pack = new ForgedPack();
  const [tip, bytes = pack.bytes()] = forge(pack);
  const answer = await rawPush(server.admin, project, tip, bytes);
  expect(answer.code, answer.report.slice(0, 300)).toMatch(new RegExp(code));
  expect(answer.report.length).toBeLessThan(65_520);
});

test("Git is stopped before it unpacks a huge folder", async () => {
  const pack = new ForgedPack();
  pack.entries.set("", Buffer.concat([entryHeader("tree", 2e9), deflateSync("")]));
  const body = Buffer.concat([
    section([`${head} ${oneFile(pack)} refs/heads/main\0side-band-64k`]),
    pack.bytes(),
  ]);
  expect(await (await server.admin.http("POST", `${project.gitPath}/git-receive-pack`, body)).text()).toMatch(
    /too large/,
  );
});

test.skipIf(lacks("prlimit"))(
  "a server with no file descriptors to spare refuses, and lives on",
  async () => {
    const fresh = await server.project({ "a.md": "a" });
    // After a restart, a read has to start Git, unless a follower that was behind has done so.
    await eventually(async () => {
      const metrics = await (await server.admin.http("GET", "/metrics")).text();
      expect(new Set(metrics.match(/(?<=^cairn_outbox_lag_changes\S+ ).+/gm))).toEqual(new Set(["0"]));
    });
    await server.stop();
    await server.start(SMALL_HEAP);
    // This leaves a connection open for the read.
    await fresh.state();
    const prlimit = (...args) =>
      `${spawnSync("prlimit", [`--pid=${server.running.child.pid}`, ...args]).stdout}`.trim();
    const usual = prlimit("--nofile", "--output=SOFT", "--noheadings");
    prlimit("--nofile=3:");
    const read = connectTo({ url: server.url, token: server.adminToken, retrySeconds: 0 })
      .project(fresh.name)
      .read("a.md");
    const refused = await refusal(read);
    prlimit(`--nofile=${usual}:`);
    expect(refused.message).toContain("Too many files");
    expect(await textOf(fresh, "a.md")).toBe("a");
    server.log = "";
  },
);

test("a full disk refuses every kind of write, and the server carries on once there is room", async (context) => {
  const small = new TestServer();
  mkdirSync(small.data);
  const isMounted = spawnSync("mount", ["-t", "tmpfs", "-o", "size=8m", "tmpfs", small.data]).status === 0;
  context.onTestFinished(async () => {
    if (isMounted) await small.stop().then(() => spawnSync("umount", ["--lazy", small.data]));
    small.sandbox.remove();
  });
  context.skip(!isMounted, "a tmpfs cannot be mounted here");
  await small.start();
  const full = await small.project({ "a.log": "0\n" });
  const clone = await small.admin.clone(full);
  await clone.commit({ "pushed.md": randomBytes(200_000).toString("hex") });
  const ballast = join(small.data, "ballast");
  expect(() => writeFileSync(ballast, Buffer.alloc(8 * 1024 ** 2))).toThrow(/ENOSPC/);

  const append = { path: "a.log", append: "1\n" };
  const [{ actions }] = await batch(small.admin, full, "upload", [pointerTo("large")]);
  for (const reply of [
    await small.admin.http("POST", full.route("/changes"), withFiles(append)),
    await small.admin.http("POST", full.route("/changes"), withFiles({ path: "a.png", text: "picture" })),
    await small.admin.http("POST", "/api/v1/projects", { name: "another" }),
    await fetch(actions.upload.href, { method: "PUT", body: "large" }),
  ])
    await expectProblem(reply, 503, "unavailable");
  expect((await push(clone)).stderr).toContain("The disk is full");
  expect(await textOf(full, "a.log")).toBe("0\n");

  const packDir = join(repositoriesOf(small)[0], "objects/pack");
  expect(readdirSync(packDir).filter((name) => !name.startsWith("pack-"))).toEqual([]);
  rmSync(ballast);
  expect((await push(clone)).ok).toBe(true);
  await commit(full, [append]);
  expect((await expectSound(small, full)).read("a.log")).toBe("0\n1\n");
});
