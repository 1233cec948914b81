import { hash } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { LargeFiles } from "../../src/client/sdk/large-files.ts";
import { formatPointer } from "../../src/model/pointer.ts";
import { refusal } from "../support/refusal.ts";
import { lines, POINTER, paths, useServer } from "./support.ts";

const { server, desk } = useServer();
const TEXT = lines("large", 1000);
const [THEIRS, MINE] = [`theirs\n${TEXT}`, `${TEXT}mine\n`];

const storedFile = async (project, text) =>
  join(server.data, "objects", (await project.state()).id, "lfs", hash("sha256", text));
const damage = async (project, text) =>
  writeFileSync(await storedFile(project, text), text.toUpperCase(), { flag: "r+" });
const lose = async (project, text) => rmSync(await storedFile(project, text));

/** The writer has the real files. The server's copy of the next version of `n` is damaged. */
async function damagedAhead(harm = damage) {
  const project = await server.project();
  await project.amendContract({ maxTextBytes: 4096 });
  const b = await desk(project, "b");
  await b.save({ n: TEXT, sound: `0${TEXT}` });
  const a = await desk(project, "a");
  await a.download("");
  await b.save({ n: THEIRS, sound: `1${TEXT}`, small: "1" });
  await harm(project, THEIRS);
  return { project, a };
}

test("a submit that must merge with a damaged file is a conflict, and the checkout goes on working", async () => {
  const { project, a } = await damagedAhead();
  const { code, conflicts } = await refusal(a.save({ n: MINE }));
  expect([code, paths(conflicts ?? []), a.read("n")]).toEqual(["conflict", ["n"], MINE]);
  expect(a.read(conflicts[0].theirs)).toMatch(POINTER);
  await a.resolve("mine", "n");
  await a.submit();
  expect(Buffer.from((await project.read("n")).bytes).toString()).toBe(MINE);
});

test("a submit that is refused as damaged is not sent again", async () => {
  const { project, a } = await damagedAhead();
  a.write({ copy: MINE });
  const upload = { oid: hash("sha256", MINE), size: MINE.length, file: a.path("copy") };
  await new LargeFiles(project).upload([upload]);
  await damage(project, MINE);
  a.write({ copy: formatPointer(upload) });
  expect((await refusal(a.submit())).code).toBe("damaged");
  expect((await a.save({ copy: null, other: "1" })).paths).toEqual(["other"]);
});

test.each([
  ["damaged", damage],
  ["missing", lose],
])("a sync leaves only the %s file behind, until it is mended", async (_, harm) => {
  const { project, a } = await damagedAhead(harm);
  expect(await a.sync()).toMatchObject({ incoming: ["small", "sound"], behind: ["n"] });
  expect([a.read("n"), a.read("sound"), await a.changed()]).toEqual([TEXT, `1${TEXT}`, []]);
  await project.upload("again", Buffer.from(THEIRS));
  expect([(await a.sync()).behind, a.read("n")]).toEqual([[], THEIRS]);
});

test.each([
  ["damaged", damage],
  ["missing", lose],
])("a download brings the sound files, and names each path of a %s one", async (_, harm) => {
  const { project } = await damagedAhead(harm);
  const c = await desk(project, "c");
  c.write({ twin: c.read("n") });
  expect(await refusal(c.download(""))).toMatchObject({
    code: "damaged",
    message: `The server's copy of "n", "twin" is damaged or missing. The other files were downloaded.`,
  });
  expect([c.read("n"), c.read("sound")]).toEqual([expect.stringMatching(POINTER), `1${TEXT}`]);
  await project.upload("again", Buffer.from(THEIRS));
  await c.download("");
  expect([c.read("n"), c.read("twin")]).toEqual([THEIRS, THEIRS]);
});

test("a checkout with --download names the file that stays a pointer, also the second time", async () => {
  const { project } = await damagedAhead();
  const args = ["checkout", project.name, server.sandbox.folder(), "--download"];
  expect((await server.admin.run(args)).stdout).toMatch(/damaged on the server.*\n {2}n\n$/);
  expect((await server.admin.ok(args)).behind).toEqual(["n"]);
});

test("a submit of the sound bytes in place of a pointer points to mend", async () => {
  const { project } = await damagedAhead();
  const c = await desk(project, "c");
  const submitted = await c.save({ n: THEIRS });
  expect(submitted).toMatchObject({
    paths: [],
    skipped: [{ path: "n", reason: expect.stringContaining("cairn mend") }],
  });
});
