import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { SharedCache } from "../../src/client/checkout/state/shared-cache.ts";
import { Checkout } from "../../src/client/index.ts";
import { makePdf } from "../support/documents.ts";
import { readFiles } from "../support/sandbox.ts";
import { TestServer } from "../support/server.ts";

let server: TestServer;
let meter: ReturnType<typeof createServer>;
let received = 0;

beforeAll(async () => {
  server = await TestServer.start();
  meter = createServer((client) => {
    const upstream = connect(server.port, "127.0.0.1").on("data", (chunk) => {
      received += chunk.length;
    });
    client
      .on("error", () => {})
      .pipe(upstream.on("error", () => {}))
      .pipe(client);
  });
  await once(meter.listen(0, "127.0.0.1"), "listening");
});
afterAll(async () => {
  meter.close();
  await server.remove();
});

const noise = (bytes) => randomBytes(bytes).toString("hex");

async function setUp() {
  const pages = Array.from({ length: 200 }, () => noise(30));
  const project = await server.project({
    "big.md": noise(200_000),
    "note.md": "One\n",
    "report.pdf": makePdf(pages),
  });
  await (await server.checkout(project, "first")).ok("sync", "--wait-text");
  const agent = await server.agent(project, "agent");
  const user = server.user(agent.token, `http://127.0.0.1:${meter.address().port}`);
  const checkOut = async () => {
    received = 0;
    const folder = await user.checkout(project);
    const bytes = received;
    await folder.git("fsck", "--strict");
    expect(await folder.git("status", "--porcelain")).toBe("");
    return Object.assign(folder, { received: bytes });
  };
  return { project, agent, user, checkOut };
}

const cachedFiles = (ending) =>
  readdirSync(join(server.sandbox.env.HOME, ".cache"), { recursive: true })
    .filter((path) => ending.test(path))
    .map((path) => join(server.sandbox.env.HOME, ".cache", path));

test("a second checkout moves only what has changed, and is whole", async () => {
  const { project, checkOut } = await setUp();
  const cold = await checkOut();
  await project.commit({ message: "Edit", files: [{ path: "note.md", append: "Two\n" }] });
  await project.commit({ message: "Add", files: [{ path: "new/file.md", text: "New\n" }] });
  const warm = await checkOut();
  expect(cold.received).toBeGreaterThan(200_000);
  expect(warm.received).toBeLessThan(5000);
  expect(warm.files()).toEqual({ ...cold.files(), "note.md": "One\nTwo\n", "new/file.md": "New\n" });
  expect(warm.read("_parsed/report.pdf.txt")).toBe(cold.read("_parsed/report.pdf.txt"));
  expect((await warm.save({ "note.md": "Three\n" })).seq).toBe(4);
  await warm.git("gc", "--quiet", "--prune=now");
});

test("a damaged cache costs only a download", async () => {
  const { checkOut } = await setUp();
  const cold = await checkOut();
  for (const file of cachedFiles(/\.pack$/)) writeFileSync(file, "damaged");
  expect((await checkOut()).files()).toEqual(cold.files());
});

test("a text that is torn in the cache is fetched again", async () => {
  const { checkOut } = await setUp();
  const cold = await checkOut();
  for (const file of cachedFiles(/texts\/./)) writeFileSync(file, "");
  const warm = await checkOut();
  expect(warm.read("_parsed/report.pdf.txt")).toBe(cold.read("_parsed/report.pdf.txt"));
});

test("the cache gives nothing to a revoked token, or from a deleted project of the same name", async () => {
  const { project, agent, user, checkOut } = await setUp();
  await checkOut();
  await server.admin.sdk.revokeToken(agent.tokenId);
  expect(await user.json(["checkout", project.name, server.sandbox.folder()])).toMatchObject({ exit: 4 });

  await project.delete();
  await (await server.admin.sdk.createProject(project.name)).commit({
    message: "Anew",
    files: [{ path: "other.md", text: "Other\n" }],
  });
  expect((await server.user(server.adminToken, user.url).checkout(project)).files()).toEqual({
    "other.md": "Other\n",
  });
});

test("compiled code that V8 refuses is replaced", async () => {
  const onNode = { env: { CAIRN_RUNTIME: "node" } };
  await server.admin.ok(["projects"], onNode);
  const kept = cachedFiles(/code\/./);
  expect(kept.length).toBeGreaterThan(0);
  for (const file of kept) writeFileSync(file, "");
  expect(await server.admin.json(["projects"], onNode)).toMatchObject({ exit: 0 });
});

test("a checkout that several writers share is whole, and Git finds it clean", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 1501 }, (_, n) => [`a/b${n % 3}/é ${n}.md`, `${n}\n`]),
  );
  const folder = await server.checkout(await server.project(files), "agent");
  expect(folder.files()).toEqual(files);
  expect(await folder.git("diff-files", "--name-only")).toBe("");
  expect((await folder.ok("status")).changed).toEqual([]);
});

test("so is one with a rule for each of many large files", async () => {
  const files = Object.fromEntries(
    Array.from({ length: 1001 }, (_, n) => [`${n % 3}/${n}.raw`, `\0${n % 3}`]),
  );
  // With as much text of the same extension beside them, no one rule covers them.
  for (let n = 0; n < 1100; n++) files[`${n % 3}/text-${n}.raw`] = "Text\n";
  const folder = await server.checkout(await server.project(files), "agent", "--no-text");
  expect(folder.read(".gitattributes")).toContain("/1/1000.raw");
  expect(folder.read("1/1000.raw")).toContain("oid sha256:");
  expect(await folder.git("diff-files", "--name-only")).toBe("");
  expect(await folder.git("diff-index", "--name-only", "HEAD")).toBe("");
});

test("a checkout does not go back to a cache that has failed it, whoever refills that", async () => {
  const { project, checkOut } = await setUp();
  const cold = await checkOut();
  for (const file of cachedFiles(/\.pack$/)) writeFileSync(file, "damaged");
  const clear = vi.spyOn(SharedCache.prototype, "clear").mockImplementation(() => {});
  vi.stubEnv("XDG_CACHE_HOME", join(server.sandbox.env.HOME, ".cache"));
  onTestFinished(() => void vi.restoreAllMocks().unstubAllEnvs());
  const cairn = cold.user.sdk;
  const { dir } = await Checkout.create(project.name, server.sandbox.folder(), { cairn });
  expect(clear).toHaveBeenCalled();
  expect(readFiles(dir)).toEqual(cold.files());
});
