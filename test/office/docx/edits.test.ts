import { beforeAll, describe, expect, test } from "vitest";
import { lacksOfficePrograms, scratchFolder } from "../support/programs.ts";
import { mergePairs } from "./pairs.ts";
import { LETTER, REPORT } from "./report.ts";
import {
  canEditInLibreOffice,
  LIBRE_OFFICE,
  LIKE_WORD,
  PYTHON,
  THEN_SAVED,
  writeDocuments,
} from "./writers.ts";

const leeds = ["replace", "clinic in Leeds", "Leeds", "York"];
const shah = ["replace", "Dr. Shah", "Shah", "Moreno"];
const winter = ["replace", "last winter", "winter", "spring"];
const travel = ["replace", "over an hour", "an hour", "forty minutes"];
const nurses = ["replace", "Hire six", "six", "eight"];
const rent = ["set_cell", "Rent", 1, "66,000"];
const training = ["add_row", "Salaries", ["Training", "9,000", "Personnel"]];
const notes = ["add_column", "Rent", ["Notes", "Fixed", "Quoted", "Estimated", "Rounded"]];
const demand = [
  "Demand",
  "Waiting times",
  "Eye care",
  "Dental",
  "Physiotherapy",
  "Other providers",
  "Two private",
];
const spaced = (after, text) => [
  ["add_paragraph", after, ""],
  ["add_paragraph", after, text],
];
const field = (code, result) =>
  `<w:p><w:r><w:t>See </w:t></w:r><w:fldSimple w:instr="${code}"><w:r><w:t>${result}</w:t></w:r></w:fldSimple></w:p>`;

