import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { Budget } from "./budget.ts";
import { diffLines } from "./diff-lines.ts";
import { mergeFile, withConflictMarkers } from "./merge-file.ts";
import { mapSides } from "./sides.ts";

const holds = (...parts) => fc.assert(fc.asyncProperty(...parts), { seed: 7, numRuns: 500 });
const textOf = (lines, ending = "\n") => lines.map((line) => line + ending).join("");
const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const bytesOf = (sides) => mapSides(sides, (text) => Buffer.from(text));
const repetitive = fc.array(fc.constantFrom("0", "1", "2", ""), { maxLength: 12 });
const action = fc.constantFrom("keep", "keep", "keep", "edit", "delete", "insert");

async function merge(path, base, theirs, mine) {
  return (await mergeFile(path, bytesOf({ base, theirs, mine }))).merged?.toString();
}

function act(line, what, mark) {
  return { keep: [line], edit: [mark], delete: [], insert: [line, mark] }[what];
}

test("a diff turns the old lines into the new", () =>
  holds(repetitive, repetitive, async (before, after) => {
    const lines = [...before];
    for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(before, after).reverse()) {
      lines.splice(oldStart, oldEnd - oldStart, ...after.slice(newStart, newEnd));
    }
    expect(lines).toEqual(after);
  }));

test("edits and deletions of different lines always merge", () =>
  holds(fc.array(fc.tuple(fc.constantFrom("keep", "edit", "delete"), fc.boolean())), async (plan) => {
    const version = (applies) =>
      textOf(plan.flatMap(([what, byMe], n) => act(`old${n}`, applies(byMe) ? what : "keep", `new${n}`)));
    const [base, theirs, mine, both] = [() => false, (me) => !me, (me) => me, () => true].map(version);
    expect(await merge("f", base, theirs, mine)).toBe(both);
  }));

test("no edit vanishes or doubles, however lines repeat", () =>
  holds(
    fc.array(fc.tuple(fc.constantFrom("a", "b", "c", "d"), action, action), { maxLength: 10 }),
    fc.constantFrom("f", "f.log"),
    async (plan, path) => {
      const base = plan.map(([line]) => line);
      const [theirs, mine] = [1, 2].map((side) => plan.flatMap((p, n) => act(p[0], p[side], `${side}.${n}`)));
      const sides = mapSides({ base, theirs, mine }, (lines) => textOf(lines));
      const marked = String(await withConflictMarkers(path, bytesOf(sides)));
      for (const line of [...theirs, ...mine]) if (!base.includes(line)) expect(marked).toContain(line);
      const merged = await merge(path, sides.base, sides.theirs, sides.mine);
      expect(marked.includes("<<<<<<< mine")).toBe(merged === undefined);
      if (merged === undefined) return;
      const lines = merged.split("\n").slice(0, -1);
      expect([...lines, ...base].sort()).toEqual([...theirs, ...mine].sort());
    },
  ));

const STAGES = ["open", "doing", "review", "done", "paid"];
test.each([
  ["counters", 1, (count) => count],
  ["stages", 7, (count) => STAGES[count % STAGES.length]],
])("%s edited in place conflict, or land on their own lines", (_name, minLength, spell) => {
  const lines = fc.array(fc.nat(3), { minLength, maxLength: 9 });
  const upstream = fc.array(fc.nat(99), { minLength: 1, maxLength: 8 });
  const property = fc.asyncProperty(lines, upstream, fc.nat(99), async (counts, picks, pick) => {
    const [theirs, mine] = [picks.map((at) => at % counts.length), pick % counts.length];
    const counted = (...at) =>
      textOf(counts.map((count, n) => spell(count + at.filter((line) => line === n).length)));
    const merged = await merge("f.txt", counted(), counted(...theirs), counted(mine));
    const isShared = counted(...theirs.filter((line) => line === mine)) !== counted();
    if (merged !== undefined) expect(merged).toBe(isShared ? "a conflict" : counted(...theirs, mine));
  });
  return fc.assert(property, { seed: 7, numRuns: 10_000 });
});

test("appends are all kept in order, whatever they repeat", () =>
  holds(repetitive, repetitive, repetitive, fc.constantFrom("\n", "\r\n", "\r"), async (a, x, m, ending) => {
    const [base, theirs, mine] = [a, x, m].map((lines) => textOf(lines, ending));
    expect(await merge("f.log", base, base + theirs, base + mine)).toBe(base + theirs + mine);
  }));

