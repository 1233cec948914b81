import { expect, test } from "vitest";
import { mergeFile, withConflictMarkers } from "../../src/merge/merge-file.ts";

const bytesOf = (text) => (typeof text === "string" ? Buffer.from(text) : text);
const sidesOf = (base, theirs, mine) => ({
  base: bytesOf(base),
  theirs: bytesOf(theirs),
  mine: bytesOf(mine),
});

/** A version as `[old, new, old, new…]` is the base with those replacements. */
function version(base, edits) {
  if (!Array.isArray(edits)) return edits;
  let text = base;
  for (let at = 0; at < edits.length; at += 2) {
    expect(text).toContain(edits[at]);
    text = text.replace(edits[at], () => edits[at + 1]);
  }
  return text;
}

/** Declares tests of one format. */
export function casesFor(path) {
  return {
    /** By default the result has both sides' replacements, whichever lands first. */
    merges(name, base, theirs, mine, expected = undefined, options = {}) {
      test(name, async () => {
        const [first, second] = [version(base, theirs), version(base, mine)];
        const right = bytesOf(version(base, expected ?? [...theirs, ...mine]));
        for (const [a, b] of expected === undefined
          ? [
              [first, second],
              [second, first],
            ]
          : [[first, second]]) {
          const { merged, reason } = await mergeFile(path, sidesOf(base, a, b), options);
          expect(reason ?? merged.toString("latin1")).toBe(right.toString("latin1"));
        }
      });
    },

    /** `where` is what the first clash must be called. The conflict must also show in the marked-up file. */
    conflicts(name, base, theirs, mine, where = undefined, options = {}) {
      test(`conflict: ${name}`, async () => {
        const [first, second] = [version(base, theirs), version(base, mine)];
        for (const sides of [sidesOf(base, second, first), sidesOf(base, first, second)]) {
          const { merged, clashes } = await mergeFile(path, sides, options);
          expect(merged?.toString()).toBeUndefined();
          if (where instanceof RegExp) expect(clashes[0].where).toMatch(where);
          else if (where) expect(clashes[0].where).toBe(where);
          if (!options.undo)
            expect(String((await withConflictMarkers(path, sides)) ?? "<<<<<<< mine")).toContain(
              "<<<<<<< mine",
            );
        }
      });
    },
  };
}
