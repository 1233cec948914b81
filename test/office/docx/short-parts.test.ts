import { expect, test } from "vitest";
import { lacksOfficePrograms, scratchFolder } from "../support/programs.ts";
import { mergePairs } from "./pairs.ts";
import { PYTHON, writeDocuments } from "./writers.ts";

const add = (after, text, style) => ["add_paragraph", after, text, style];
const retitle = (title) => [["replace", "Risks", "Risks", title]];

const MEMO = [
  ["drop_unused_styles"],
  add(null, "Summary", "Heading 1"),
  add(null, "We need two more vans."),
  add(null, ""),
  add(null, "Both would be leased."),
  ["add_picture", null, 64, 48],
  add(null, "Risks", "Heading 1"),
  add(null, "None known."),
];

/** Each with the names of its clashes. */
const PAIRS = [
  {
    name: "a short section's heading reworded twice, and a table added under it",
    theirs: [["add_table", "None known", [["Fuel", "High"]]]],
    mine: [],
    clash: { theirs: retitle("Threats"), mine: retitle("Dangers") },
    winner: "mine",
    clashes: ['section "Risks", heading'],
  },
  {
    name: "two additions above an empty paragraph",
    theirs: [["add_picture", "We need", 90, 60]],
    mine: [add("We need", "The old ones are sold.")],
    clashes: [],
  },
  {
    name: "two additions above a picture",
    theirs: [add("Both would", "This is the model.")],
    mine: [["add_picture", "Both would", 90, 60]],
    clashes: [],
  },
];

const folder = scratchFolder();

test.skipIf(lacksOfficePrograms())("parts of a document with few words or none are told apart", async () => {
  const [base] = await writeDocuments([{ name: "memo", edits: MEMO }], folder);
  const pairs = PAIRS.map((pair) => ({ ...pair, base, programs: [PYTHON, PYTHON] }));
  for (const { name, clashes, refusal, files, faults } of await mergePairs(pairs, folder, {
    opensAll: false,
  })) {
    expect(refusal?.clashes.map(({ where }) => where) ?? [], name).toEqual(clashes);
    expect(files.merged, name).toBeDefined();
    expect(faults, name).toEqual([]);
  }
});