/** Two lists of edits that must merge, whichever lands first. */
const INDEPENDENT = {
  "sentences of one paragraph": [[leeds], [shah]],
  "neighbouring sentences": [[leeds], [["replace", "a week", "week", "month"]]],
  "a paragraph retyped by a script, and another of its sentences": [
    [["retype", "Two private", "Two private practices closed last winter. A third may follow."]],
    [winter],
  ],
  "a sentence rewritten, and the next one edited": [
    [["replace", "The board saw a draft in May.", "The board saw a draft in May.", "Trustees met twice."]],
    [["replace", "Members asked", "Members", "Several"]],
  ],
  "a sentence deleted, and another edited": [[["delete_sentence", "Dr. Shah will lead it."]], [leeds]],
  "a sentence added to an edited one": [[["add_sentence", "last winter.", "Neither was sold."]], [winter]],
  "a sentence reworded and formatted": [[leeds], [["format", "We plan to open", "open", "italic"]]],
  "two formats of the same words": [
    [["format", "Dr. Shah", "Shah", "bold"]],
    [["format", "Dr. Shah", "Shah", "italic"]],
  ],
  "a sentence reworded and commented on": [
    [winter],
    [["comment", "Two private", "private practices", "Name them."]],
  ],
  "a sentence reworded and given a footnote": [
    [["footnote", "over an hour.", "By bus."]],
    [["replace", "Most patients", "Most", "Many"]],
  ],
  "a paragraph reworded and centred": [[winter], [["centre", "Two private"]]],
  "a paragraph reworded and restyled": [[winter], [["restyle", "Two private", "Quote"]]],
  "a paragraph split, and one half edited": [[shah], [["split", "It will treat"]]],
  "a paragraph centred and split": [[["centre", "It will treat"]], [["split", "It will treat"]]],
  "a paragraph added to, and split": [
    [["add_sentence", "will lead it.", "She starts in June."]],
    [["split", "It will treat"]],
  ],
  "a sentence deleted, and its paragraph split": [
    [["delete_sentence", "Dr. Shah will lead it."]],
    [["split", "It will treat"]],
  ],
  "a paragraph split, and another added after it": [
    [["add_paragraph", "We plan", "Parking is free."]],
    [["split", "It will treat"]],
  ],
  "a paragraph moved to another section, and edited": [[["move", ["Two private"], "All sums"]], [winter]],
  "a section moved, and edited": [[["move", demand, "Questions go"]], [travel]],
  "a section moved, and added to": [
    [["add_paragraph", "Eye care", "Hearing tests take a month."]],
    [["move", demand, "Questions go"]],
  ],
  "a section deleted, and another edited": [
    [
      ["delete", "Other providers"],
      ["delete", "Two private"],
    ],
    [travel],
  ],
  "a heading reworded, and its text edited": [[["replace", "Demand", "Demand", "Why now"]], [travel]],
  "a short section's heading reworded, and its text edited": [
    [["replace", "Other providers", "Other providers", "Competition"]],
    [winter],
  ],
  "a heading reworded, and its section added to": [[["replace", "Budget", "Budget", "Costs"]], [training]],
  "a heading promoted, and its text edited": [[["restyle", "Other providers", "Heading 1"]], [winter]],
  "a heading demoted, and its table edited": [[["restyle", "Budget", "Heading 2"]], [rent]],
  "a heading deleted, and its text edited": [[["delete", "Other providers"]], [winter]],
  "a heading deleted, and its text added to": [
    [["delete", "Other providers"]],
    [["add_paragraph", "Two private", "One has reopened."]],
  ],
  "a heading promoted, and its text added to": [
    [["restyle", "Other providers", "Heading 1"]],
    [["add_paragraph", "Two private", "One has reopened."]],
  ],
  "a paragraph made a heading, and the text under it edited": [
    [["restyle", "All sums", "Heading 2"]],
    [training],
  ],
  "text and a heading added at one place": [
    [["add_paragraph", "We plan", "Parking is free."]],
    [["add_paragraph", "We plan", "History", "Heading 1"]],
  ],
  "text and a section added at the end": [
    [["add_paragraph", "Questions go", "Ring first."]],
    [
      ["add_paragraph", null, "Risks", "Heading 1"],
      ["add_paragraph", null, "Nurses are scarce."],
    ],
  ],
  "a landscape section, and text added before it": [
    [["add_paragraph", "Questions go", "Ring first."]],
    [["add_landscape_section", "Appendix"]],
  ],
  "a column added, and another deleted": [[notes], [["delete_column", "Rent", 1]]],
  "a heading put above edited text": [
    [["add_paragraph", "We plan", "History", "Heading 1"]],
    [["replace", "in May", "May", "April"]],
  ],
  "a heading put above a list that grows": [
    [["add_paragraph", "Waiting times", "Queues", "Heading 2"]],
    [["add_paragraph", "Dental", "Hearing tests take a month."]],
  ],
  "the title and the text": [
    [["replace", "Opening a second clinic", "Opening a second clinic", "A new site"]],
    [leeds],
  ],
  "neighbouring paragraphs deleted and edited": [
    [["delete", "We plan"]],
    [["replace", "in May", "May", "April"]],
  ],
  "a paragraph added after a deleted one": [
    [["add_paragraph", "We plan", "Parking is free."]],
    [["delete", "We plan"]],
  ],
  "neighbouring items deleted": [[["delete", "Eye care"]], [["delete", "Dental"]]],
  "items added at two places": [
    [["add_paragraph", "Sign the lease", "Fit the rooms."]],
    [["add_paragraph", "Order the", "Open the doors."]],
  ],
  "items reordered and edited": [[["move", ["Hire six"], "Order the"]], [nurses]],
  "a new list on each side": [
    [["add_list", "We plan", "upperRoman", ["Find a site.", "Ask the council."]]],
    [["add_list", "Two private", "lowerLetter", ["Parkside went first.", "Hilltop followed."]]],
  ],
  "a new style on each side": [[["restyle", "All sums", "Aside"]], [["restyle", "Two private", "Callout"]]],
  "a style changed, and used": [
    [["style_size", "Heading 2", 20]],
    [["add_paragraph", "We plan", "History", "Heading 2"]],
  ],
  "two styles changed": [[["style_size", "Heading 1", 22]], [["style_size", "Heading 2", 18]]],
  "cells of one row": [[rent], [["set_cell", "Rent", 2, "Legal"]]],
  "a row renamed, and its cell edited": [[["set_cell", "Rent", 0, "Rent and rates"]], [rent]],
  "a column renamed, and its cell edited": [[["set_cell", "Item", 1, "Cost a year"]], [rent]],
  "an empty cell filled, and its neighbour edited": [
    [["set_cell", "Total", 2, "Finance"]],
    [["set_cell", "Total", 1, "756,000"]],
  ],
  "a cell shaded and edited": [[["shade", "Rent", 1]], [rent]],
  "a row added above an edited one": [[training], [["set_cell", "Total", 1, "759,000"]]],
  "rows added at two places": [[training], [["add_row", "Rent", ["Cleaning", "7,500", "Estates"]]]],
  "a row deleted, and another edited": [[["delete_row", "Equipment"]], [rent]],
  "a row moved and edited": [[["move_row", "Rent", "Salaries"]], [rent]],
  "a column added, and a cell edited": [[notes], [rent]],
  "a column and a row added": [[notes], [training]],
  "a column deleted, and a cell edited": [[["delete_column", "Rent", 2]], [rent]],
  "a table deleted, and text edited": [
    [["delete_table", "Rent"]],
    [["replace", "until autumn", "autumn", "March"]],
  ],
  "a table on each side": [
    [
      [
        "add_table",
        "We plan",
        [
          ["Site", "Size"],
          ["Leeds Road", "900"],
        ],
        "Table Grid",
      ],
    ],
    [
      [
        "add_table",
        "Waiting times",
        [
          ["Year", "Weeks"],
          ["2024", "18"],
        ],
      ],
    ],
  ],
  "a picture deleted, and another added": [
    [["delete_picture", "Quotes are"]],
    [["add_picture", "We plan", 90, 30]],
  ],
  "a footnote on each side": [
    [["footnote", "in Leeds.", "Near the station."]],
    [["footnote", "last winter.", "Both in December."]],
  ],
  "a footnote edited, and one added before it": [
    [["replace", "900 replies", "900", "950"]],
    [["footnote", "in Leeds.", "Near the station."]],
  ],
  "a footnote and its sentence": [
    [["replace", "900 replies", "900", "950"]],
    [["replace", "have doubled", "doubled", "tripled"]],
  ],
  "two sentences of a footnote": [
    [["replace", "900 replies", "900", "950"]],
    [["replace", "regional survey", "regional", "national"]],
  ],
  "a comment on each side": [
    [["comment", "Dr. Shah", "Shah", "Has she agreed?"]],
    [["comment", "Two private", "Two", "Three, I think."]],
  ],
  "the same comment on two paragraphs": [
    [["comment", "Dr. Shah", "Shah", "Source?"]],
    [["comment", "Two private", "Two", "Source?"]],
  ],
  "two comments on one sentence": [
    [["comment", "Two private", "Two", "Three, I think."]],
    [["comment", "last winter", "winter", "Which year?"]],
  ],
  "a comment deleted, and its sentence edited": [
    [["delete_comment", "Which figures"]],
    [["replace", "Members asked", "Members", "Several"]],
  ],
  "a comment and its sentence": [
    [["replace", "Which figures", "meant", "wanted"]],
    [["replace", "Members asked", "Members", "Several"]],
  ],
  "tracked changes in one paragraph": [
    [["track", "clinic in Leeds", "Leeds", "York"]],
    [["track", "Dr. Shah", "Shah", "Moreno"]],
  ],
  "a tracked change accepted, and another sentence edited": [
    [["accept", "Replies take"]],
    [["replace", "Questions go", "Questions", "Queries"]],
  ],
  "the header and the text": [[["header", "Final version"]], [leeds]],
  "the header and a new footer": [[["header", "Final version"]], [["footer", "Confidential"]]],
  "the margin and the title property": [[["margin", 35]], [["title", "Second clinic"]]],
  "a landscape section, and the text": [[["add_landscape_section", "Appendix"]], [leeds]],
  "a landscape section, and the header": [
    [["add_landscape_section", "Appendix"]],
    [["header", "Final version"]],
  ],
  "a field and a bookmark": [
    [["add_xml", "We plan", field("PAGE", 1)]],
    [["bookmark", "Two private", "practices", "mark_rivals"]],
  ],
  "a mere save and an edit": [[], [leeds, rent, ["header", "Final version"]]],
};

