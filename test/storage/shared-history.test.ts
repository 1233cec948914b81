import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { filesHolding, QUICK_SWEEPS } from "../compaction/support.ts";
import { lacks } from "../support/needs.ts";
import { TestServer } from "../support/server.ts";
import { AWS_ENV, eventually, Minio } from "../support/services.ts";
import { bytesIn, KIB, MIB, noise, objectsIn, sha256, spliced } from "./versions.ts";

const server = await TestServer.start({ args: ["--sweep-seconds", "1"] });
afterAll(() => server.remove());

const dirOf = async (project, on = server) => join(on.data, "objects", (await project.state()).id);

/** Changes 1 to 3 of `a.bin`. Only version N holds the words `NAME N`. */
async function edited(name, on = server) {
  const [project, start] = [await on.project(), noise(name, MIB)];
  const versions = [1, 2, 3].map((seq) => spliced(start, seq * 200 * KIB, 0, `${name} ${seq}`));
  for (const bytes of versions) await project.write("a.bin", bytes, { overwrite: true });
  return { project, versions };
}

async function expectVersions(project, versions) {
  for (const [index, bytes] of versions.entries())
    expect(sha256((await project.read("a.bin", { at: index + 1 })).bytes)).toBe(sha256(bytes));
}

test.skipIf(lacks("git-lfs"))(
  "versions that stock git-lfs pushed whole shrink, and it pulls each of them",
  async () => {
    const project = await server.project({ "a.bin": noise("pushed", MIB) });
    const clone = await server.admin.clone(project);
    await clone.git("lfs", "install", "--local");
    const versions = [noise("pushed", MIB)];
    for (const at of [100, 500, 900]) {
      versions.push(spliced(versions.at(-1), at * KIB, 0, "An edit"));
      await clone.commit({ "a.bin": versions.at(-1) });
    }
    await clone.git("push", "--quiet");
    const dir = await dirOf(project);
    await eventually(async () => {
      expect(bytesIn(dir)).toBeLessThan(1.3 * MIB);
      expect((await project.state()).usage.storedBytes).toBe(bytesIn(dir));
    });
    await expectVersions(project, versions);
    const other = await server.admin.clone(project);
    await other.git("lfs", "install", "--local");
    for (const [back, bytes] of versions.toReversed().entries()) {
      await other.git("checkout", "--quiet", `main~${back}`);
      await other.git("lfs", "pull");
      expect(sha256(other.bytes("a.bin"))).toBe(sha256(bytes));
    }
  },
);

test("a purge leaves none of a file's own bytes, and all of an edited copy", async () => {
  const { project, versions } = await edited("purged");
  const copy = spliced(versions[2], 600 * KIB, "purged 3".length, "a copy");
  await project.write("copy.bin", copy);
  await project.upload("a.bin", spliced(versions[2], 0, 0, "never submitted"));
  const dir = await dirOf(project);
  await eventually(async () => expect(bytesIn(dir)).toBeLessThan(1.5 * MIB));
  await server.admin.ok(["purge", "a.bin", "--yes", "--project", project.name]);
  for (const words of ["purged 1", "purged 2", "purged 3"]) expect(filesHolding(server, words)).toEqual([]);
  expect(sha256((await project.read("copy.bin")).bytes)).toBe(sha256(copy));
  expect([bytesIn(dir), (await project.state()).usage.storedBytes]).toEqual([copy.length, copy.length]);
});

test("a fork shares within itself, has nothing of later versions, and outlives its source", async () => {
  const { project, versions } = await edited("forked");
  await project.fork("fork", { at: 2 });
  await server.admin.ok(["delete", project.name, "--now"]);
  const fork = server.admin.sdk.project("fork");
  await expectVersions(fork, versions.slice(0, 2));
  await eventually(() => expect(filesHolding(server, "forked 3")).toEqual([]));
  const stored = bytesIn(await dirOf(fork));
  expect([stored < 1.3 * MIB, (await fork.state()).usage.storedBytes]).toEqual([true, stored]);
});

test("freed history takes its own bytes with it", async () => {
  const sweeping = await TestServer.start({ args: QUICK_SWEEPS });
  onTestFinished(() => sweeping.remove());
  const { project, versions } = await edited("freed", sweeping);
  await project.amendContract({ compactKeep: 0, archiveDays: 0 });
  await project.compact();
  const dir = await dirOf(project, sweeping);
  await eventually(async () => {
    expect([objectsIn(dir, "lfs"), objectsIn(dir, "layouts").length]).toEqual([[], 1]);
    expect((await project.state()).usage.storedBytes).toBe(bytesIn(dir));
  });
  expect([filesHolding(sweeping, "freed 1"), bytesIn(dir) < 1.1 * MIB]).toEqual([[], true]);
  expect(sha256((await project.read("a.bin")).bytes)).toBe(sha256(versions[2]));
});

