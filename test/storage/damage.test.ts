import { hash, randomBytes } from "node:crypto";
import { appendFileSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { S3Store } from "../../src/storage/objects/s3-store.ts";
import { makePdf } from "../support/documents.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { AWS_ENV, eventually, Minio } from "../support/services.ts";

const MIB = 1024 ** 2;
const NO_SCRUB = { args: ["--scrub-rate", "0"] };
const server = await TestServer.start(NO_SCRUB);
afterAll(() => server.remove());

const sha256 = (bytes) => hash("sha256", bytes);
/** Without a NUL, the SDK would send it inside the change, as it does text. */
const smallBinary = () => Buffer.concat([Buffer.from([0]), randomBytes(999)]);
const damagedFiles = async ({ url }) =>
  Number(/^cairn_damaged_files (\d+)/m.exec(await (await fetch(`${url}/metrics`)).text())?.[1]);

function flip(file, at) {
  const bytes = readFileSync(file);
  bytes[at ?? bytes.length >> 1] ^= 1;
  writeFileSync(file, bytes);
}

async function stored(bytes, path = "a.bin", on = server) {
  const project = await on.project();
  await project.write(path, bytes);
  const key = `${(await project.state()).id}/lfs/${sha256(bytes)}`;
  const get = async (route, headers) => {
    const reply = await on.admin.http("GET", project.route(route), undefined, headers);
    if (!reply.ok) throw Object.assign(new Error("refused"), await reply.json());
    return Buffer.from(await reply.arrayBuffer());
  };
  return { project, key, file: join(on.data, "objects", key), get };
}

async function restart() {
  await server.stop();
  await server.start(NO_SCRUB);
}

const HARMS = {
  "a flipped bit": flip,
  "a flipped last bit": (file) => flip(file, 3 * MIB + 4),
  "a lost end": (file) => truncateSync(file, MIB),
  "a longer file": (file) => appendFileSync(file, "more"),
};

describe.each([
  ["just stored", async () => {}],
  ["stored before a restart", restart],
])("a file %s", (_, settle) => {
  test("is never sent whole once it is harmed, and comes back when it is uploaded again", async () => {
    const cases = [];
    for (const [name, harm] of Object.entries(HARMS)) {
      for (const route of ["/files/a.bin", "/zip"]) {
        const bytes = randomBytes(3 * MIB + 5);
        cases.push({ name: `${name} in ${route}`, harm, route, bytes, ...(await stored(bytes)) });
      }
    }
    await settle();
    for (const { name, harm, route, bytes, project, file, get } of cases) {
      harm(file);
      await expect(get(route), name).rejects.toThrow();
      await expect(get("/files/a.bin"), name).rejects.toMatchObject({ code: "damaged", status: 500 });
      expect(server.log).toMatch(new RegExp(`"level":50.*${sha256(bytes)}.*damaged`));
      expect(await damagedFiles(server)).toBe(1);
      await project.write("a.bin", bytes, { overwrite: true });
      expect(sha256(await get("/files/a.bin")), name).toBe(sha256(bytes));
      expect(await damagedFiles(server)).toBe(0);
    }
  });

  test.each([3, 33])("of %i MiB gives right ranges, and none with a wrong byte", async (size) => {
    const bytes = randomBytes(size * MIB + 5);
    const [sound, harmed] = [await stored(bytes), await stored(bytes)];
    await settle();
    for (const [start, end] of [
      [7, 7],
      [MIB - 1, MIB],
      [MIB, 2 * MIB - 1],
      [5, bytes.length - 1],
      [bytes.length - 2, bytes.length - 1],
    ]) {
      const part = await sound.get("/files/a.bin", { range: `bytes=${start}-${end}` });
      expect(sha256(part)).toBe(sha256(bytes.subarray(start, end + 1)));
    }
    flip(harmed.file, 2 * MIB + 10);
    const range = `bytes=${2 * MIB}-${2 * MIB + 20}`;
    await expect(harmed.get("/files/a.bin", { range })).rejects.toMatchObject({ code: "damaged" });
    await harmed.project.upload("a.bin", bytes);
  });
});

test("a file whose object is gone reads as damaged, and the operator is told", async () => {
  const bytes = smallBinary();
  const { project, file, get } = await stored(bytes, "deck/a.bin");
  await eventually(async () =>
    expect((await project.parsed("deck/a.bin", { at: 1 })).status).not.toBe("pending"),
  );
  const before = await damagedFiles(server);
  rmSync(file);
  const missing = {
    code: "damaged",
    status: 500,
    detail: expect.stringContaining('"deck/a.bin" is missing'),
  };
  await expect(get("/files/deck/a.bin")).rejects.toMatchObject(missing);
  expect(server.log).toMatch(new RegExp(`"level":50.*${sha256(bytes)}.*deck/a.bin.*missing`));
  expect(await damagedFiles(server)).toBe(before + 1);
  const append = project.commit({ message: "Add", files: [{ path: "deck/a.bin", append: "more" }] });
  await expect(append).rejects.toMatchObject({ code: "damaged", message: missing.detail });
  await project.upload("a.bin", bytes);
  expect([await get("/files/deck/a.bin"), await damagedFiles(server)]).toEqual([bytes, before]);
});

test("a binary with no NUL, which travels inside its change, is mended when it is saved again", async () => {
  const bytes = Buffer.alloc(1000, Buffer.from([0xf4, 1]));
  const { project, file, get } = await stored(bytes);
  rmSync(file);
  await expect(get("/files/a.bin")).rejects.toMatchObject({ code: "damaged" });
  const entry = await project.upload("a.bin", bytes);
  await project.commit({ message: "Save again", files: [{ ...entry, overwrite: true }] });
  expect([entry.lfs, await get("/files/a.bin")]).toEqual([undefined, bytes]);
});

test("damage to a file's block sums is no damage to the file", async () => {
  const bytes = randomBytes(33 * MIB);
  const { file, get } = await stored(bytes);
  flip(file.replace("/lfs/", "/sums/"));
  await restart();
  expect(sha256(await get("/files/a.bin"))).toBe(sha256(bytes));
});

test("an upload mends damage that nobody has met yet", async () => {
  // Too large to travel inside the change, so the client asks whether the server holds it.
  const bytes = randomBytes(3 * MIB);
  const { project, file } = await stored(bytes);
  flip(file);
  await (await server.checkout(project, "ada")).save({ "copy.bin": bytes });
  expect(sha256(readFileSync(file))).toBe(sha256(bytes));
});

test("`cairn mend` takes a sound copy from anywhere, and no other file", async () => {
  const bytes = smallBinary();
  const { project, file } = await stored(bytes);
  const cwd = server.sandbox.folder({ "sound.bin": bytes, "other.bin": randomBytes(1000) });
  const mend = (name) => server.admin.json(["mend", name, "--project", project.name], { cwd });
  expect(await mend("sound.bin")).toMatchObject({ exit: 0, mended: false });
  expect([(await mend("other.bin")).code, (await mend("absent.bin")).code]).toEqual(["not-found", "invalid"]);
  for (const harm of [flip, rmSync]) {
    harm(file);
    expect(await mend("sound.bin")).toMatchObject({ exit: 0, mended: true });
    expect(readFileSync(file)).toEqual(bytes);
  }
  expect((await project.state()).seq).toBe(1);
});

test("show, download and fork say what is wrong, and leave nothing behind", async () => {
  const bytes = randomBytes(5 * MIB);
  for (const command of ["show", "download", "fork"]) {
    const { project, file } = await stored(bytes);
    const desk = await server.admin.checkout(project);
    const pointer = desk.read("a.bin");
    flip(file);
    const operands = command === "fork" ? [project.name, "copy"] : ["a.bin"];
    const result = await server.admin.run([command, ...operands], { cwd: desk.dir });
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining('"a.bin" is damaged') });
    expect(bytes.subarray(0, result.bytes.length).equals(result.bytes)).toBe(true);
    expect(desk.read("a.bin")).toBe(pointer);
  }
  await expect(server.admin.sdk.project("copy").state()).rejects.toMatchObject({ code: "not-found" });
});

