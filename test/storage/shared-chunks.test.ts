// The store, its writers and its removers in one process, so that each can be stopped at every one of its steps.
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { pino } from "pino";
import { afterAll, afterEach, expect, test, vi } from "vitest";
import { listChunks } from "../../src/model/chunks.ts";
import { appendedTo, lengthOf, newSpans, partsFrom } from "../../src/model/parts.ts";
import { cellOn, openBackEnds } from "../../src/server/back-ends.ts";
import { openDataFolder } from "../../src/server/data-folder.ts";
import { copyLargeFiles } from "../../src/service/compaction/copy.ts";
import { deduplicate, unseenFiles } from "../../src/service/compaction/deduplicate.ts";
import { eraseLargeFiles } from "../../src/service/compaction/garbage.ts";
import { LargeFileStore } from "../../src/service/content/large-file-store.ts";
import { secretInUpload } from "../../src/service/content/secrets-in-upload.ts";
import { sourcesOf } from "../../src/service/content/sharing/layout.ts";
import { putParts } from "../../src/service/content/sharing/put-parts.ts";
import { SimilarFiles } from "../../src/service/content/sharing/similar-files.ts";
import { writeLayout } from "../../src/service/content/sharing/write-layout.ts";
import { Project } from "../../src/service/project.ts";
import { firstHead } from "../../src/storage/ledger/ledger.ts";
import { bytesIn, KIB, noise, objectsIn, pointerOf, sha256, spliced } from "./versions.ts";

const root = mkdtempSync(join(tmpdir(), "cairn-chunks-"));
const data = await openDataFolder(root);
const backEnds = await openBackEnds({ cell: "main" }, data);
const { ledger, store } = backEnds;
const similar = new SimilarFiles(backEnds.cellDatabase, ledger);
let projectsMade = 0;
afterEach(() => vi.useRealTimers());
afterAll(() => backEnds.close().finally(() => rmSync(root, { recursive: true })));

/** The project as a new process sees it. `beforeStep` runs before each of its calls to the store or the ledger. */
function opened(id, beforeStep = async (_method) => {}) {
  const watched = (target) =>
    new Proxy(target, {
      get: (_, method) =>
        typeof target[method] !== "function" || method === "localFile"
          ? target[method]
          : (...args) => beforeStep(method).then(() => target[method](...args)),
    });
  const own = { store: watched(store), ledger: watched(ledger) };
  const largeFiles = new LargeFileStore(own.store, own.ledger);
  return new Project(id, cellOn({ ...backEnds, ...own, largeFiles }, data, pino({ enabled: false })));
}

async function deduplicateAll(project) {
  const listing = await project.cell.largeFiles.objectsOf(project.id).listAll();
  await deduplicate(project, similar, await unseenFiles(project, similar, listing));
}

async function newProject() {
  const id = `p${++projectsMade}`;
  await ledger.create(id, firstHead("files", {}));
  return opened(id);
}

async function name({ id }, bytes) {
  while (
    !(await ledger.advance(id, {
      from: await ledger.head(id),
      to: { seq: 1 },
      largeFiles: [pointerOf(bytes)],
    }))
  );
}

async function patch(project, base, bytes) {
  const parts = partsFrom(await listChunks([bytes]), [
    { from: pointerOf(base), list: await listChunks([base]) },
  ]);
  const added = newSpans(parts).map(({ start, length }) => bytes.subarray(start, start + length));
  await putParts(project, pointerOf(bytes), parts, () => added);
}

async function add(project, bytes, base) {
  if (base) await patch(project, base, bytes);
  else await project.cell.largeFiles.put(project.id, pointerOf(bytes), [bytes]);
  await name(project, bytes);
}

const erase = (project, ...versions) => eraseLargeFiles(project, versions.map(sha256), 1);
const dirOf = ({ id }) => join(data.objects, id);
const holds = (project, words) =>
  objectsIn(dirOf(project), "lfs", "packs").some((path) => readFileSync(path).includes(words));

async function expectReadable({ id }, versions, why) {
  const { largeFiles } = opened(id).cell;
  for (const bytes of versions)
    expect(sha256(await buffer(await largeFiles.read(id, pointerOf(bytes)))), why).toBe(sha256(bytes));
}

const FIRST = spliced(noise("first", 300 * KIB), 200 * KIB, 0, "only in the first");
const SECOND = spliced(spliced(FIRST, 200 * KIB, 17, ""), 50 * KIB, 0, "only in the second");
const THIRD = spliced(spliced(SECOND, 50 * KIB, 18, ""), 55 * KIB, 0, "the third");
const FOURTH = spliced(THIRD, 280 * KIB, 0, "the fourth");