test("JSON with different keys changed merges to both changes", () => {
  const value = fc.option(fc.jsonValue({ maxDepth: 2 }), { nil: undefined });
  const plan = fc.dictionary(fc.string(), fc.tuple(value, value, fc.boolean()), { maxKeys: 6 });
  return holds(plan, fc.constantFrom(0, 2), async (keys, indent) => {
    const version = (applies) => {
      const entries = Object.entries(keys).map(([key, [old, next, me]]) => [key, applies(me) ? next : old]);
      return JSON.stringify(Object.fromEntries(entries), null, indent);
    };
    const [base, theirs, mine, both] = [() => false, (me) => !me, (me) => me, () => true].map(version);
    expect(JSON.parse(await merge("f.json", base, theirs, mine))).toEqual(JSON.parse(both));
  });
});

test("any three JSON values give valid JSON or a conflict", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.nat(1),
      fc.dictionary(fc.constantFrom("a", "b", "c"), tie("value")),
      fc.array(tie("value"), { maxLength: 2 }),
    ),
  }));
  return holds(fc.tuple(value, value, value), fc.constantFrom(0, 1), async (values, indent) => {
    const merged = await merge("f.json", ...values.map((v) => JSON.stringify(v, null, indent)));
    if (merged) expect(JSON.stringify(JSON.parse(merged))).toBe(merged.replace(/\s/g, ""));
  });
});

describe("sixteen writers from one base all land", () => {
  const own = (done, make) => times(16, (n) => make(n, Number(done.includes(n))));
  const counts = (done) => Object.fromEntries(own(done, (n, count) => [`k${n}`, count]));
  const files = {
    "rows.csv": (done) => textOf(["id,n", ...own(done, (n, count) => `${n},${count}`)]),
    "flags.txt": (done) => textOf(own(done, (_, count) => count)),
    "keys.json": (done) => JSON.stringify(counts(done)),
    "new.json": (done) => JSON.stringify(Object.fromEntries(["", ...done].map((n) => [`k${n}`, 1])), null, 2),
    "all.log": (done) => textOf(done.map((n) => n % 3)),
  };
  const order = fc.shuffledSubarray(times(16, Number), { minLength: 16 });
  test.each(Object.entries(files))("%s", async (path, write) => {
    for (const writers of fc.sample(order, { seed: 7, numRuns: 30 })) {
      let head = write([]);
      for (const n of writers)
        head = head === undefined ? head : await merge(path, write([]), head, write([n]));
      expect(head).toBe(write(writers));
    }
  });
});

describe("bounds", () => {
  const rows = times(50_000, (n) => `${n},row`);

  test("thousands of scattered rows merge in few steps", async () => {
    const edited = (...picks) => textOf(rows.map((row, n) => (picks.includes(n % 10) ? `${row}!` : row)));
    const sides = bytesOf({ base: edited(), theirs: edited(1), mine: edited(2) });
    const { merged } = await mergeFile("f.csv", sides, { budget: new Budget(10_000_000) });
    expect(merged.toString() === edited(1, 2)).toBe(true);
  });

  const nested = (leaf) => '{"a":'.repeat(50_000) + leaf + "}".repeat(50_000);
  const blank = "\n".repeat(5_000_000);
  test.each([
    ["reversed lines", "f", textOf(rows), textOf(rows.toReversed()), textOf(rows.slice(1))],
    ["millions of lines", "f", blank, `a${blank}`, `${blank}b`],
    ["a very long list", "f.json", ...["1", "2", "3"].map((end) => `[${"0,".repeat(400_000)}${end}]`)],
    ["a very wide table", "f.csv", ...["1", "2", "3"].map((end) => `${"a,".repeat(30_000)}b\n${end}\n`)],
    ["a long run of spaces", "f.md", ...["1", "2", "3"].map((end) => `A${" ".repeat(1_000_000)}b ${end}.\n`)],
    ["deep JSON", "f.json", nested("{}"), nested('{"b":1}'), nested('{"c":1}')],
  ])("%s get a conflict", async (_name, path, base, theirs, mine) => {
    const sides = bytesOf({ base, theirs, mine });
    expect((await mergeFile(path, sides)).clashes).not.toHaveLength(0);
    expect((await withConflictMarkers(path, sides)).includes("<<<<<<< mine")).toBe(true);
  });
});
