import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { python } from "../support/programs.ts";

/** Runs jobs of cases.py in order. */
export function runSnippets(jobs) {
  return python(new URL("cases.py", import.meta.url), jobs);
}

/** The files of a base and its two edits, and the jobs that make them. */
export function pairOf(folder, name, [base, theirs, mine]) {
  const [from, first, second] = ["base", "theirs", "mine"].map((side) =>
    join(folder, `${name}-${side}.xlsx`),
  );
  const jobOf = (snippet) => (typeof snippet === "string" ? { code: snippet } : snippet);
  const jobs = [
    { ...jobOf(base), to: from },
    { ...jobOf(theirs), from, to: first },
    { ...jobOf(mine), from, to: second },
  ];
  return { files: { base: from, theirs: first, mine: second }, jobs };
}

export function swapped({ base, theirs, mine }) {
  return { base, theirs: mine, mine: theirs };
}

/** Merges three files, and saves the result if there is one. */
export async function mergeFiles({ base, theirs, mine }, to, options?) {
  const sides = { base: readFileSync(base), theirs: readFileSync(theirs), mine: readFileSync(mine) };
  const outcome = await mergeFile("book.xlsx", sides, options);
  if (outcome.merged) writeFileSync(to, outcome.merged);
  return outcome;
}