const IN_LETTER = {
  "spaced paragraphs added at two places": [
    spaced("Delivery is", "The driver will ring ahead."),
    spaced("Payment is", "We accept transfers."),
  ],
  "a spaced paragraph added, and the next edited": [
    spaced("Delivery is", "The driver will ring ahead."),
    [["replace", "thirty days", "thirty", "ten"]],
  ],
  "a spaced paragraph deleted, and one added": [
    [["delete", "Delivery is", true]],
    spaced("Payment is", "We accept transfers."),
  ],
  "neighbouring spaced paragraphs deleted": [
    [["delete", "Delivery is", true]],
    [["delete", "Payment is", true]],
  ],
  "a spaced paragraph moved and edited": [
    [["move", ["Delivery is"], "Payment is", true]],
    [["replace", "first week", "first", "third"]],
  ],
  "a spaced paragraph moved, and its neighbour edited": [
    [["move", ["Delivery is"], "Please call", true]],
    [["replace", "thirty days", "thirty", "ten"]],
  ],
};

/** Additions at one place, which come in the order in which they landed. */
const IN_ORDER = {
  paragraphs: [
    [["add_paragraph", "Two private", "One has reopened."]],
    [["add_paragraph", "Two private", "Pharmacies help out."]],
  ],
  sentences: [
    [["add_sentence", "will lead it.", "She starts in June."]],
    [["add_sentence", "will lead it.", "Parking is free."]],
  ],
  items: [
    [["add_paragraph", "Order the", "Open the doors."]],
    [["add_paragraph", "Order the", "Tell the press."]],
  ],
  rows: [[training], [["add_row", "Salaries", ["Cleaning", "7,500", "Estates"]]]],
  columns: [[notes], [["add_column", "Rent", ["Due", "July", "August", "Monthly", ""]]]],
  sections: [
    [
      ["add_paragraph", null, "Risks", "Heading 1"],
      ["add_paragraph", null, "Nurses are scarce."],
    ],
    [
      ["add_paragraph", null, "Contacts", "Heading 1"],
      ["add_paragraph", null, "Ring the front desk."],
    ],
  ],
};

