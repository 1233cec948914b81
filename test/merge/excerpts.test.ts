// A long text is merged in excerpts. Whatever that gives must be what the engine gives for the whole text.

import { expect, test } from "vitest";
import { editsOf } from "../../src/merge/diff/edits.ts";
import { hunksOf } from "../../src/merge/diff/hunks.ts";
import { editsOfLong, hunksOfLong } from "../../src/merge/diff/long-texts.ts";
import { markUpExcerpts, mergeExcerpts } from "../../src/merge/large/merge-large.ts";
import { mergeFile, withConflictMarkers } from "../../src/merge/merge-file.ts";
import { longCase, SHAPES } from "./long-cases.ts";

const SEEDS = Number(process.env.CAIRN_TEST_SEEDS ?? 12);
const seeds = Array.from({ length: SEEDS }, (_, at) => at + Number(process.env.CAIRN_TEST_FIRST_SEED ?? 1));

/** Among thousands of equal lines, a clash takes in fewer of them, so only its being a conflict is compared. */
function digest({ merged, ...refusal }, shape) {
  if (merged) return Buffer.concat([merged].flat()).toString("latin1");
  // A clash of the order lists the lines in dispute, of which some may be cut.
  const clashes = refusal.clashes.map((clash) => (clash.where === "the order" ? clash.where : clash));
  return shape === "a log of one line" ? "a conflict" : JSON.stringify({ ...refusal, clashes });
}

test.for(Object.keys(SHAPES))(
  "excerpts of %s merge as the whole does",
  { timeout: 600_000 },
  async (shape) => {
    const counts = { merged: 0, conflicts: 0, undecided: 0, marked: 0 };
    const different = [];
    for (const seed of seeds) {
      const { path, sides, options } = longCase(shape, seed);
      // A winner takes the whole clash, so here it would take other lines. It gets excerpts only where it must.
      if (shape === "a log of one line") delete options.winner;
      const result = await mergeExcerpts(path, sides, options);
      counts[result ? (result.merged ? "merged" : "conflicts") : "undecided"]++;
      const whole = result && (await mergeFile(path, sides, options));
      if (result && digest(result, shape) !== digest(whole, shape))
        different.push({ seed, excerpts: result.reason ?? "merged", whole: whole.reason ?? "merged" });
      const marked = result?.reason && (await markUpExcerpts(path, sides));
      if (marked && !marked.equals(await withConflictMarkers(path, sides)))
        different.push({ seed, markers: true });
      if (marked) counts.marked++;
    }
    if (process.env.CAIRN_TEST_SEEDS) console.log(shape, counts);
    expect(different).toEqual([]);
    expect(counts.merged).toBeGreaterThan(0);
    expect(counts.undecided).toBeLessThan(SEEDS * (shape === "a log of one line" ? 0.8 : 0.1));
  },
);

const numbered = (name, count) => Array.from({ length: count }, (_, at) => `${name} ${at}\n`).join("");
const framed = (middle) => numbered("set up", 40) + middle + numbered("clean up", 40);

test.for([
  ["begin and end alike", framed(numbered("one", 200)), framed(numbered("other", 200))],
  ["begin alike, and one goes on", `${framed(numbered("one", 200))}more\n`, framed(numbered("other", 200))],
  [
    "are alike only in the middle",
    ...["a", "b"].map((x) => numbered(x, 50) + framed("") + numbered(x + x, 50)),
  ],
])("two long additions to a log that %s merge as in the whole", async ([, one, other]) => {
  const base = numbered("line", 300);
  const versions = [base.replace("line 20\n", "edited\n") + one, base + other].map((text) =>
    Buffer.from(text),
  );
  for (const [theirs, mine] of [versions, versions.toReversed()]) {
    for (const options of [{}, { undo: true }, { agree: true }]) {
      const merge = async (how) =>
        digest(await how("a.log", { base: Buffer.from(base), theirs, mine }, options));
      expect(await merge(mergeExcerpts), JSON.stringify(options)).toBe(await merge(mergeFile));
    }
  }
});

test("plain lines that are appended to prose merge in excerpts, and so does their undo", async () => {
  const [start, first, second] = [numbered("It was day", 300), "One came by\n", "Another left\n"];
  for (const [texts, options, merged] of [
    [[start, start + first, start + second], {}, start + first + second],
    [[start + first, start + first + second, start], { undo: true }, start + second],
  ]) {
    const [base, theirs, mine] = texts.map((text) => Buffer.from(text));
    expect(digest(await mergeExcerpts("a.md", { base, theirs, mine }, options))).toBe(merged);
  }
});

test.for(["a log", "a table with ids", "records"])("a diff of %s is that of the whole", async (shape) => {
  for (const seed of seeds.slice(0, 6)) {
    const { path, sides } = longCase(shape, seed, { isPlain: true });
    const [before, after] = [sides.base.toString(), sides.theirs.toString()];
    const lines = before.split(/(?<=\n)/);
    const { hunks } = hunksOfLong(sides.base, sides.theirs, Infinity);
    for (const { oldStart, oldLines, lines: shown } of hunks.toReversed()) {
      const side = (other) => shown.filter((line) => line[0] !== other).map((line) => `${line.slice(1)}\n`);
      expect(lines.splice(oldStart - 1, oldLines, ...side("-"))).toEqual(side("+"));
    }
    expect(lines.join("") === after).toBe(true);
    const last = ({ newStart, newLines }) => newStart + newLines;
    expect(last(hunks.at(-1))).toBe(last(hunksOf(before, after, Infinity).hunks.at(-1)));
    expect(await editsOfLong(path, sides.base, sides.theirs, Infinity)).toEqual(
      await editsOf(path, before, after),
    );
  }
});
