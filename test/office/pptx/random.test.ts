import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { lacksSampleData, sampleData } from "../../support/needs.ts";
import { lacksOfficePrograms, libreOffice, python, scratchFolder } from "../support/programs.ts";
import { faultsOf, script } from "./pairs.ts";

const PAIRS = Number(process.env.CAIRN_TEST_PAIRS ?? 7);
const SEED = Number(process.env.CAIRN_TEST_SEED ?? 1);
const SAVED_BY_LIBREOFFICE = [[], ["mine"], ["theirs"], [], ["theirs", "mine"], ["mine"], ["theirs"]];

const folder = scratchFolder();

/** Random decks, some as LibreOffice saves them, and decks that Microsoft Office saved. */
async function makeBases() {
  const decks = Array.from({ length: Math.ceil(PAIRS / 8) + 1 }, (_, at) => [
    join(folder, `deck${at}.pptx`),
    SEED * 1000 + at,
  ]);
  await python(script("random_pairs.py"), { decks });
  const made = decks.map(([path]) => path);
  const resaved = await libreOffice(
    made.filter((_, at) => at % 4 === 0),
    join(folder, "bases"),
  );
  const documents = lacksSampleData() ? [] : readdirSync(join(sampleData, "documents"));
  const real = documents
    .filter((name) => name.endsWith(".pptx"))
    .map((name) => join(sampleData, "documents", name));
  return [...made, ...resaved, ...Array.from({ length: Math.ceil(made.length / 6) }, () => real).flat()];
}

test.skipIf(lacksOfficePrograms())(
  "random pairs of edits merge to what doing both gives, or clash where they must",
  async () => {
    const bases = await makeBases();
    const requests = Array.from({ length: PAIRS }, (_, at) => ({
      base: bases[at % bases.length],
      stem: join(folder, `pair${at}`),
      seed: SEED * 100_000 + at,
      mustClash: at % 5 === 4,
      respelled: at % 3 === 0 ? [at % 2 ? "theirs" : "mine"] : [],
    }));
    const edits = await python(script("random_pairs.py"), { pairs: requests });
    const pairs = requests.map(({ base, stem, mustClash }, at) => ({
      name: `pair ${at} of ${basename(base)}: ${edits[at].join(" against ")}`,
      base,
      stem,
      resaved: SAVED_BY_LIBREOFFICE[at % SAVED_BY_LIBREOFFICE.length],
      clash: mustClash && "slide",
    }));
    expect(await faultsOf(pairs, folder)).toEqual([]);
  },
  120_000 + PAIRS * 20_000,
);
