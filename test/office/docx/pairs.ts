import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { diffLines } from "../../../src/merge/diff-lines.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { brokenRules, libreOffice } from "../support/programs.ts";
import { readDocuments, savesOf, writeDocuments } from "./writers.ts";

function mergeDocuments(files, options = {}) {
  const [base, theirs, mine] = files.map((file) => readFileSync(file));
  return mergeFile("file.docx", { base, theirs, mine }, options);
}

/**
 * Makes and merges pairs of edits of a file `base`, in the two `programs`. The right result is what python-docx gets
 * by making both sides' edits in turn. Each side also makes its edits in `clash`, of which only the winner's count.
 * Returns each pair with its `files`, the `refusal` of a plain merge if any, and the `faults` of the merged file.
 * `isAlteredBySaving` says that the faults were in a side's file already, as LibreOffice saved it.
 */
export async function mergePairs(pairs, folder, { opensAll = true } = {}) {
  const jobs = pairs.flatMap(({ base: from, theirs, mine, clash, winner, programs, right }, at) => [
    { name: `${at}-theirs`, from, edits: [...theirs, ...(clash?.theirs ?? [])], program: programs[0] },
    { name: `${at}-mine`, from, edits: [...mine, ...(clash?.mine ?? [])], program: programs[1] },
    { name: `${at}-right`, from, edits: right ?? [...theirs, ...mine, ...(clash?.[winner] ?? [])] },
  ]);
  const written = await writeDocuments(jobs, folder);
  const results = [];
  for (const [at, pair] of pairs.entries()) {
    const [theirs, mine, right] = written.slice(3 * at);
    const files = { base: pair.base, theirs, mine, right };
    const outcome = await mergeDocuments([pair.base, theirs, mine]);
    const options = { winner: pair.winner, inPartsOnly: true };
    const { merged } = pair.clash ? await mergeDocuments([pair.base, theirs, mine], options) : outcome;
    files.merged = merged && join(folder, `${at}-merged.docx`);
    if (merged) writeFileSync(files.merged, merged);
    results.push({ ...pair, files, refusal: outcome.merged ? undefined : outcome, faults: [] });
  }
  await findFaults(
    results.filter(({ files }) => files.merged),
    folder,
    opensAll,
  );
  // To look at with CAIRN_TEST_KEEP.
  writeFileSync(join(folder, "results.json"), JSON.stringify(results));
  return results;
}

async function findFaults(results, folder, opensAll) {
  const all = (name, some = results) => some.map(({ files }) => files[name]);
  const [facts, broken] = await Promise.all([
    factsOf([...all("merged"), ...all("right")]),
    brokenRules(all("merged")),
  ]);
  for (const [at, { files, faults }] of results.entries()) {
    const before = broken[at].length > 0 ? await brokenRules([files.base, files.theirs, files.mine]) : [];
    faults.push(...broken[at].filter((rule) => !before.flat().includes(rule)));
  }
  // LibreOffice changes some things by merely saving, so a result may also be right once it has saved both.
  const unlike = results.filter(
    ({ files }) => !isDeepStrictEqual(facts.get(files.merged), facts.get(files.right)),
  );
  const compared = [...all("merged", unlike), ...all("right", unlike)];
  const saved = (file) => join(folder, "opened", basename(file));
  await libreOffice([...new Set([...compared, ...(opensAll ? all("merged") : [])])], join(folder, "opened"));
  const savedFacts = await factsOf(compared.map(saved));
  for (const result of unlike) {
    const { files, faults } = result;
    const found = differences(savedFacts.get(saved(files.merged)), savedFacts.get(saved(files.right)));
    result.isAlteredBySaving =
      found.length > 0 && faults.length === 0 && (await isAlteredBySaving(result, folder));
    faults.push(...found);
  }
}

/** Whether each line in which the result is not right is one that LibreOffice altered in just that way in a side's file. */
async function isAlteredBySaving({ files, programs }, folder) {
  const saves = [files.theirs, files.mine].flatMap((file, at) =>
    savesOf(file, { from: files.base, program: programs[at] }, folder),
  );
  const facts = await factsOf([files.right, files.merged, ...saves.flat()]);
  const changesBetween = (pair) => changedLines(...pair.map((file) => facts.get(file)));
  const altered = saves.flatMap(changesBetween);
  const wrong = changesBetween([files.right, files.merged]);
  const count = (lines, line) => lines.filter((other) => other === line).length;
  return wrong.length > 0 && wrong.every((line) => count(wrong, line) <= count(altered, line));
}

/** The lines of a diff. Empty paragraphs at the very end are left out, since LibreOffice adds one. */
function changedLines(...versions) {
  const [before, after] = versions.map(({ body, ...rest }) =>
    linesOf({ body: body.slice(0, body.findLastIndex((block) => block !== "") + 1), ...rest }),
  );
  return diffLines(before, after).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => [
    ...before.slice(oldStart, oldEnd).map((line) => `-${line}`),
    ...after.slice(newStart, newEnd).map((line) => `+${line}`),
  ]);
}

function linesOf({ body, ...rest }) {
  return [...body, rest].map((one) => JSON.stringify(one));
}

async function factsOf(files) {
  const distinct = [...new Set(files)];
  const facts = await readDocuments(distinct);
  return new Map(distinct.map((file, at) => [file, facts[at]]));
}

function differences(actual, expected) {
  const [a, b] = [actual, expected].map(linesOf);
  const at = a.findIndex((line, index) => line !== b[index]);
  return at < 0 ? [] : [`has ${a[at]} in place of ${b[at]}`];
}