test("many small files come inside the answer that would give their links, but not a damaged one", async () => {
  const contents = Array.from({ length: 12 }, smallBinary);
  const project = await server.project(Object.fromEntries(contents.map((bytes, at) => [`${at}.bin`, bytes])));
  const file = join(server.data, "objects", (await project.state()).id, "lfs", sha256(contents[0]));
  const desk = await server.admin.checkout(project);
  const linksUsed = async () =>
    (await (await fetch(`${server.url}/metrics`)).text()).match(/.*GET \/objects.*"200".*/)?.[0];
  const before = await linksUsed();
  flip(file);
  expect(await desk.json("download", ".")).toMatchObject({ exit: 1, code: "damaged" });
  expect(await linksUsed()).toBe(before);
  flip(file);
  await desk.ok("download", ".");
  expect(contents.map((_, at) => desk.bytes(`${at}.bin`))).toEqual(contents);
  expect(await linksUsed()).not.toBe(before);
});

test.skipIf(lacks("git-lfs"))("stock git-lfs fails on a file that was cut short", async () => {
  const { project, file } = await stored(randomBytes(2 * MIB));
  const clone = await server.admin.clone(project);
  truncateSync(file, 1000);
  const { code, stderr } = await clone.run("git", "-c", "lfs.transfer.maxretries=1", "lfs", "fetch");
  expect([code, stderr]).toEqual([2, expect.stringContaining("Server error")]);
});

