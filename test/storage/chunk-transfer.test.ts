import { readdirSync, readFileSync, renameSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { LargeFiles } from "../../src/client/sdk/large-files.ts";
import { listChunks } from "../../src/model/chunks.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { AWS_ENV, eventually, Minio } from "../support/services.ts";
import { Wire } from "../support/wire.ts";
import { bytesIn, KIB, MIB, noise, objectsIn, pointerOf, sha256, spliced } from "./versions.ts";

const server = await TestServer.start();
const wire = await Wire.before(server.url);
const user = server.user(server.adminToken, wire.url);
afterAll(() => {
  wire.close();
  return server.remove();
});

const read = async (project, path, at) => sha256((await project.read(path, { at })).bytes);

async function started(bytes) {
  const project = await server.project();
  await project.write("a.bin", bytes);
  return { project, dir: join(server.data, "objects", (await project.state()).id) };
}

test("an edit costs about its size on the wire and on the disk, and every version reads back", async () => {
  const versions = [noise("edits", 6 * MIB)];
  const { project, dir } = await started(versions[0]);
  const [writer, reader] = [await user.checkout(project), await user.checkout(project, "--download")];
  const edits = [
    (bytes) => spliced(bytes, 3 * MIB, 0, "an insertion"),
    (bytes) => spliced(bytes, bytes.length, 0, "an append"),
    (bytes) => spliced(bytes, MIB, 300 * KIB, ""),
    // The end is as it was, so this passes for an append at first.
    (bytes) => spliced(spliced(bytes, 10, 4, "page"), bytes.length, 0, "and one more"),
  ];
  for (const edit of edits) {
    versions.push(edit(versions.at(-1)));
    expect(await wire.during(() => writer.save({ "a.bin": versions.at(-1) }))).toBeLessThan(150 * KIB);
    expect(await wire.during(() => reader.ok("sync"))).toBeLessThan(150 * KIB);
    expect(sha256(reader.bytes("a.bin"))).toBe(sha256(versions.at(-1)));
  }
  expect(bytesIn(dir)).toBeLessThan(6 * MIB + 300 * KIB);
  expect((await project.state()).usage.storedBytes).toBe(bytesIn(dir));
  for (const [index, bytes] of versions.entries()) {
    expect(await read(project, "a.bin", index + 1)).toBe(sha256(bytes));
    const range = `bytes=${3 * MIB - 100}-${5 * MIB}`;
    const part = await server.admin.http("GET", project.route(`/files/a.bin?at=${index + 1}`), undefined, {
      range,
    });
    expect(sha256(Buffer.from(await part.arrayBuffer()))).toBe(
      sha256(bytes.subarray(3 * MIB - 100, 5 * MIB + 1)),
    );
  }

  renameSync(writer.path("a.bin"), writer.path("b.bin"));
  await writer.ok("submit", "-m", "Rename");
  const last = spliced(versions.at(-1), 2 * MIB, 1, "by the SDK");
  expect(
    await wire.during(() => user.sdk.project(project.name).write("b.bin", last, { overwrite: true })),
  ).toBeLessThan(150 * KIB);
  expect(await wire.during(() => reader.ok("sync"))).toBeLessThan(200 * KIB);
  expect(sha256(reader.bytes("b.bin"))).toBe(sha256(last));
});

test("edited versions of a database, a log and a document each get their own status and text", async () => {
  const log = Buffer.from(Array.from({ length: 300_000 }, (_, line) => `Line ${line} of the log\n`).join(""));
  const page = Buffer.from(`<!doctype html><!--${noise("page", 3 * MIB).toString("hex")}--><p>first`);
  const project = await server.project();
  for (const [path, bytes] of Object.entries({
    "a.db": noise("db", 5 * MIB),
    "a.log": log,
    "a.html": page,
  })) {
    await project.write(path, bytes);
    await project.write(path, spliced(bytes, bytes.length, 0, ` last of ${path}\n`), { overwrite: true });
  }
  await eventually(async () => {
    const { matches, unsearched } = await project.grep({ pattern: "last of" });
    expect(matches).toMatchObject([{ path: "a.html", text: "first last of a.html" }, { path: "a.log" }]);
    expect(unsearched).toMatchObject([{ path: "a.db", status: "unsupported" }]);
  });
});

test("an upload and a download that break off carry on from there", async () => {
  const bytes = noise("resumed", 40 * MIB);
  const { project } = await started(noise("other", 10));
  const [writer, reader] = [await user.checkout(project), await user.checkout(project, "--download")];
  const edited = spliced(bytes, MIB, 30 * MIB, noise("new", 30 * MIB));
  for (const [version, sent] of [
    [bytes, 40 * MIB],
    [edited, 30 * MIB],
  ]) {
    for (const step of [() => writer.save({ "big.bin": version }), () => reader.ok("sync")]) {
      wire.cutAfter = 28 * MIB;
      // What was in buffers when the line broke is sent again.
      expect(await wire.during(step)).toBeLessThan(sent + 16 * MIB);
      expect(wire.cutAfter).toBe(Number.POSITIVE_INFINITY);
    }
    expect(sha256(reader.bytes("big.bin"))).toBe(sha256(version));
  }
  expect(readdirSync(join(server.data, "objects", "uploads"))).toEqual([]);
});

test("the start of an upload that a crash has torn is sent again", async () => {
  const bytes = noise("torn", 9 * MIB);
  const { project } = await started(noise("other", 10));
  const name = `${(await project.state()).id}.${sha256(bytes)}.${bytes.length}.left`;
  await project.upload("first.bin", noise("makes the folder", 8 * MIB));
  writeFileSync(join(server.data, "objects", "uploads", name), Buffer.alloc(MIB));
  await project.write("b.bin", bytes);
  expect(await read(project, "b.bin")).toBe(sha256(bytes));
});

async function patch(project, file, base, header, added = "") {
  const batch = { operation: "upload", objects: [file] };
  const { objects } = await (
    await server.admin.http("POST", `${project.gitPath}/info/lfs/objects/batch`, batch)
  ).json();
  const body = `${typeof header === "string" ? header : JSON.stringify(header)}\n${added}`;
  const reply = await fetch(`${objects[0].actions.upload.href}&base=${sha256(base)}`, {
    method: "PUT",
    body,
  });
  return reply.ok ? "stored" : (await reply.json()).code;
}

test("a wrong patch stores nothing", async () => {
  const base = noise("wrong", MIB);
  const { project, dir } = await started(base);
  const file = pointerOf(spliced(base, 100, 0, "new"));
  const right = [[100, 0], [3], [MIB - 100, 100]];
  for (const [header, added] of [
    [right, "NEW"],
    [right, "ne"],
    [[[100, 0], [3], [MIB - 100, 99]], "new"],
    [[[100, 0], [3], [MIB - 100, 101]], "new"],
    [[[100, 0], [3]], "new"],
    [[[MIB, 0], [3]], "new"],
    [[[-1, 0]], ""],
    [[], ""],
    ["no list", ""],
  ])
    expect(await patch(project, file, base, header, added), JSON.stringify(header)).toBe("invalid");
  expect(objectsIn(dir, "layouts", "packs")).toEqual([]);
  expect(await patch(project, file, base, right, "new")).toBe("stored");
});

test("only what a change of this project names can be a base, be listed or be read in spans", async () => {
  const [theirs, unnamed] = [noise("theirs", MIB), noise("unnamed", MIB)];
  await started(theirs);
  const { project } = await started(noise("own", MIB));
  await project.upload("refused.bin", unnamed);
  for (const bytes of [theirs, unnamed]) {
    const route = project.route(`/large-files/${sha256(bytes)}`);
    const spans = await server.admin.http("POST", `${route}/spans`, { spans: [{ start: 0, length: 1 }] });
    expect([(await server.admin.http("GET", `${route}/chunks`)).status, spans.status]).toEqual([404, 404]);
    expect(await patch(project, pointerOf(spliced(bytes, MIB, 0, "x")), bytes, [[MIB, 0], [1]], "x")).toBe(
      "not-found",
    );
  }
  const sdk = user.sdk.project(project.name);
  expect(await wire.during(() => sdk.write("copy.bin", spliced(theirs, MIB, 0, "x")))).toBeGreaterThan(MIB);
});

test("spans come in order, and the chunk list is the one that a client makes", async () => {
  const bytes = noise("spans", 3 * MIB);
  const { project } = await started(bytes);
  const route = project.route(`/large-files/${sha256(bytes)}`);
  const list = await (await server.admin.http("GET", `${route}/chunks`)).arrayBuffer();
  expect(Buffer.from(list)).toEqual(await listChunks([bytes.subarray(0, 5), bytes.subarray(5)]));
  const ask = (...pairs) =>
    server.admin.http("POST", `${route}/spans`, {
      spans: pairs.map(([start, length]) => ({ start, length })),
    });
  const reply = await ask([1, 2], [3, 1], [3 * MIB - 2, 2]);
  expect(Buffer.from(await reply.arrayBuffer())).toEqual(
    Buffer.concat([bytes.subarray(1, 4), bytes.subarray(-2)]),
  );
  for (const pairs of [
    [[3 * MIB, 1]],
    [
      [5, 2],
      [6, 1],
    ],
    [[0, 0]],
  ])
    expect((await ask(...pairs)).status).toBe(400);
});

test.each([
  [
    "a flipped bit in the first version",
    "lfs",
    (path) => writeFileSync(path, spliced(readFileSync(path), MIB, 1, "?")),
  ],
  ["a lost first version", "lfs", rmSync],
  [
    "a flipped bit in a pack",
    "packs",
    (path) => writeFileSync(path, spliced(readFileSync(path), 9, 2, "??")),
  ],
  ["a pack cut short", "packs", (path) => truncateSync(path, 9)],
  ["a lost pack", "packs", rmSync],
  ["a damaged layout", "layouts", (path) => truncateSync(path, 40)],
])("%s is never read or built on, and the writer's next save is whole", async (_, folder, harm) => {
  const first = noise(`harmed ${_}`, 3 * MIB);
  const second = spliced(first, 2 * MIB, 0, "second");
  const { project, dir } = await started(first);
  await project.write("a.bin", second, { overwrite: true });
  harm(objectsIn(dir, folder)[0]);
  const third = spliced(second, second.length, 0, "third");
  await project.write("a.bin", third, { overwrite: true });
  expect(await read(project, "a.bin")).toBe(sha256(third));
  await expect(read(project, "a.bin", 2)).rejects.toMatchObject({ code: "damaged" });
  await project.upload("a.bin", second);
  expect(await read(project, "a.bin", 2)).toBe(sha256(second));
});

test.skipIf(lacks("minio", "git-lfs"))(
  "on S3, edits are shared, stock git-lfs reads them, and a broken upload resumes",
  async () => {
    const minio = await new Minio().start();
    const bucket = new URL(await minio.newBucket());
    const toStore = await Wire.before(bucket.searchParams.get("endpoint"));
    bucket.searchParams.set("endpoint", toStore.url);
    const onS3 = await TestServer.start({ args: ["--objects", bucket.href], env: AWS_ENV });
    const toServer = await Wire.before(onS3.url);
    onTestFinished(async () => {
      await onS3.remove().finally(() => minio.remove());
      for (const line of [toStore, toServer]) line.close();
    });
    const project = await onS3.project();
    const writer = await onS3.user(onS3.adminToken, toServer.url).checkout(project);
    const first = noise("on S3", 30 * MIB);
    [toStore.cutAfter, toServer.cutAfter] = [5 * MIB, 25 * MIB];
    expect(await toServer.during(() => writer.save({ "a.bin": first }))).toBeLessThan(45 * MIB);
    expect([toStore.cutAfter, toServer.cutAfter]).toEqual([
      Number.POSITIVE_INFINITY,
      Number.POSITIVE_INFINITY,
    ]);

    // On a slow line even the first try goes through the server, and so resumes.
    const slow = noise("slowly", 9 * MIB);
    const file = join(onS3.sandbox.folder({ "slow.bin": slow }), "slow.bin");
    const clock = vi.spyOn(performance, "now").mockReturnValue(0);
    const sdk = onS3.user(onS3.adminToken, toServer.url).sdk.project(project.name);
    const upload = () =>
      new LargeFiles(sdk, () => clock.mockReturnValue(3000)).upload([{ ...pointerOf(slow), file }]);
    expect(await toServer.during(upload).finally(() => clock.mockRestore())).toBeGreaterThan(9 * MIB);

    const second = spliced(first, 9 * MIB, 0, "an insertion");
    const before = toStore.up;
    expect(await toServer.during(() => writer.save({ "a.bin": second }))).toBeLessThan(200 * KIB);
    expect(toStore.up - before).toBeLessThan(400 * KIB);
    const clone = await onS3.admin.clone(project);
    await clone.git("lfs", "install", "--local");
    await clone.git("lfs", "pull");
    expect([sha256(clone.bytes("a.bin")), await read(project, "a.bin", 1)]).toEqual([
      sha256(second),
      sha256(first),
    ]);
  },
  120_000,
);