test("the limit counts what versions really add, and `storage` names the files that take most", async () => {
  const { project, versions } = await edited("limited");
  await project.amendContract({ maxLfsBytes: 2 * MIB });
  await project.write("same.bin", versions[2]);
  await project.write("a.bin", spliced(versions[2], 5, 0, "small"), { overwrite: true });
  await project.write("gone.bin", noise("gone", 400 * KIB));
  await project.commit({ message: "Delete", files: [{ path: "gone.bin", delete: true, overwrite: true }] });
  await expect(
    project.write("a.bin", noise("all new", 700 * KIB), { overwrite: true }),
  ).rejects.toMatchObject({
    violations: [{ rule: "maxLfsBytes" }],
    hint: expect.stringContaining("cairn storage"),
  });
  const { files, largeFileBytes } = await server.admin.ok(["storage", "--project", project.name]);
  expect(files.slice(0, 2)).toMatchObject([{ path: "a.bin" }, { path: "gone.bin", versions: 1 }]);
  const listed = files.reduce((total, { bytes }) => total + bytes, 0);
  expect(listed - largeFileBytes).toBeGreaterThan(0);
  expect(listed - largeFileBytes).toBeLessThan(4 * KIB);
});

test("verify names the versions that use a damaged byte, and a backup keeps the others", async () => {
  const harmed = await TestServer.start();
  onTestFinished(() => harmed.remove());
  const { project, versions } = await edited("harmed", harmed);
  const [first] = objectsIn(await dirOf(project, harmed), "lfs");
  writeFileSync(first, spliced(readFileSync(first), 200 * KIB, 1, "H"));
  const { faults } = await harmed.admin.json(["verify", "--data", harmed.data]);
  expect(faults).toMatchObject([{ detail: expect.stringContaining(sha256(versions[0])) }]);
  const backup = join(harmed.sandbox.dir, "backup");
  expect((await harmed.admin.json(["backup", backup, "--data", harmed.data])).exit).toBe(1);
  const restored = new TestServer(harmed.sandbox, join(harmed.sandbox.dir, "restored"));
  await harmed.admin.ok([
    "backup",
    "restore",
    backup,
    "--data",
    restored.data,
    "--keep-access",
    "--incomplete",
  ]);
  await restored.start();
  onTestFinished(() => restored.stop());
  const again = restored.admin.sdk.project(project.name);
  for (const at of [2, 3])
    expect(sha256((await again.read("a.bin", { at })).bytes)).toBe(sha256(versions[at - 1]));
});

test("mending one version repairs the others that share the damaged bytes", async () => {
  const { project, versions } = await edited("mended");
  const dir = await dirOf(project);
  const [first] = objectsIn(dir, "lfs");
  writeFileSync(first, spliced(readFileSync(first), 900 * KIB, 4, "harm"));
  await expect(project.read("a.bin")).rejects.toThrow();
  await project.upload("a.bin", versions[2]);
  await eventually(() => expectVersions(project, versions));
  await eventually(() => expect(objectsIn(dir, "lfs")).toEqual([first]));
});

test.skipIf(lacks("minio"))(
  "a backup from S3 still shares, and so does what is restored from it",
  async () => {
    const minio = await new Minio().start();
    const storage = ["--objects", await minio.newBucket()];
    const onS3 = await TestServer.start({ args: storage, env: AWS_ENV });
    const restored = new TestServer(onS3.sandbox, join(onS3.sandbox.dir, "restored"));
    onTestFinished(async () => {
      await restored.stop();
      await onS3.remove().finally(() => minio.remove());
    });
    const { project, versions } = await edited("backed up", onS3);
    const copy = spliced(versions[2], 0, 0, "a copy");
    await project.write("a.bin", copy, { overwrite: true });
    await project.write("copy.bin", copy);
    const backup = join(onS3.sandbox.dir, "backup");
    await onS3.admin.ok(["backup", backup, "--data", onS3.data, ...storage], { env: AWS_ENV });
    await onS3.admin.ok(["purge", "a.bin", "--yes", "--project", project.name]);
    await onS3.admin.ok(["verify", "--data", onS3.data, ...storage], { env: AWS_ENV });
    expect(sha256((await project.read("copy.bin")).bytes)).toBe(sha256(copy));
    expect((await project.state()).usage.storedBytes).toBe(copy.length);

    await onS3.admin.ok(["backup", "restore", backup, "--data", restored.data, "--keep-access"]);
    await restored.start();
    const again = restored.admin.sdk.project(project.name);
    await expectVersions(again, [...versions, copy]);
    expect(bytesIn(await dirOf(again, restored))).toBeLessThan(1.4 * MIB);
  },
);