test("an append, an edit or a merge never makes damage a new version", async () => {
  const text = (first, last) => `${first}\n${"A line of the log.\n".repeat(50)}${last}\n`;
  const project = await server.project();
  await project.amendContract({ maxTextBytes: 200 });
  await project.write("log.txt", text("first", "last"));
  await project.write("log.txt", text("FIRST", "last"), { base: 1 });
  flip(join(server.data, "objects", (await project.state()).id, "lfs", sha256(text("FIRST", "last"))));
  for (const [edit, code] of [
    [{ append: "more\n" }, "damaged"],
    [{ replace: { old: "last", new: "LAST" } }, "damaged"],
    [{ text: text("first", "LAST"), base: 1 }, "conflict"],
  ]) {
    const change = project.commit({ message: "Edit", files: [{ path: "log.txt", ...edit }] });
    await expect(change).rejects.toMatchObject({ code });
  }
  expect((await project.state()).seq).toBe(2);
});

test("a damaged document is not parsed until it is mended", async () => {
  const pdf = makePdf(["Revenue was 5,120"]);
  const project = await server.project();
  const entry = await project.upload("a.pdf", Buffer.concat([pdf, Buffer.from([0])]));
  const file = join(server.data, "objects", (await project.state()).id, "lfs", entry.lfs.oid);
  const sound = readFileSync(file);
  flip(file, sound.length - 1);
  await project.commit({ message: "Add", files: [entry] });
  const search = () => project.grep({ pattern: "5,120" });
  await eventually(async () => expect(JSON.stringify(await search())).toContain("is damaged"));
  await project.upload("a.pdf", sound);
  await eventually(async () => expect((await search()).matches).toHaveLength(1));
});

test.each([
  ["a flipped bit", (file) => writeFileSync(file, readFileSync(file, "utf8").replace("5,120", "4,120"))],
  ["a lost end", (file) => truncateSync(file, 5)],
  ["nothing left", rmSync],
])("parsed text with %s is made again, and never handed out", async (_, harm) => {
  const project = await server.project({ "a.pdf": makePdf(["Revenue was 5,120"]) });
  const parsed = () => project.parsed("a.pdf", { at: 1 });
  await eventually(async () => expect((await parsed()).status).toBe("ready"));
  const folder = join(server.data, "objects", (await project.state()).id, "text");
  harm(join(folder, readdirSync(folder)[0]));
  const desk = await server.admin.checkout(project);
  await desk.ok("sync", "--wait-text");
  expect(desk.read("_parsed/a.pdf.txt")).toContain("5,120");
});

test("one damaged text is listed as unsearched, and the others are searched", async () => {
  const project = await server.project({ "note.md": "needle\n" });
  await project.amendContract({ maxTextBytes: 200 });
  const log = `needle\n${"hay\n".repeat(100)}`;
  await project.write("log.txt", log);
  const paths = async () =>
    new Set((await project.grep({ pattern: "needle" })).matches.map(({ path }) => path));
  await eventually(async () => expect(await paths()).toContain("log.txt"));
  flip(join(server.data, "objects", (await project.state()).id, "lfs", sha256(log)));
  await server.stop();
  rmSync(join(server.data, "cache"), { recursive: true });
  await server.start(NO_SCRUB);
  expect(await project.grep({ pattern: "needle" })).toMatchObject({
    matches: [{ path: "note.md" }],
    unsearched: [{ path: "log.txt", reason: "The stored file is damaged." }],
  });
  await project.write("copy.txt", log);
  await eventually(async () => expect(await paths()).toContain("log.txt"));
});

