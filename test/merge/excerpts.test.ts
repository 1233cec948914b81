// A long text is merged in excerpts. Whatever that gives must be what the engine gives for the whole text.

import { expect, test } from "vitest";
import { editsOf } from "../../src/merge/diff/edits.ts";
import { hunksOf } from "../../src/merge/diff/hunks.ts";
import { editsOfLong, hunksOfLong } from "../../src/merge/diff/long-texts.ts";
import { mergeExcerpts } from "../../src/merge/large/merge-large.ts";
import { mergeFile } from "../../src/merge/merge-file.ts";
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
    const counts = { merged: 0, conflicts: 0, undecided: 0 };
    const different = [];
    for (const seed of seeds) {
      const { path, sides, options } = longCase(shape, seed);
      if (shape === "a log of one line") delete options.winner;
      const result = await mergeExcerpts(path, sides, options);
      counts[result ? (result.merged ? "merged" : "conflicts") : "undecided"]++;
      const whole = result && (await mergeFile(path, sides, options));
      if (result && digest(result, shape) !== digest(whole, shape))
        different.push({ seed, excerpts: result.reason ?? "merged", whole: whole.reason ?? "merged" });
    }
    if (process.env.CAIRN_TEST_SEEDS) console.log(shape, counts);
    expect(different).toEqual([]);
    expect(counts.undecided).toBeLessThan(SEEDS * (shape === "a log of one line" ? 0.8 : 0.1));
  },
);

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
