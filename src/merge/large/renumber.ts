import { getOrInsert } from "../../collections/get-or-insert.ts";
import type { Side } from "../sides.ts";
import { cutsIn, type Excerpts } from "./excerpt.ts";
import type { Range } from "./lines.ts";
import { Records } from "./records.ts";
import { rangeIn } from "./stretches.ts";

const NUMBERED = /^(line|row|item) (\d+)/gm;

/** Gives a function that turns a `where` in a version's excerpt, such as `row 2071`, into that in the whole version. */
export async function renumbering(path: string, { texts, cuts }: Excerpts) {
  const records = new Map<Side, Records>();
  for (const side of ["base", "theirs"] as const)
    records.set(side, (await Records.of(path, texts[side])) ?? Records.byLine(texts[side]));

  /** For each cut: how many come before it in the excerpt, and how many it leaves out. */
  const countCuts = (side: Side, countsLines: boolean) => {
    const count = (all: Records, range: Range) => (countsLines ? all.lines : all).count(range);
    const excerpt = records.get(side) as Records;
    let [done, before] = [0, 0];
    return cutsIn(cuts, side).map((cut) => {
      const start = cut.inExcerpt[side] as number;
      before += count(excerpt, { start: done, end: start });
      done = start;
      const shown = count(excerpt, { start, end: start + cut.witnesses.length });
      return { before, leftOut: count(cut.records, rangeIn(cut, cut.source)) - shown };
    });
  };
  const counted = new Map<string, ReturnType<typeof countCuts>>();
  return (where: string, side: "base" | "theirs"): string =>
    where.replace(NUMBERED, (_, name: string, number: string) => {
      const passed = getOrInsert(counted, `${side} ${name}`, () => countCuts(side, name === "line")).filter(
        ({ before }) => before < Number(number),
      );
      return `${name} ${passed.reduce((sum, { leftOut }) => sum + leftOut, Number(number))}`;
    });
}
