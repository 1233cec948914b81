import type { DiffHunk } from "../../../src/model/schemas/diff.ts";

/** One side of some hunks. */
export function linesOf(hunks: DiffHunk[], sign: "-" | "+"): string[] {
  return hunks
    .flatMap(({ lines }) => lines)
    .flatMap((line) =>
      line[0] === " " || line[0] === sign ? line.slice(1).replace(/^\ufeff|\r$/g, "") : [],
    );
}

/** What the hunks make of `text`. Undefined if they were not made from it. */
export function applyHunks(text: string, hunks: DiffHunk[]): string | undefined {
  const lines = text.split(/\r?\n/);
  const parts: string[][] = [];
  let end = 0;
  for (const hunk of hunks) {
    const start = hunk.oldStart - Math.sign(hunk.oldLines);
    if (linesOf([hunk], "-").some((line, index) => line !== lines[start + index])) return undefined;
    parts.push(lines.slice(end, start), linesOf([hunk], "+"));
    end = start + hunk.oldLines;
  }
  return [...parts.flat(), ...lines.slice(end)].join("\n");
}
