import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { Package } from "../../../src/merge/drivers/office/package.ts";
import { readWorkbook } from "../../../src/merge/drivers/office/xlsx/read/workbook.ts";
import { mergeFile } from "../../../src/merge/merge-file.ts";
import { Dice } from "../../../torture/dice.ts";
import { pick } from "../../merge/edits.ts";
import { lacksPythonWriters, scratchFolder } from "../support/programs.ts";
import { runSnippets } from "./support.ts";

// Rows have no key and few values, so that they look alike. A hidden id tells what the right merge is.

const COUNT = Number(process.env.CAIRN_TEST_PAIRS ?? 200);
const FIRST_SEED = Number(process.env.CAIRN_TEST_SEED ?? 0);
/** In these, a row resembles a neighbour, or shares a number with one, beside an insertion. */
const HARD_SEEDS = [
  12291, 14200, 16174, 17494, 27547, 27797, 28066, 28926, 29742, 29775, 56552, 202715, 203625,
];
const SHEET = "xl/worksheets/sheet1.xml";
const HEADER = ["Side", "Kind", "Sum", "Fee"];
const VALUES = [
  ["North", "South"],
  ["sale", "refund", "loan"],
  ...[40, 6].map((count) => [...Array(count).keys()]),
];
const folder = scratchFolder();

/** A base, two edits that do not get in each other's way, and the merged cells by each row's id. */
function makeCase(dice) {
  // Nothing could tell a row from its exact copy.
  const seen = new Set();
  const unique = (make) => {
    const cells = make();
    return seen.has(String(cells)) ? unique(make) : seen.add(String(cells)) && cells;
  };
  const newRow = () => ({ cells: unique(() => VALUES.map((values) => pick(dice, values))), id: seen.size });
  const base = Array.from({ length: 5 + dice.below(8) }, newRow);
  const merged = new Map(base.map(({ id, cells }) => [id, cells]));
  const touched = new Set();
  const focus = dice.below(base.length - 3);
  const edit = (columns) => {
    const [rows, own] = [[...base], new Set()];
    for (let count = 1 + dice.below(4); count > 0; count--) {
      const at = Math.min(focus + dice.below(4), rows.length - 1);
      const { id, cells } = rows[at];
      const kind = pick(dice, ["insert", "delete", "edit", "edit"]);
      if (kind === "insert") {
        rows.splice(at, 0, newRow());
        merged.set(rows[at].id, rows[at].cells);
      } else if (kind === "delete" && merged.has(id) && !touched.has(id))
        merged.delete(rows.splice(at, 1)[0].id);
      else if (kind === "edit" && merged.has(id) && !own.has(id)) {
        const column = pick(dice, columns);
        const value = pick(dice, VALUES[column]);
        const [alone, both] = [cells, merged.get(id)].map((each) => each.with(column, value));
        if (seen.has(String(alone)) || seen.has(String(both))) continue;
        seen.add(String(alone)).add(String(both));
        rows[at] = { id, cells: alone };
        merged.set(id, both);
        touched.add(id);
        own.add(id);
      }
    }
    return rows;
  };
  const columns = pick(dice, [
    [0, 1],
    [0, 2],
    [0, 3],
  ]);
  return { base, theirs: edit(columns), mine: edit([1, 2, 3].filter((at) => at !== columns[1])), merged };
}

function workbookOf(parts, rows) {
  const cell = (value) =>
    typeof value === "number" ? `<c><v>${value}</v></c>` : `<c t="inlineStr"><is><t>${value}</t></is></c>`;
  const data = [HEADER, ...rows.map(({ cells }) => cells)].map(
    (cells) => `<row>${cells.map(cell).join("")}</row>`,
  );
  const xml = strFromU8(parts[SHEET]).replace(
    /<sheetData.*(?=<pageMargins)/,
    `<sheetData>${data.join("")}</sheetData>`,
  );
  return Buffer.from(zipSync({ ...parts, [SHEET]: strToU8(xml) }, { level: 0 }));
}

function rowsOf(bytes) {
  const [{ rows }] = readWorkbook(Package.open(bytes)).sheets;
  return rows.slice(1).flatMap(({ cells }) => cells.map(({ text }) => text).join() || []);
}

/** It has the merged rows, and each writer's in that writer's order. */
function isRight(found, merged, writers) {
  const keepsOrder = (rows) => {
    const own = rows.flatMap(({ id }) => (merged.has(id) ? String(merged.get(id)) : []));
    return isDeepStrictEqual(
      found.filter((row) => own.includes(row)),
      own,
    );
  };
  return (
    isDeepStrictEqual(found.toSorted(), [...merged.values()].map(String).sort()) && writers.every(keepsOrder)
  );
}

test.skipIf(lacksPythonWriters())(
  "rows without a key are never confused",
  { timeout: 60_000 + 100 * COUNT },
  async () => {
    const empty = join(folder, "empty.xlsx");
    await runSnippets([{ code: "pass", to: empty }]);
    const parts = unzipSync(readFileSync(empty));
    let needless = 0;
    for (const seed of [...HARD_SEEDS, ...Array.from({ length: COUNT }, (_, at) => FIRST_SEED + at)]) {
      const { merged, ...versions } = makeCase(new Dice(`look-alikes ${seed}`));
      const [base, theirs, mine] = Object.values(versions).map((rows) => workbookOf(parts, rows));
      const outcome = await mergeFile("book.xlsx", { base, theirs, mine });
      if (!outcome.merged) {
        needless++;
        continue;
      }
      const found = rowsOf(outcome.merged);
      const shown = Object.values(versions).map((rows) =>
        rows.map(({ id, cells }) => `${id}:${cells}`).join(" "),
      );
      expect
        .soft(
          isRight(found, merged, [versions.theirs, versions.mine]),
          [`seed ${seed}`, ...shown, found.join(" ")].join("\n"),
        )
        .toBe(true);
    }
    if (process.env.CAIRN_TEST_PAIRS) console.warn(`${needless} of ${COUNT} needlessly not merged`);
    expect(needless / COUNT).toBeLessThan(0.15);
  },
);
