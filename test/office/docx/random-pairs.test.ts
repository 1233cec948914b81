import { join } from "node:path";
import { expect, test } from "vitest";
import { lacksSampleData, sampleData } from "../../support/needs.ts";
import { lacksOfficePrograms, python, scratchFolder } from "../support/programs.ts";
import { mergePairs } from "./pairs.ts";
import { LIKE_WORD, PYTHON, SAVED_FIRST, THEN_SAVED, writeDocuments } from "./writers.ts";

const PAIRS = Number(process.env.CAIRN_TEST_PAIRS ?? 10);
const SEED = Number(process.env.CAIRN_TEST_SEED ?? 1);
const PAIRS_PER_DOCUMENT = 6;
const PROGRAMS = [
  [PYTHON, THEN_SAVED],
  [THEN_SAVED, LIKE_WORD],
  [LIKE_WORD, PYTHON],
  [SAVED_FIRST, PYTHON],
  [THEN_SAVED, THEN_SAVED],
  [PYTHON, PYTHON],
  [LIKE_WORD, SAVED_FIRST],
];
const SAVED_BY_WORD = [
  "documents/testWORD_various.docx",
  "documents/testComment.docx",
  "documents/testWORD_various.docx",
  "hard-documents/testWORD_numbered_list.docx",
];

const folder = scratchFolder();
const makeUp = (request) => python(new URL("random_pairs.py", import.meta.url), request);

test.skipIf(lacksOfficePrograms())(
  `${PAIRS} random pairs of edits merge into what making both in turn gives, or clash where they were made to`,
  { timeout: 120_000 + PAIRS * 10_000 },
  async () => {
    const seeds = (length) => Array.from({ length }, (_, at) => SEED * 10_000 + at);
    const documents = await makeUp({
      documents: seeds(Math.ceil(PAIRS / PAIRS_PER_DOCUMENT)).map((seed) => [seed, 2 + (seed % 5)]),
    });
    const madeUp = await writeDocuments(
      documents.map((edits, at) => ({
        name: `base-${at}`,
        edits,
        program: at % 4 === 3 ? THEN_SAVED : PYTHON,
      })),
      folder,
    );
    const real = lacksSampleData() ? [] : SAVED_BY_WORD.map((name) => join(sampleData, name));
    const bases = seeds(PAIRS).map((seed, at) => [
      (at % 5 === 4 && real[Math.floor(at / 5) % real.length]) || madeUp[at % madeUp.length],
      seed,
    ]);
    const pairs = (await makeUp({ pairs: bases })).map((pair, at) => ({
      ...pair,
      base: bases[at][0],
      programs: PROGRAMS[at % PROGRAMS.length],
      winner: ["mine", "theirs", "base"][at % 3],
    }));
    const results = await mergePairs(pairs, folder);

    // A pair with one clash more than it was made to have is a needless conflict, and its winner takes that place too.
    const needless = results.filter(({ files, refusal }) => !files.merged || refusal?.clashes.length > 1);
    const judged = results.filter((pair) => !needless.includes(pair));
    const altered = judged.filter(({ isAlteredBySaving }) => isAlteredBySaving);
    const wrong = judged.filter(
      (pair) => (pair.faults.length > 0 && !altered.includes(pair)) || (pair.clash && !pair.refusal),
    );
    const clashing = results.filter(({ clash }) => clash);
    if (process.env.CAIRN_TEST_PAIRS)
      console.warn(
        `${clashing.length} made to clash, ${wrong.length} wrong, ${needless.length} needless conflicts, ${altered.length} altered by LibreOffice`,
      );
    expect(wrong.map(({ files, faults }) => [files.merged, ...faults])).toEqual([]);
    expect(altered.length).toBeLessThanOrEqual(PAIRS / 25);
    expect(needless.length, needless.map(({ refusal }) => refusal.reason).join("\n")).toBeLessThanOrEqual(
      PAIRS / 25,
    );
  },
);
