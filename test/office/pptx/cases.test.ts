import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { Package } from "../../../src/merge/drivers/office/package.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { lacksOfficePrograms, libreOffice, python, scratchFolder } from "../support/programs.ts";
import { faultsOf, IS_THOROUGH, script } from "./pairs.ts";

const RESAVED = [[], ["theirs"], ["mine"], ["theirs", "mine"]];
/** An edit of the masters cannot be carried into the masters that LibreOffice makes. */
const NEEDS_ITS_MASTERS = /master|widened/;
const folder = scratchFolder();

describe.skipIf(lacksOfficePrograms())("chosen pairs of edits to a deck", () => {
  let cases = [];
  let resaved = {};
  const pathOf = (name, side) => `${cases.find((found) => found.name === name).stem}-${side}.pptx`;
  const version = (name, side) => readFileSync(side === "base" ? cases[0].base : pathOf(name, side));
  const sidesOf = (name) =>
    Object.fromEntries(["base", "theirs", "mine"].map((side) => [side, version(name, side)]));
  const merged = async (sides, options) => {
    const outcome = await mergeFile("deck.pptx", sides, options);
    expect(outcome.reason).toBeUndefined();
    return outcome.merged;
  };
  const edits = (before, after) => officeEdits("pptx", before, after);

  beforeAll(async () => {
    cases = await python(script("cases.py"), folder);
    const files = await libreOffice(
      [cases[0].base, pathOf("two lines of the notes", "mine")],
      join(folder, "once"),
    );
    resaved = { base: readFileSync(files[0]), notes: readFileSync(files[1]) };
  }, 300_000);

  test("merge to what doing both gives, or clash at the right place", async () => {
    const pairs = cases.flatMap((found, at) => {
      const some =
        at % 14 === 1 ? [[], ["mine"]] : found.name.includes("new shape") ? [[], ["theirs"]] : [[]];
      const all = IS_THOROUGH ? RESAVED : some;
      return (NEEDS_ITS_MASTERS.test(found.name) ? [[]] : all).map((sides) => ({ ...found, resaved: sides }));
    });
    expect(await faultsOf(pairs, folder)).toEqual([]);
  }, 1_200_000);

  test("diff by slide and shape, and saving is no edit", async () => {
    const { base, theirs, mine } = sidesOf("a slide retitled and moved, and its body edited");
    expect(await edits(base, resaved.base)).toEqual([]);
    expect(await edits(base, mine)).toEqual([
      { where: "slide 2, body, paragraph 2", before: "Open the depot", after: "Open two depots" },
    ]);
    expect(await edits(resaved.base, theirs)).toEqual([
      { where: "slide 5, position", before: "2", after: "5" },
      { where: "slide 5, title", before: "Plan", after: "What comes next" },
    ]);
  });

  test("give a clash to the winner, and keep the loser's other edits", async () => {
    const { base, theirs: retitled, mine } = sidesOf("one title reworded twice");
    const theirs = await merged({ base, theirs: retitled, mine: resaved.notes });
    expect((await mergeFile("deck.pptx", { base, theirs, mine })).clashes).toEqual([
      { where: "slide 3, title", base: "Sales", theirs: "Turnover", mine: "Sales up" },
    ]);
    const result = await merged({ base, theirs, mine }, { winner: "mine" });
    expect((await edits(base, result)).map(({ after }) => after)).toEqual([
      "Thank the whole team.",
      "Sales up",
    ]);
  });

  test("say what changed in a shape whose words are as before", async () => {
    const { clashes } = await mergeFile("deck.pptx", sidesOf("a shape grouped, and deleted"));
    expect(clashes[0].theirs).toBe(`${clashes[0].base} [changed: what it holds, or its group]`);
  });

  test("count an edit once where the sides agree", async () => {
    for (const { name } of cases.filter(({ clash }) => !clash)) {
      const { base, theirs, mine } = sidesOf(name);
      const both = await merged({ base, theirs, mine });
      expect(await edits(both, await merged({ base, theirs: both, mine }, { agree: true })), name).toEqual(
        [],
      );
    }
  }, 120_000);

  test("are undone one at a time", async () => {
    for (const name of [
      "slides with charts and notes added at the end by both",
      "a slide deleted by each",
      "rows sorted, and a cell edited",
    ]) {
      const { base, theirs, mine } = sidesOf(name);
      const undone = await merged(
        { base: theirs, theirs: await merged({ base, theirs, mine }), mine: base },
        { undo: true },
      );
      expect(await edits(mine, undone), name).toEqual([]);
    }
    const { base, mine } = sidesOf("a title made bold, and reworded");
    const head = await merged({ base, theirs: resaved.notes, mine });
    expect(
      await edits(mine, await merged({ base: resaved.notes, theirs: head, mine: base }, { undo: true })),
    ).toEqual([]);
  });

  test("undo LibreOffice's edit after a slide has brought its own master", async () => {
    const { base, mine } = sidesOf("slides with charts and notes added at the end by both");
    const head = await merged({ base, theirs: resaved.notes, mine });
    const undone = await merged({ base: resaved.notes, theirs: head, mine: base }, { undo: true });
    expect(await edits(mine, undone)).toEqual([]);
  });

  test("leave alone the parts that neither touched", async () => {
    const sides = sidesOf("two lines of the notes");
    const [base, result] = [sides.base, await merged(sides)].map(Package.open);
    expect(result.names().filter((name) => !result.hasSameBytes(name, base))).toEqual([
      "ppt/notesSlides/notesSlide1.xml",
    ]);
  });

  test("put a new slide into a section", async () => {
    const result = Package.open(await merged(sidesOf("sections added, and a slide")));
    const sections = result.xml(result.main).descendants("p14:section");
    expect(
      sections.map((section) => [section.attributes.name, section.descendants("p14:sldId").length]),
    ).toEqual([
      ["Start", 2],
      ["Rest", 8],
    ]);
  });
});
