import fc from "fast-check";
import { expect, test } from "vitest";
import { formatPointer } from "../../model/pointer.ts";
import { blobId, EXECUTABLE, FILE, SYMLINK } from "../../model/version.ts";
import { rebase } from "./rebase.ts";

/** Rebases between trees of path to text, where `x:` marks an executable and `l:` a link. */
async function run(baseTree, headTree, myTree) {
  const store = new Map();
  const calls = { read: 0, addedAndRemovedSince: 0 };
  const write = (bytes) => {
    store.set(blobId(bytes), bytes);
    return blobId(bytes);
  };
  const modes = { "x:": EXECUTABLE, "l:": SYMLINK };
  const toVersion = (text) => ({
    oid: write(Buffer.from(text.replace(/^[xl]:/, ""))),
    mode: modes[text.slice(0, 2)] ?? FILE,
  });
  const toText = ({ oid, mode }) =>
    (Object.keys(modes).find((m) => modes[m] === mode) ?? "") + store.get(oid);
  const [base, head, mine] = [baseTree, headTree, myTree].map(
    (tree) => new Map(Object.entries(tree).map(([path, text]) => [path, toVersion(text)])),
  );
  const edited = Object.keys({ ...baseTree, ...myTree }).filter((path) => baseTree[path] !== myTree[path]);
  const onlyIn = (one, other) => new Map([...one].filter(([path]) => !other.has(path)));
  const changed = { added: onlyIn(head, base), removed: onlyIn(base, head) };
  const counted = (name, result) => {
    calls[name]++;
    return Promise.resolve(result);
  };
  const { files, merged, conflicts } = await rebase(
    edited.map((path) => ({ path, base: base.get(path), mine: mine.get(path) })),
    {
      get: async (path) => head.get(path),
      addedAndRemovedSince: () => counted("addedAndRemovedSince", changed),
    },
    { read: (oid) => counted("read", store.get(oid)), write },
  );
  const tree = { ...headTree };
  for (const [path, version] of files) {
    if (version) tree[path] = toText(version);
    else delete tree[path];
  }
  return { tree, merged, refused: conflicts.map(({ path }) => path).sort(), edited, files, calls };
}

const TEXT = "one\ntwo\nthree\nfour\n";
const FIRST = TEXT.replace("one", "1");
const LAST = TEXT.replace("four", "4");
const BOTH = FIRST.replace("four", "4");
const [BIG, BIGGER] = ["a", "b"].map((digit) => formatPointer({ oid: digit.repeat(64), size: 9 }).toString());

test.each([
  ["other paths", { a: "1" }, { a: "2" }, { a: "1", b: "3" }, { a: "2", b: "3" }, []],
  ["other lines", { a: TEXT }, { a: FIRST }, { a: LAST }, { a: BOTH }, ["a"]],
  ["the same addition", {}, { a: "1" }, { a: "1" }, { a: "1" }, []],
  ["the same deletion", { a: "1" }, {}, {}, {}, []],
  ["a mode and an edit", { a: "1" }, { a: "x:1" }, { a: "2" }, { a: "x:2" }, ["a"]],
  ["their rename", { a: TEXT }, { b: TEXT }, { a: LAST }, { b: LAST }, ["b"]],
  ["my rename", { a: TEXT }, { a: FIRST }, { b: TEXT }, { b: FIRST }, ["b"]],
  ["their rename with an edit", { a: TEXT }, { b: FIRST }, { a: LAST }, { b: BOTH }, ["b"]],
  ["my rename with an edit", { a: TEXT }, { a: FIRST }, { b: LAST }, { b: BOTH }, ["b"]],
  ["the same rename", { a: TEXT }, { b: TEXT }, { b: TEXT }, { b: TEXT }, []],
  ["the same rename with edits", { a: TEXT }, { b: FIRST }, { b: LAST }, { b: BOTH }, ["b"]],
  [
    "the same rename of twins",
    { a: "1", b: "1" },
    { c: "1", d: "1" },
    { c: "1", d: "1" },
    { c: "1", d: "1" },
    [],
  ],
  ["a renamed large file", { a: BIG }, { b: BIG }, { a: BIGGER }, { b: BIGGER }, ["b"]],
  ["a tie and a name", { a: "1" }, { b: "1", "d/a": "1" }, { a: "2" }, { b: "1", "d/a": "2" }, ["d/a"]],
  ["a near tie", { a: TEXT }, { b: FIRST, "d/a": FIRST }, { a: LAST }, { b: FIRST, "d/a": BOTH }, ["d/a"]],
])("lands: %s", async (_name, base, head, mine, tree, merged) => {
  expect(await run(base, head, mine)).toMatchObject({ tree, merged, refused: [] });
});