test("the scrub finds damaged and missing files that nobody reads, and sees them put back", async () => {
  const scrubbed = await TestServer.start({ args: ["--sweep-seconds", "1", "--scrub-seconds", "1"] });
  onTestFinished(() => scrubbed.remove());
  const bytes = smallBinary();
  const [flipped, missing] = [await stored(bytes, "a.bin", scrubbed), await stored(bytes, "b.bin", scrubbed)];
  for (const [{ project }, path] of [
    [flipped, "a.bin"],
    [missing, "b.bin"],
  ])
    await eventually(async () => expect((await project.parsed(path, { at: 1 })).status).not.toBe("pending"));
  flip(flipped.file);
  rmSync(missing.file);
  await eventually(async () => expect(await damagedFiles(scrubbed)).toBe(2));
  const { faults, exit } = await scrubbed.admin.json(["verify", "--data", scrubbed.data]);
  expect([exit, ...faults.map(({ detail }) => detail.split(" (")[0]).sort()]).toEqual([
    1,
    '"a.bin" is damaged',
    '"b.bin" is missing',
  ]);
  for (const { file } of [flipped, missing]) writeFileSync(file, bytes);
  await eventually(async () => expect(await damagedFiles(scrubbed)).toBe(0));
});

test.skipIf(lacks("minio"))("in S3, damage fails a direct download too, and an upload mends it", async () => {
  Object.assign(process.env, AWS_ENV);
  const minio = await new Minio().start();
  const bucket = await minio.newBucket();
  const onS3 = await TestServer.start({ args: ["--objects", bucket, ...NO_SCRUB.args], env: AWS_ENV });
  onTestFinished(() => onS3.remove().finally(() => minio.remove()));
  const bytes = randomBytes(3 * MIB);
  const { project, key, get } = await stored(bytes, "a.bin", onS3);
  const desk = await onS3.admin.checkout(project);
  await (await S3Store.open(new URL(bucket))).put(key, [bytes.subarray(0, -1), Buffer.from([~bytes.at(-1)])]);
  expect(await desk.json("download", "a.bin")).toMatchObject({ exit: 1, code: "damaged" });
  await expect(get("/files/a.bin")).rejects.toThrow();
  expect(await project.fork("copy").catch(({ code }) => code)).toBe("damaged");
  await project.upload("a.bin", bytes);
  await desk.ok("download", "a.bin");
  expect([sha256(desk.bytes("a.bin")), await damagedFiles(onS3)]).toEqual([sha256(bytes), 0]);

  // Only the client sees a direct download fail, and the server must still hear of it.
  await eventually(async () => expect((await project.parsed("a.bin", { at: 1 })).status).not.toBe("pending"));
  await (await S3Store.open(new URL(bucket))).remove(key);
  const other = await onS3.admin.checkout(project);
  expect(await other.json("download", "a.bin")).toMatchObject({ exit: 1, code: "damaged" });
  expect(await damagedFiles(onS3)).toBe(1);
});

const LOG = `${"A line of the log.\n".repeat(50)}last\n`;
const edit = (project, file) => project.commit({ message: "Edit", files: [{ path: "log.txt", ...file }] });
const READS = {
  download: (project) => project.read("log.txt"),
  excerpt: (project) => project.excerpt("log.txt"),
  diff: (project) => project.diff({ from: 0, to: 1 }),
  append: (project) => edit(project, { append: "more\n" }),
  replacement: (project) => edit(project, { replace: { old: "last", new: "LAST" } }),
  fork: (project) => project.fork(`${project.name}-copy`),
};

test.each([
  ["a flipped bit", flip],
  ["a lost end", (file) => truncateSync(file, 100)],
  ["nothing left", rmSync],
])("every way to read a text with %s fails as damaged, and the operator is told", async (_, harm) => {
  for (const [name, read] of Object.entries(READS)) {
    const project = await server.project();
    await project.amendContract({ maxTextBytes: 200 });
    await project.write("log.txt", LOG);
    await eventually(async () => expect((await project.parsed("log.txt", { at: 1 })).status).toBe("ready"));
    const { id } = await project.state();
    harm(join(server.data, "objects", id, "lfs", sha256(LOG)));
    // The second time, the damage is known already.
    for (const time of ["first", "second"])
      expect.soft(await read(project).catch(({ code }) => code), `${time} ${name}`).toBe("damaged");
    await eventually(() => expect(server.log, name).toMatch(new RegExp(`"level":50.*${id}.*${sha256(LOG)}`)));
  }
});