test("whatever is added, deduplicated, erased and copied, exactly the remaining versions are kept", async () => {
  const step = fc.record({
    action: fc.constantFrom("patch", "patch", "whole", "deduplicate", "erase", "copy"),
    pick: fc.nat(),
    at: fc.nat(280 * KIB),
    removed: fc.nat(20 * KIB),
  });
  const property = fc.asyncProperty(fc.array(step, { minLength: 10, maxLength: 16 }), async (steps) => {
    let project = await newProject();
    let versions = [noise("start", 400 * KIB)];
    await add(project, versions[0]);
    for (const [index, { action, pick, at, removed }] of steps.entries()) {
      const picked = versions[pick % versions.length];
      if (action === "deduplicate") await deduplicateAll(project);
      else if (action === "erase" || action === "copy") {
        if (versions.length === 1) continue;
        versions = versions.filter((bytes) => bytes !== picked);
        if (action === "erase") await erase(project, picked);
        else {
          const [source, largeFiles] = [
            project,
            new Map(versions.map((bytes) => [sha256(bytes), pointerOf(bytes)])),
          ];
          project = await newProject();
          expect(await copyLargeFiles(source, project, { largeFiles })).toEqual([]);
          for (const bytes of versions) await name(project, bytes);
        }
        for (const [mark] of picked.toString("latin1").matchAll(/<edit \d+>/g))
          if (!versions.some((bytes) => bytes.includes(mark))) expect(holds(project, mark), mark).toBe(false);
      } else {
        versions.push(spliced(picked, at, removed, `<edit ${index}>`));
        await add(project, versions.at(-1), action === "patch" && picked);
      }
      await expectReadable(project, versions);
    }
  });
  await fc.assert(property, { seed: 19, numRuns: 8 });
}, 120_000);

const WORK = {
  "a patch": { run: (project) => patch(project, THIRD, FOURTH), kept: [FIRST, SECOND, THIRD] },
  deduplication: { run: (project) => deduplicateAll(project), kept: [FIRST, SECOND, THIRD] },
  "a purge": { run: (project) => erase(project, FIRST, SECOND), kept: [THIRD] },
};

/** The second version came whole, and the third as a patch of it. */
async function history() {
  const project = await newProject();
  for (const [bytes, base] of [[FIRST], [SECOND], [THIRD, SECOND]]) await add(project, bytes, base);
  return project;
}

test.each(Object.keys(WORK))(
  "%s that dies before any of its writes loses nothing, and can be done again",
  async (work) => {
    const { run, kept } = WORK[work];
    for (let fatal = 1; ; fatal++) {
      const project = await history();
      if (work === "a purge") await deduplicateAll(project);
      let writes = 0;
      const dying = opened(project.id, async (method) => {
        if (["put", "remove", "advance", "releaseLargeFiles"].includes(method)) writes++;
        if (writes >= fatal) throw new Error("killed");
      });
      await run(dying).catch((error) => expect(error.message).toBe("killed"));
      await expectReadable(project, kept, `write ${fatal}`);
      // The dead process's leases run out.
      vi.setSystemTime(Date.now() + 60_000);
      await run(opened(project.id));
      vi.useRealTimers();
      await expectReadable(project, work === "a patch" ? [...kept, FOURTH] : kept, `write ${fatal}`);
      if (work === "a purge") expect(holds(project, "only in the"), `write ${fatal}`).toBe(false);
      if (work === "deduplication") expect(objectsIn(dirOf(project), "lfs")).toHaveLength(1);
      if (writes < fatal) return expect(writes).toBeGreaterThan(1);
    }
  },
  120_000,
);

test.each([
  ["deduplication", "a patch"],
  ["a patch", "deduplication"],
  ["a purge", "a patch"],
  ["a patch", "a purge"],
])(
  "%s that comes between any two steps of %s leaves every file readable",
  async (intruder, slow) => {
    for (let at = 0, intrusion = true; intrusion; at += slow === "a patch" ? 1 : 3) {
      const project = await history();
      let steps = 0;
      intrusion = undefined;
      const paused = opened(project.id, async () => {
        if (steps++ !== at) return;
        intrusion = WORK[intruder].run(opened(project.id));
        // It may have to wait for the one that it interrupts.
        await Promise.race([intrusion, sleep(150)]);
      });
      await WORK[slow].run(paused);
      await intrusion;
      const kept = WORK[intruder].kept.filter((bytes) => WORK[slow].kept.includes(bytes));
      // A purge also takes the uploads that share its bytes and that no change names yet.
      const isPatched = await opened(project.id).cell.largeFiles.has(project.id, pointerOf(FOURTH));
      await expectReadable(project, isPatched ? [...kept, FOURTH] : kept, `step ${at}`);
    }
  },
  180_000,
);