/** If the other side wins, its item stays but the list does not come back, which no edits in turn give. */
const ONLY_FIRST_WINS = true;

/** Two lists of edits that clash, and the place that is named. */
const CLASHING = {
  "one word": [
    [leeds],
    [["replace", "clinic in Leeds", "Leeds", "Hull"]],
    /section "Summary", paragraph "We plan.*sentence 1/,
  ],
  "the same edit twice": [[nurses], [nurses], /paragraph "Hire six nurses."/],
  "two words of a sentence": [
    [winter],
    [["replace", "Two private", "Two", "Five"]],
    /paragraph "Two private/,
  ],
  "a tracked and a plain change of a word": [[["track", "Dr. Shah", "Shah", "Wu"]], [shah], /sentence 3/],
  "a sentence deleted and edited": [[["delete_sentence", "Dr. Shah will lead it."]], [shah], /sentence 3/],
  "a paragraph deleted and commented on": [
    [["delete", "All sums"]],
    [["comment", "All sums", "pounds", "Euros?"]],
    /paragraph "All sums/,
  ],
  "a paragraph deleted and formatted": [
    [["delete", "All sums"]],
    [["format", "All sums", "pounds", "bold"]],
    /paragraph "All sums/,
  ],
  "words replaced and commented on": [
    [winter],
    [["comment", "last winter", "winter", "Sure?"]],
    /paragraph "Two private/,
  ],
  "a section deleted and added to": [
    [
      ["delete", "Other providers"],
      ["delete", "Two private"],
    ],
    [["add_paragraph", "Two private", "One has reopened."]],
    /Other providers/,
  ],
  "a paragraph moved to two places": [
    [["move", ["All sums"], "We plan"]],
    [["move", ["All sums"], "Questions go"]],
    /All sums/,
  ],
  "a paragraph moved and edited, and edited in place": [
    [["replace", "Two private", "Two", "Five"]],
    [winter, ["move", ["Two private"], "All sums"]],
    /Two private/,
  ],
  "two styles for a paragraph": [
    [["restyle", "All sums", "Quote"]],
    [["restyle", "All sums", "Aside"]],
    /paragraph "All sums.*style/,
  ],
  "a list deleted and added to": [
    [
      ["delete", "Eye care"],
      ["delete", "Dental"],
      ["delete", "Physiotherapy"],
    ],
    [["add_paragraph", "Dental", "Hearing tests take a month."]],
    /the list around paragraph "Hearing/,
    ONLY_FIRST_WINS,
  ],
  "a list moved to another section, and added to": [
    [["move", ["Eye care", "Dental", "Physiotherapy"], "We plan"]],
    [["add_paragraph", "Dental", "Hearing tests take a month."]],
    /the list around/,
    ONLY_FIRST_WINS,
  ],
  "a column replaced, and a row added": [
    [
      ["set_cell", "Item", 2, "Due"],
      ["set_cell", "Rent", 2, "May"],
      ["set_cell", "Equipment", 2, "June"],
      ["set_cell", "Salaries", 2, "July"],
    ],
    [training],
    /the columns/,
  ],
  "one cell": [[rent], [["set_cell", "Rent", 1, "58,000"]], /row "Rent", column Cost/],
  "an empty cell filled twice": [
    [["set_cell", "Total", 2, "Finance"]],
    [["set_cell", "Total", 2, "Board"]],
    /row "Total", column Owner/,
  ],
  "a row deleted and edited": [[["delete_row", "Rent"]], [rent], /row "Rent"/],
  "a column deleted and edited": [[["delete_column", "Rent", 1]], [rent], /column/],
  "a table deleted and added to": [[["delete_table", "Rent"]], [training], /table/],
  "one row added twice": [
    [training],
    [["add_row", "Salaries", ["Training", "12,000", "Personnel"]]],
    /row "Training"/,
  ],
  "the header": [[["header", "Final version"]], [["header", "Second draft"]], /the header/],
  "a new footer on each side": [[["footer", "Confidential"]], [["footer", "Page one"]], /the footer/],
  "a footnote": [
    [["replace", "900 replies", "900", "950"]],
    [["replace", "900 replies", "900", "870"]],
    /paragraph "Waiting/,
  ],
  "a comment deleted and edited": [
    [["delete_comment", "Which figures"]],
    [["replace", "Which figures", "meant", "wanted"]],
    /paragraph "The board/,
  ],
  "a style": [
    [["style_size", "Heading 1", 22]],
    [["style_size", "Heading 1", 18]],
    /style "heading 1", size/i,
  ],
  "the margin": [[["margin", 35]], [["margin", 30]], /page margin top/],
  "the title property": [[["title", "Second clinic"]], [["title", "Leeds"]], /the property title/],
};

