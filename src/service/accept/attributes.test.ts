import { hash } from "node:crypto";
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { Sandbox } from "../../../test/support/sandbox.ts";
import { Tree } from "../../git/tree.ts";
import { ATTRIBUTES, joinAttributes } from "../../model/attributes.ts";
import { formatPointer } from "../../model/pointer.ts";
import { EMPTY_TREE, FILE } from "../../model/version.ts";
import { deriveAttributes } from "./attributes.ts";
import { Draft } from "./draft.ts";
import { LfsRuleReader } from "./lfs-rules.ts";
import { StagedBlobs } from "./staged-blobs.ts";

const sandbox = new Sandbox();
afterAll(() => sandbox.remove());

const POINTER = formatPointer({ oid: hash("sha256", ""), size: 1 });
const many = (pathOf, isLarge = () => true, count = 1000) =>
  Array.from({ length: count }, (_, index) => [pathOf(index), isLarge(index)]);

/** Lands each change, a list of `[path, isLarge or bytes]`, and has Git judge the rules. Gives their file. */
async function rulesAfter(...changes) {
  const draft = new Draft({ tree: EMPTY_TREE, objects: { tree: async () => new Tree() } }, 0);
  const [blobs, reader] = [new StagedBlobs(), new LfsRuleReader()];
  for (const change of changes) {
    await draft.load(change.map(([path]) => path));
    const differences = change.map(([path, content]) => {
      const bytes = content === true ? POINTER : content || Buffer.from("text");
      return { path, before: draft.file(path), after: { mode: FILE, oid: blobs.write(bytes) } };
    });
    await draft.apply(differences);
    const derived = await deriveAttributes(differences, draft, blobs, reader);
    await draft.apply(derived ? [derived] : []);
    await draft.keep();
  }
  const rules = draft.file(ATTRIBUTES) ? `${await blobs.read(draft.file(ATTRIBUTES).oid)}` : "";
  const files = new Map([...changes.flat(), [ATTRIBUTES, false], [`data/${ATTRIBUTES}`, false]]);
  const large = [...files].flatMap(([path, isLarge]) => (isLarge === true ? [path] : []));
  const cwd = sandbox.folder({ [ATTRIBUTES]: rules });
  await sandbox.git(cwd, "init");
  for (const ignoreCase of [false, true]) {
    const args = ["-c", `core.ignoreCase=${ignoreCase}`, "check-attr", "-z", "--stdin", "filter"];
    const { stdout } = await sandbox.run("git", args, { cwd, input: [...files.keys()].join("\0") });
    const verdicts = [...stdout.matchAll(/([^\0]+)\0filter\0([^\0]+)\0/g)];
    expect(verdicts.flatMap(([, path, filter]) => (filter === "lfs" ? [path] : []))).toEqual(large);
  }
  return rules;
}

const ownRules = (rules) => rules.match(/^"/gm).length;
const NOTES = many(
  (index) => `notes/${index}.md`,
  () => false,
);

test.for([
  ["one extension", many((index) => `data/${index % 50}/${index}.BIN`), 1],
  ["a folder each", many((index) => `${index}/x${index}.npy`), 1],
  ["no extension", many((index) => `data/${index % 300}/${index}`), 1],
  ["an extension each", many((index) => `data/part.${index}`), 1],
  [
    "a small twin each",
    many(
      (index) => `${index >> 1}/${index % 2 ? "all" : "sum"}.csv`,
      (index) => index % 2 === 1,
    ),
    1,
  ],
  [
    "a few small among them",
    many(
      (index) => `data/${index}.csv`,
      (index) => index >= 3,
    ),
    4,
  ],
  ["an odd folder", many((index) => `Q3 [final] "*?\\é/${index}.dat`), 1],
  ["no extension, at the root", many((index) => `f${index}`, undefined, 2000), 2],
])("large files with %s take few rules", async ([, files, count]) => {
  expect(ownRules(await rulesAfter([...files, ...NOTES]))).toBe(count);
});

test("so do files that come one by one, and small files under a person's LFS rule", async () => {
  expect(
    ownRules(await rulesAfter(...many((index) => `data/${index}.bin`, undefined, 300).map((file) => [file]))),
  ).toBe(1);
  const own = [ATTRIBUTES, Buffer.from("*.md filter=lfs\n")];
  expect(ownRules(await rulesAfter([own], NOTES))).toBe(1);
});

test("a block with a rule for each file is grouped at the next change", async () => {
  const files = many((index) => `data/${index}.bin`);
  const earlier = joinAttributes({ own: Buffer.alloc(0), exceptions: new Map(files) });
  expect(ownRules(await rulesAfter([...files, [ATTRIBUTES, earlier]], [["note.md", false]]))).toBe(1);
});

test("Git takes exactly the pointers for large files, whatever comes and changes", async () => {
  const folder = fc.constantFrom("", "data/", "data/raw/", "a [b]*/", "runs/1/", "runs/2/");
  const ending = fc.constantFrom(".bin", ".Csv", ".pdf", "", ".é", "/part.dat", ".tar.x");
  const batch = fc.tuple(folder, ending, fc.nat(300), fc.constantFrom(0, 1, 2, 30, 1000));
  const filesOf = ([folder, ending, count, everyNthSmall]) =>
    many(
      (index) => `${folder}${ending.startsWith("/") ? "d" : "f"}${index}${ending}`,
      (index) => index % everyNthSmall !== 0,
      count,
    );
  const change = fc
    .array(batch, { minLength: 1, maxLength: 4 })
    .map((batches) => [...new Map(batches.flatMap(filesOf))]);
  await fc.assert(
    fc.asyncProperty(
      fc.array(change, { minLength: 1, maxLength: 4 }),
      async (changes) => void (await rulesAfter(...changes)),
    ),
    { seed: 1, numRuns: 25 },
  );
});
