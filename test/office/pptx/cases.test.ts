import { expect, test } from "vitest";
import { lacksOfficePrograms, python, scratchFolder } from "../support/programs.ts";
import { faultsOf, IS_THOROUGH, script } from "./pairs.ts";

const RESAVED = [[], ["theirs"], ["mine"], ["theirs", "mine"]];
/** An edit of the masters cannot be carried into the masters that LibreOffice makes. */
const NEEDS_ITS_MASTERS = /master|widened/;
const folder = scratchFolder();

test.skipIf(lacksOfficePrograms())(
  "chosen pairs of edits merge to what doing both gives, or clash at the right place",
  async () => {
    const cases = await python(script("cases.py"), folder);
    const pairs = cases.flatMap((found, at) => {
      const all = IS_THOROUGH ? RESAVED : at % 14 === 1 ? [[], ["mine"]] : [[]];
      return (NEEDS_ITS_MASTERS.test(found.name) ? [[]] : all).map((resaved) => ({ ...found, resaved }));
    });
    expect(await faultsOf(pairs, folder)).toEqual([]);
  },
  1_200_000,
);
