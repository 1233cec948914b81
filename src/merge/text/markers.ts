import { diffLinesOrWhole, growthOf, type Hunk } from "../diff-lines.ts";
import { mapSides, type Sides, WRITERS } from "../sides.ts";

/** Writes three texts that differ only at their clashes as one, with diff3 markers around each difference. */
export function withMarkers(texts: Sides<string>): string {
  const ending = /\r\n?|\n/.exec(texts.mine + texts.theirs)?.[0] ?? "\n";
  const lines = mapSides(texts, (text) => text.match(/[^\r\n]*(\r\n?|\n)|[^\r\n]+/g) ?? ([] as string[]));
  const hunks = WRITERS.flatMap((side) =>
    diffLinesOrWhole(lines.base, lines[side]).map((hunk) => ({ side, ...hunk })),
  );
  hunks.sort((a, b) => a.oldStart - b.oldStart);
  const shift = { base: 0, theirs: 0, mine: 0 };
  let [marked, written] = ["", 0];
  for (let next = 0; next < hunks.length; ) {
    const start = (hunks[next] as Hunk).oldStart;
    const starts = mapSides(shift, (by) => start + by);
    let end = start;
    for (let hunk = hunks[next]; hunk && hunk.oldStart <= end; hunk = hunks[++next]) {
      end = Math.max(end, hunk.oldEnd);
      shift[hunk.side] += growthOf(hunk);
    }
    const { base, theirs, mine } = mapSides(lines, (all, side) => {
      const text = all.slice(starts[side], end + shift[side]).join("");
      return /[^\r\n]/.test(text.at(-1) ?? "") ? text + ending : text;
    });
    marked += lines.base.slice(written, start).join("");
    marked += ["<<<<<<< mine", `${mine}||||||| base`, `${base}=======`, `${theirs}>>>>>>> theirs`, ""].join(
      ending,
    );
    written = end;
  }
  return marked + lines.base.slice(written).join("");
}
