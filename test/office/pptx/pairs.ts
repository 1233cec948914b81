import { readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { brokenRules, libreOffice, python } from "../support/programs.ts";

/** Half a millimetre, for LibreOffice's rounding. */
const ROUNDING = 18_000;

/** A run by hand opens every result in LibreOffice, which takes too long for the suite. */
export const IS_THOROUGH = process.env.CAIRN_TEST_PAIRS !== undefined;

export const script = (name) => new URL(name, import.meta.url);

/**
 * Merges pairs of edits, and returns what is wrong with the results. The files of a pair are its `base`, and its `stem`
 * with `-theirs`, `-mine` and `-right`. LibreOffice first saves the sides that are `resaved`. A pair with a `clash`
 * must clash at a place that starts so, and any other must merge to the right deck.
 */
export async function faultsOf(pairs, folder) {
  const fileOf = ({ stem, resaved }, side) =>
    join(dirname(stem), resaved.includes(side) ? "resaved" : "", `${basename(stem)}-${side}.pptx`);
  const toResave = new Set(
    pairs.flatMap(({ stem, resaved }) => resaved.map((side) => `${stem}-${side}.pptx`)),
  );
  await libreOffice([...toResave], join(folder, "resaved"));
  const faults = [];
  const results = [];
  for (const [at, pair] of pairs.entries()) {
    const name = `${pair.name}, resaved [${pair.resaved}]`;
    const inputs = ["theirs", "mine"].map((side) => fileOf(pair, side));
    const [base, theirs, mine] = [pair.base, ...inputs].map((input) => readFileSync(input));
    const merge = (options) => mergeFile("deck.pptx", { base, theirs, mine }, options);
    let outcome = await merge();
    if (pair.clash) {
      if (!outcome.clashes?.[0].where.startsWith(pair.clash))
        faults.push(`${name}: ${outcome.reason ?? "wrongly, no clash"}`);
      outcome = await merge({ winner: "mine" });
    }
    if (!outcome.merged) {
      faults.push(`${name}: needlessly, ${outcome.reason}`);
      continue;
    }
    const file = join(folder, `merged${at}.pptx`);
    writeFileSync(file, outcome.merged);
    results.push({
      name,
      file,
      inputs,
      right: pair.clash ? undefined : fileOf(pair, "right"),
      isResaved: pair.resaved.length > 0,
    });
  }
  faults.push(...(await wrongResults(results, folder)));
  if (faults.length > 0) writeFileSync(join(folder, "faults.txt"), faults.join("\n"));
  return faults;
}

async function wrongResults(results, folder) {
  const judged = results.filter(({ right }) => right);
  // What LibreOffice saved is compared as LibreOffice sees it, with all inherited formats written out.
  const toOpen = new Set([
    ...results.filter(({ isResaved }) => isResaved || IS_THOROUGH).map(({ file }) => file),
    ...judged.flatMap(({ right, isResaved }) => (isResaved ? right : [])),
  ]);
  const [broken] = await Promise.all([
    brokenRules(results.flatMap(({ file, inputs }) => [file, ...inputs])),
    libreOffice([...toOpen], join(folder, "opened")),
  ]);
  const compared = judged.flatMap(({ file, right, isResaved }) =>
    [file, right].map((path) => (isResaved ? join(folder, "opened", basename(path)) : path)),
  );
  const read = await python(script("read_deck.py"), compared);
  const newlyBroken = (at) => {
    // LibreOffice's masters break some rules, and a copy of one has another number.
    const plain = (rule) => rule.replace(/(Master|Layout)\d+/, "$1");
    const before = new Set([...broken[3 * at + 1], ...broken[3 * at + 2]].map(plain));
    return broken[3 * at].filter((rule) => !before.has(plain(rule)));
  };
  return [
    ...results.flatMap(({ name }, at) => newlyBroken(at).map((rule) => `${name}: damaged, ${rule}`)),
    ...judged.flatMap(({ name }, at) =>
      differences(read[2 * at], read[2 * at + 1])
        .slice(0, 1)
        .map((found) => `${name}: wrongly, ${found}`),
    ),
  ];
}

/** Where two readings differ. LibreOffice fits a box to its text, which keeps its top, and its left edge or its middle. */
export function differences(found, right, path = "") {
  const fault = [`${path} is ${JSON.stringify(found)}, not ${JSON.stringify(right)}`];
  if (path.endsWith("box")) {
    const isNear = (measure) => Math.abs(measure(found) - measure(right)) <= ROUNDING;
    return isNear(([, y]) => y) && (isNear(([x]) => x) || isNear(([x, , width]) => x + width / 2))
      ? []
      : fault;
  }
  if (!found || !right || typeof found !== "object" || found.length !== right.length)
    return found === right ? [] : fault;
  return Object.keys({ ...found, ...right }).flatMap((key) =>
    differences(found[key], right[key], `${path}.${key}`),
  );
}