test("of two files that two servers have laid out on each other, one stays whole", async () => {
  const project = await newProject();
  const versions = [FIRST, spliced(FIRST, FIRST.length, 0, "more")];
  for (const bytes of versions) await add(project, bytes);
  const [objects, [short, long]] = [project.cell.largeFiles.objectsOf(project.id), versions.map(pointerOf)];
  await writeLayout(objects, ledger, short, [{ source: long, start: 0, length: short.size }], []);
  await writeLayout(
    objects,
    ledger,
    long,
    [{ source: short, start: 0, length: short.size }, { length: 4 }],
    [Buffer.from("more")],
  );
  await deduplicateAll(project);
  expect(objectsIn(dirOf(project), "lfs")).toHaveLength(1);
  await expectReadable(project, versions);
});

test("a copy takes a whole file, and not the unchecked layout beside it", async () => {
  const [source, target] = [await newProject(), await newProject()];
  const versions = [FIRST, spliced(FIRST, 9, 4, "edit")];
  for (const bytes of versions) await add(source, bytes);
  const [first, edited] = versions.map(pointerOf);
  const wrong = [{ source: first, start: 0, length: first.size }];
  await writeLayout(source.cell.largeFiles.objectsOf(source.id), ledger, edited, wrong, []);
  await copyLargeFiles(source, target, {
    largeFiles: new Map([first, edited].map((file) => [file.oid, file])),
  });
  await expectReadable(target, versions);
});

test("a log that grows by many appends lies in few objects, and takes a few times what was added", async () => {
  const project = await newProject();
  let log = noise("log", 300 * KIB);
  await add(project, log);
  for (let line = 0; line < 300; line++) {
    const [base, added] = [pointerOf(log), Buffer.from(`Line ${line}\n`.padStart(100))];
    log = Buffer.concat([log, added]);
    await putParts(project, pointerOf(log), appendedTo(base, log.length), () => [added]);
  }
  const { layout } = await project.cell.largeFiles.requireStored(project.id, pointerOf(log));
  expect([lengthOf(layout.extents), sourcesOf(layout.extents).length < 32]).toEqual([log.length, true]);
  expect(bytesIn(dirOf(project)) - 300 * KIB).toBeLessThan(3 * 300 * 100);
  await expectReadable(project, [log]);
}, 120_000);

/** Stores the file that these spans of `base` make. */
async function addCopies(project, base, spans) {
  const bytes = Buffer.concat(spans.map(([start, length]) => base.subarray(start, start + length)));
  const from = pointerOf(base);
  const parts = spans.map(([start, length]) => ({ from, start, length }));
  await putParts(project, pointerOf(bytes), parts, () => []);
  return bytes;
}

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const secretIn = (project, bytes) => secretInUpload(project, pointerOf(bytes), bytes.subarray(0, 8000));
const TEXT = Buffer.from(times(100_000, (line) => `Line ${line}\n`).join(""));

test("copies of scattered bytes do not multiply the extents of a file", async () => {
  const project = await newProject();
  await add(project, TEXT);
  const scattered = await addCopies(project, TEXT, [...times(1000, (at) => [2 * at, 1]), [0, TEXT.length]]);
  const repeating = (count) =>
    addCopies(project, scattered, [...times(count, () => [0, 1000]), [1000, TEXT.length]]);
  await expect(repeating(100)).rejects.toMatchObject({ code: "invalid" });
  const whole = await repeating(5);
  expect(await project.cell.largeFiles.requireStored(project.id, pointerOf(whole))).toEqual({
    size: whole.length,
  });
});

test("the search for secrets reads seams that lie near each other at once", async () => {
  const project = await newProject();
  await add(project, TEXT);
  const edited = await addCopies(
    project,
    TEXT,
    times(500, (at) => [2001 * at, 2000]),
  );
  const read = vi.spyOn(project.cell.largeFiles, "read");
  expect([await secretIn(project, edited), read.mock.calls.length]).toEqual([undefined, 1]);
});

test("a seam that was clean is searched again when other bytes lie near it", async () => {
  const project = await newProject();
  const base = Buffer.concat([TEXT, Buffer.from(`cairn_ ${"a".repeat(64)}\n`), TEXT]);
  await add(project, base);
  const joinedTo = (digits) =>
    addCopies(project, base, [
      [0, TEXT.length + 6],
      [TEXT.length + 7, digits],
      [0, 1000],
    ]);
  expect(await secretIn(project, await joinedTo(63))).toBe(undefined);
  expect(await secretIn(project, await joinedTo(1000))).toBe("a Cairn token");
});