test.each([
  ["a counter", { a: "5" }, { a: "6" }, { a: "6" }, ["a"]],
  ["different additions", {}, { a: "1" }, { a: "2" }, ["a"]],
  ["my edit, their delete", { a: TEXT }, { b: "other" }, { a: LAST }, ["a"]],
  ["my delete, their edit", { a: TEXT }, { a: FIRST }, {}, ["a"]],
  ["links", { a: `l:${TEXT}` }, { a: `l:${FIRST}` }, { a: `l:${LAST}` }, ["a"]],
  ["a link for a file", { a: "1" }, { a: "l:1" }, { a: "2" }, ["a"]],
  ["empty files", { a: "" }, { b: "" }, { a: "1" }, ["a"]],
  ["files that share only brackets", { a: "{\na\n}\n" }, { b: "{\nb\n}\n" }, { a: "x\n{\na\n}\n" }, ["a"]],
  ["pointers that look alike", { a: BIG }, { b: BIGGER }, { a: `x:${BIG}` }, ["a"]],
  ["their tie", { a: "1" }, { b: "1", c: "1" }, { a: "2" }, ["a"]],
  ["my tie", { a: "1" }, { a: "2" }, { b: "1", c: "1" }, ["a", "b", "c"]],
  ["different renames", { a: TEXT }, { b: TEXT }, { c: TEXT }, ["a", "c"]],
  ["my rename, their delete", { a: TEXT }, {}, { b: TEXT }, ["a", "b"]],
  ["a rename with clashing edits", { a: TEXT }, { a: FIRST }, { b: FIRST }, ["a", "b"]],
  ["their rename onto my file", { a: TEXT }, { b: TEXT }, { a: LAST, b: "new" }, ["a", "b"]],
  ["my rename onto their file", { a: TEXT }, { a: FIRST, b: "new" }, { b: TEXT }, ["a", "b"]],
])("conflict: %s", async (_name, base, head, mine, refused) => {
  const result = await run(base, head, mine);
  expect([result.refused, result.files.size, result.merged]).toEqual([refused, 0, []]);
});

test("their edit does not follow the rename of a similar file", async () => {
  const { tree, refused } = await run({ a: TEXT, b: FIRST }, { a: TEXT, b: BOTH }, { c: TEXT });
  expect([tree, refused]).toEqual([{ b: BOTH, c: TEXT }, ["b"]]);
});

test("an edit that changes nothing takes the head's version", async () => {
  const [old, head] = ["1", "2"].map((oid) => ({ oid, mode: FILE }));
  const { files } = await rebase([{ path: "a", base: old, mine: old }], { get: async () => head }, {});
  expect([...files]).toEqual([["a", head]]);
});

test("untouched paths and plain deletions cost no reading", async () => {
  const many = Object.fromEntries(Array.from({ length: 20_000 }, (_, n) => [`f${n}`, `${n}`]));
  expect((await run({ a: "a" }, { a: "a", b: "b" }, many)).calls).toEqual({
    read: 0,
    addedAndRemovedSince: 0,
  });
  expect((await run({ a: "a" }, { b: "a" }, {})).calls).toEqual({ read: 0, addedAndRemovedSince: 0 });
});

test("every edit is placed or refused, and nobody's line vanishes", () => {
  const actions = fc.record({ edit: fc.boolean(), to: fc.constantFrom("stay", "stay", "gone", "p", "q") });
  const plan = fc.array(fc.tuple(fc.constantFrom(TEXT, FIRST, "other\n"), actions, actions), {
    maxLength: 4,
  });
  const property = fc.asyncProperty(plan, async (files) => {
    const base = Object.fromEntries(files.map(([text], n) => [`f${n}`, text]));
    const [head, mine] = [1, 2].map((side) => {
      const entries = files.map(({ 0: text, [side]: { edit, to } }, n) => [
        to === "stay" ? `f${n}` : to,
        edit ? [`theirs${n}\n${text}`, `${text}mine${n}\n`][side - 1] : text,
      ]);
      return Object.fromEntries(entries.filter(([path]) => path !== "gone"));
    });
    const result = await run(base, head, mine);
    for (const path of result.edited) expect(result.files.has(path)).toBe(!result.refused.includes(path));
    const landed = Object.keys(mine).filter((path) => !result.refused.includes(path));
    const marks = (texts) => (texts.join("").match(/(theirs|mine)\d/g) ?? []).sort();
    expect(marks(Object.values(result.tree))).toEqual(
      marks([...Object.values(head), ...landed.map((path) => mine[path])]),
    );
  });
  return fc.assert(property, { seed: 7, numRuns: 2000 });
});