/** A longer run, as by hand, tries both ways round, each program on each side, and a base that LibreOffice saved. */
const IS_LONG = process.env.CAIRN_TEST_PAIRS !== undefined;
const inLibreOffice = (edits) => (canEditInLibreOffice(edits) ? LIBRE_OFFICE : THEN_SAVED);

/** The pairs for one case. At least one side's edits are made in LibreOffice, or saved by it. */
function pairsOf({ edits: [first, second, where, onlyFirstWins], isOrdered, ...rest }, index) {
  const other = index % 4 < 2 ? PYTHON : LIKE_WORD;
  const choices = [
    [other, inLibreOffice(second)],
    [inLibreOffice(first), other],
    [inLibreOffice(first), inLibreOffice(second)],
  ];
  return (IS_LONG ? choices : [choices[index % 2]]).flatMap((programs) =>
    (IS_LONG ? [false, true] : [index % 3 === 0]).map((isSwapped) => {
      const [theirs, mine] = isSwapped ? [second, first] : [first, second];
      const winner = isSwapped && onlyFirstWins ? "mine" : "theirs";
      const edits = where
        ? { theirs: [], mine: [], clash: { theirs, mine }, winner, where }
        : { theirs, mine, right: isOrdered ? undefined : [...first, ...second] };
      return { ...rest, ...edits, programs: isSwapped ? programs.toReversed() : programs };
    }),
  );
}

const casesOf = (table, nameOf, extra = {}) =>
  Object.entries(table).map(([name, edits]) => ({ name: nameOf(name), edits, ...extra }));
const CASES = [
  ...casesOf(INDEPENDENT, (name) => `merge: ${name}`),
  ...casesOf(IN_LETTER, (name) => `merge: ${name}`, { isLetter: true }),
  ...casesOf(IN_ORDER, (name) => `keep ${name} that were added at one place`, { isOrdered: true }),
  ...casesOf(CLASHING, (name) => `clash, until one side wins: ${name}`),
];

describe.skipIf(lacksOfficePrograms())("two edits of a Word document", () => {
  const folder = scratchFolder();
  let results = [];

  beforeAll(async () => {
    const bases = [
      { name: "letter", edits: LETTER },
      { name: "report", edits: REPORT },
      { name: "converted", edits: REPORT, program: THEN_SAVED },
    ];
    const [letter, ...reports] = await writeDocuments(bases.slice(0, IS_LONG ? 3 : 2), folder);
    const pairs = CASES.flatMap(pairsOf).flatMap((pair) =>
      (pair.isLetter ? [letter] : reports).map((base) => ({ ...pair, base })),
    );
    results = await mergePairs(pairs, folder, { opensAll: IS_LONG });
  }, 1_800_000);

  test.each(CASES.map(({ name }) => name))("%s", (name) => {
    const own = results.filter((result) => result.name === name);
    expect(own.length).toBeGreaterThan(0);
    for (const { refusal, where, faults, files } of own) {
      if (where) expect(refusal?.clashes[0].where).toMatch(where);
      else expect(refusal?.reason).toBeUndefined();
      expect(files.merged).toBeDefined();
      expect(faults).toEqual([]);
    }
  });
});
