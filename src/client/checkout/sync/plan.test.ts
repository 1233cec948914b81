import fc from "fast-check";
import { expect, test } from "vitest";
import { blobId, FILE } from "../../../model/version.ts";
import { planSync } from "./plan.ts";

const PATHS = ["a.md", "b.md", "c.txt", "d/a.md", "e"];
const path = fc.constantFrom(...PATHS);
const edits = fc.array(
  fc.record({
    kind: fc.constantFrom("insert", "insert", "replace", "delete", "move", "copy"),
    path,
    to: path,
    at: fc.nat(6),
  }),
  { maxLength: 5 },
);
/** Base files share some of their lines, so that a rename can be mistaken. */
const baseTree = fc
  .dictionary(path, fc.nat(2), { noNullPrototype: true })
  .map((tree) =>
    Object.fromEntries(
      Object.entries(tree).map(([name, family]) => [
        name,
        `${[1, 2, 3, 4, 5].map((n) => `line ${family}.${n}\n`).join("")}${name}\n`,
      ]),
    ),
  );

/** Every line that an edit writes starts with `side`, and is written once. */
function apply(base, changes, side) {
  const tree = { ...base };
  for (const [index, { kind, path, to, at }] of changes.entries()) {
    if (kind === "insert" || kind === "replace") {
      const lines = tree[path]?.split(/(?<=\n)/) ?? [];
      tree[path] = lines.toSpliced(at, Number(kind === "replace"), `${side} ${index}\n`).join("");
    } else if (path in tree && path !== to) {
      if (kind !== "delete") tree[to] = tree[path];
      if (kind !== "copy") delete tree[path];
    }
  }
  return tree;
}

/** The plan, and the working tree once it is carried out. */
async function sync(base, local, remote) {
  const store = new Map();
  const write = (bytes) => store.set(blobId(bytes), bytes) && blobId(bytes);
  const version = (text) => (text === undefined ? undefined : { mode: FILE, oid: write(Buffer.from(text)) });
  const all = PATHS.map((path) => ({
    path,
    base: version(base[path]),
    mine: version(local[path]),
    theirs: version(remote[path]),
  }));
  const behind = all.filter(({ path }) => base[path] !== remote[path]);
  const plan = await planSync({
    behind,
    incoming: behind.map(({ path, base, theirs }) => ({ path, before: base, after: theirs })),
    elsewhere: async () => all.filter((entry) => !behind.includes(entry) && !entry.base !== !entry.mine),
    blobs: { read: async (oid) => store.get(oid), write },
  });
  const tree = { ...local };
  for (const [path, written] of plan.writes) {
    if (written) tree[path] = store.get(written.oid).toString();
    else delete tree[path];
  }
  return { ...plan, tree };
}

const linesBy = (side, tree) =>
  Object.values(tree)
    .join("")
    .match(new RegExp(`^${side} .*`, "gm")) ?? [];
const holds = (check) => {
  const property = fc.asyncProperty(baseTree, edits, edits, (base, mine, theirs) =>
    check(base, apply(base, mine, "mine"), apply(base, theirs, "theirs")),
  );
  return fc.assert(property, { seed: 1, numRuns: 3000 });
};

test("no local edit vanishes, and a path in conflict is left alone", () =>
  holds(async (base, local, remote) => {
    const { tree, conflicts, held } = await sync(base, local, remote);
    expect(linesBy("mine", tree)).toEqual(expect.arrayContaining(linesBy("mine", local)));
    expect([...held].sort()).toEqual(conflicts.map(({ path }) => path).sort());
    for (const path of held) expect(tree[path]).toBe(local[path]);
  }));

test("every remote edit arrives, or is named in a conflict", () =>
  holds(async (base, local, remote) => {
    const { tree, held } = await sync(base, local, remote);
    const due = Object.fromEntries(Object.entries(remote).filter(([path]) => !held.has(path)));
    expect(linesBy("theirs", tree)).toEqual(expect.arrayContaining(linesBy("theirs", due)));
  }));

test("when only one side has changed, the result is that side", () =>
  holds(async (base, local, remote) => {
    expect(await sync(base, base, remote)).toMatchObject({ conflicts: [], merged: [] });
    expect([(await sync(base, base, remote)).tree, (await sync(base, local, base)).tree]).toEqual([
      remote,
      local,
    ]);
  }));
