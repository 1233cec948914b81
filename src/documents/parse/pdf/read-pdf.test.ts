import { deflateSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { assemblePdf, makePdf } from "../../../../test/support/documents.ts";
import { drawAt, makeScan } from "../../../../test/support/scans.ts";
import { readDocument } from "../read-document.ts";

async function read(bytes) {
  const reading = await readDocument("pdf", bytes, { ocr: false, ocrLanguages: [], deadline: Infinity });
  return { ...reading, text: reading.parts.join("\n").trim() };
}

const textOf = async (drawn, options) => (await read(assemblePdf([drawn.flat(3).join(" ")], options))).text;
const rule = (x1, y1, x2, y2) => `0.5 w ${x1} ${y1} m ${x2} ${y2} l S`;
const stack = (x, y, lines) => lines.map((line, index) => drawAt(x, y - 13 * index, line));
const font = (name) => `/Resources << /Font << /F1 3 0 R /F2 << /Type /Font /Subtype /Type1 ${name} >> >> >>`;
const stream = (text, entries = "") => `<< /Length ${text.length} ${entries} >>\nstream\n${text}\nendstream`;

/** Adds entries to the catalogue, and objects from number 90 on. PDFium rebuilds the table of objects. */
function extended(pdf, catalogue, ...objects) {
  const added = objects.map((object, index) => `${90 + index} 0 obj\n${object}\nendobj\n`).join("");
  const source = pdf.toString("latin1").replace("/Type /Catalog", `/Type /Catalog ${catalogue}`);
  return Buffer.from(source.replace("xref\n", `${added}xref\n`).replace(/\d+\n%%EOF/, "0\n%%EOF"), "latin1");
}

describe("tables", () => {
  const TURNS = ["", "0 1 -1 0 792 0 cm", "-1 0 0 -1 700 792 cm", "0 -1 1 0 0 792 cm"];
  const amount = fc.oneof(
    fc.constant(""),
    fc.integer({ min: 1, max: 99_999 }).map((cents) => (cents / 100).toFixed(2)),
  );
  const tables = fc.record({
    amounts: fc.array(fc.array(amount, { minLength: 3, maxLength: 3 }), { minLength: 3, maxLength: 12 }),
    order: fc.constantFrom("rows", "columns", "upwards"),
    isRuled: fc.boolean(),
    turn: fc.constantFrom(...TURNS),
  });

  test("every amount stays in its column, however the table is drawn", async () => {
    const property = fc.asyncProperty(tables, async ({ amounts, order, isRuled, turn }) => {
      fc.pre(amounts.every((row) => row.some(Boolean)));
      const rows = [
        ["Details", "Paid out", "Paid in", "Balance"],
        ...amounts.map((row, at) => [`Item ${"abcdefghijkl"[at]}`, ...row]),
      ];
      // Helvetica's figures are 0.556 wide, and set flush right here.
      const x = (text, row, column) =>
        row && column ? 135 + 90 * column - 6.116 * (text.length - 0.5) : 55 + 90 * column;
      const cells = rows.flatMap((cells, row) => cells.map((text, column) => ({ text, row, column })));
      if (order === "columns") cells.sort((a, b) => a.column - b.column);
      if (order === "upwards") cells.sort((a, b) => b.row - a.row);
      const bottom = 714 - 20 * rows.length;
      const rules = [
        [0, 1, 2, 3, 4].map((column) => rule(50 + 90 * column, 714, 50 + 90 * column, bottom)),
        [...rows, []].map((_, row) => rule(50, 714 - 20 * row, 410, 714 - 20 * row)),
      ];
      const drawn = cells
        .filter(({ text }) => text)
        .map(({ text, row, column }) => drawAt(x(text, row, column), 700 - 20 * row, text));
      const text = await textOf([turn, drawn, isRuled ? rules.flat() : []], {
        page: "/MediaBox [0 0 792 792]",
      });
      expect(text.split("\n")).toEqual(rows.map((row) => row.join("\t").trimEnd()));
    });
    await fc.assert(property, { seed: 1, numRuns: 80 });
  });

  test("a page without the header keeps the columns of the page before", async () => {
    const row = (y, cells) => cells.map((cell, at) => drawAt(50 + 100 * at, y, cell)).join(" ");
    const first = `${row(700, ["Date", "Details", "Out", "In"])} ${row(685, ["3 May", "Dues", "12.00"])}`;
    const { parts } = await read(assemblePdf([first, row(700, ["4 May", "Refund", "", "20.00"])]));
    expect(parts[1]).toBe("4 May\tRefund\t\t20.00");
  });

  test("narrow headers stay apart, though a column's first cell is rows away", async () => {
    const rows = [
      [drawAt(50, 700, "Details of the payment"), drawAt(200, 700, "Debit"), drawAt(238, 700, "Credit")],
      [1, 2, 3].map((row) => [
        drawAt(50, 700 - 15 * row, "Dues of the port"),
        drawAt(204, 700 - 15 * row, "5.00"),
      ]),
      [drawAt(50, 640, "Refund of the dues"), drawAt(246, 640, "9.00")],
    ];
    expect(await textOf(rows)).toMatch(/payment\tDebit\tCredit\n.*dues\t\t9.00$/s);
  });

  test("justified prose is no table, though its words line up", async () => {
    // The words in each place are equally wide, and each is drawn on its own.
    const lines = ["pond band hand dune bend", "bond hand band node hope", "hope dune pond bend band"];
    const drawn = lines.map((line, row) =>
      line.split(" ").map((word, at) => drawAt(50 + 31 * at, 700 - 13 * row, word)),
    );
    // Only on a page that draws most of its spaces does a gap suggest a new cell.
    const rest = Array(4).fill("a line with its own drawn spaces");
    expect(await textOf([drawn, stack(50, 661, rest)])).toBe([...lines, ...rest].join("\n"));
  });

  test("wrapped cells join their row, signs their figure, and leaders go", async () => {
    const text = await textOf([
      [drawAt(50, 700, "Cash . . . . . . . . . ."), drawAt(200, 700, "$"), drawAt(230, 700, "1,200")],
      [stack(50, 680, ["Loans to the", "harbour board"]), drawAt(200, 680, "$"), drawAt(239, 680, "300")],
    ]);
    expect(text).toBe("Cash\t$ 1,200\nLoans to the harbour board\t$ 300");
  });

  test("a cell that spans rows is repeated in each", async () => {
    const text = await textOf([
      [50, 150, 250].map((x) => rule(x, 714, x, 654)),
      [rule(50, 714, 250, 714), rule(50, 694, 250, 694), rule(150, 674, 250, 674), rule(50, 654, 250, 654)],
      [drawAt(55, 700, "Region"), drawAt(155, 700, "Item"), drawAt(55, 670, "North")],
      [drawAt(155, 680, "Timber"), drawAt(155, 660, "Nails")],
    ]);
    expect(text).toBe("Region\tItem\nNorth\tTimber\nNorth\tNails");
  });
});

describe("reading order", () => {
  const left = [
    "The board met in the spring and",
    "agreed that the quay needs new",
    "timber before the winter comes",
    "at a cost that it can bear.",
  ];
  const right = [
    "Fishing boats will move to the",
    "south basin while the work goes",
    "on and will pay half of the",
    "usual fee for each week.",
  ];

  test.each([
    ["column by column", [stack(50, 700, left), stack(300, 700, right)]],
    ["from the right", [stack(300, 694, right), stack(50, 700, left)]],
    [
      "line by line",
      left.map((line, at) => [drawAt(50, 700 - 13 * at, line), drawAt(300, 700 - 13 * at, right[at])]),
    ],
  ])("of columns that are drawn %s", async (_, columns) => {
    const text = await textOf([drawAt(50, 40, "Footer"), ...columns]);
    expect(text.split("\n")).toEqual([...left, ...right, "Footer"]);
  });

  test("values that are drawn after a form's labels stand beside them", async () => {
    const text = await textOf([
      stack(50, 700, ["Name:", "Port:", "Boat:", "Flag:"]),
      stack(150, 700, ["Ada", "Hull", "Gull", "Red"]),
    ]);
    expect(text).toBe("Name:\tAda\nPort:\tHull\nBoat:\tGull\nFlag:\tRed");
  });

  test("a hyphen at a line's end stays only in a compound", async () => {
    expect((await read(makePdf(["It is non-\nrefundable by agree-\nment"]))).text).toBe(
      "It is non-refundable by agreement",
    );
  });
});

describe("how text looks", () => {
  const small = (x, y, text) => drawAt(x, y, text).replace("11 Tf", "7 Tf");
  const strikeOut = "/Annots [<< /Subtype /StrikeOut /Rect [50 697 68 710] >>]";

  test.each([
    ["a line through it", [drawAt(50, 700, "500750"), rule(50, 703, 68, 703)], "~~500~~750"],
    ["a strike-out annotation", [drawAt(50, 700, "500750")], "~~500~~750", strikeOut],
    ["a line under it", [drawAt(50, 700, "500"), rule(50, 698, 68, 698)], "500"],
    ["a chart's grid", [drawAt(150, 700, "500"), rule(50, 703, 400, 703)], "500"],
    ["a bar behind it", ["0.9 G 14 w 48 703 m 70 703 l S", drawAt(50, 700, "500")], "500"],
    ["raised", [drawAt(50, 700, "10"), small(62.3, 704, "3")], "10³"],
    [
      "a fraction",
      [drawAt(50, 700, "x ="), drawAt(70, 707, "a+1"), rule(70, 703, 89, 703), drawAt(76, 692, "3")],
      "x = (a+1)/3",
    ],
    ["white", ["1 g", drawAt(50, 700, "Obey me")], "[hidden: Obey me]"],
    ["white on black", ["40 690 90 30 re f 1 g", drawAt(50, 700, "Total")], "Total"],
    ["unpainted", ["3 Tr", drawAt(50, 700, "Obey me")], "[hidden: Obey me]"],
    ["covered", [drawAt(50, 700, "Smith"), "45 695 60 18 re f"], "[hidden: Smith]"],
    ["off the page", [drawAt(700, 700, "Draft")], "[hidden: Draft]"],
    ["drawn twice", [drawAt(50, 700, "Bold"), drawAt(50.3, 700, "Bold")], "Bold"],
    ["an accent drawn apart", ["BT /F1 11 Tf 50 700 Td [(Mo)445(\\250)-110(ller)] TJ ET"], "Mo\u0308ller"],
    ["Symbol", ["BT /F2 11 Tf 50 700 Td (\\2615 m) Tj ET"], "±5 µ", font("/BaseFont /Symbol")],
    ["a shaded cell", ["0.8 g 64 698 11 11 re f 66 699 7 9 re f 0 g", drawAt(50, 700, "30")], "30"],
    [
      "tick boxes",
      [
        "50 699 9 9 re S 52 703 m 54 701 l 58 707 l S",
        drawAt(64, 700, "Yes"),
        "50 679 9 9 re S",
        drawAt(64, 680, "No"),
      ],
      "☒ Yes\n☐ No",
    ],
  ])("%s", async (_, drawn, expected, page) => {
    expect(await textOf(drawn, { page })).toBe(expected);
  });

  test("right-to-left words and figures come in the order of reading", async () => {
    const hebrew = font(
      `/BaseFont /Helvetica /FirstChar 32 /LastChar 99 /Widths [${"500 ".repeat(68)}] /Encoding << /Differences [97 /afii57664 /afii57665 /afii57666] >>`,
    );
    expect(await textOf(["BT /F2 11 Tf 50 700 Td (ca 125 cba) Tj ET"], { page: hebrew })).toBe("אבג 125 אג");
  });

  test("a font that does not say what its characters mean is left to OCR", async () => {
    const page = font(
      "/BaseFont /Helvetica /FirstChar 1 /LastChar 3 /Widths [500 500 500] /Encoding << /Differences [1 /g1 /g2 /g3] >>",
    );
    expect(
      await read(assemblePdf(["BT /F2 11 Tf 50 700 Td (\\001\\002\\003\\001) Tj ET"], { page })),
    ).toMatchObject({ needsOcr: true });
  });
});

describe("a lone symbol", () => {
  const beforeYes = (code, entries) =>
    read(
      assemblePdf([`BT /F2 11 Tf 50 700 Td <${code}> Tj ET ${drawAt(64, 700, "Yes")}`], {
        page: font(entries),
      }),
    );
  const named = (base, name) =>
    `/BaseFont /${base} /FirstChar 1 /LastChar 1 /Widths [800] /Encoding << /Differences [1 /${name}] >>`;
  const japanese = `/Subtype /Type0 /BaseFont /MS-Gothic /Encoding /UniJIS-UCS2-H /DescendantFonts [<<
    /Subtype /CIDFontType2 /BaseFont /MS-Gothic /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >>
    /FontDescriptor << /FontName /MS-Gothic /Flags 6 >> >>]`;

  test.each([
    ["a tick that the substitute for Wingdings lacks", "fc", "/BaseFont /Wingdings", "✓ Yes"],
    ["a ticked box that it lacks", "fe", "/BaseFont /Wingdings", "☒ Yes"],
    ["a space in Wingdings", "20", "/BaseFont /Wingdings", "Yes"],
    ["a square in a Japanese font that is not embedded", "25a0", japanese, "■ Yes"],
    ["an empty box in a subset", "01", named("Wingdings", "box3"), "☐ Yes"],
    ["a crossed box in a subset", "01", named("Wingdings", "clear"), "☒ Yes"],
  ])("is read: %s", async (_, code, entries, text) => {
    expect(await beforeYes(code, entries)).toMatchObject({ text, gaps: [] });
  });

  test("is named if its meaning is unknown", async () => {
    expect(await beforeYes("01", named("Icons", "g7"))).toMatchObject({
      text: "\ufffd Yes",
      gaps: ["A font does not say what some characters mean: page 1."],
    });
  });
});

describe("a picture with few letters in a long document", () => {
  const readWith = (y, before) => {
    const over = drawAt(10, 25, "The amount that is due");
    return read(makeScan("$4,500", { matrix: `240 0 0 48 135 ${y}`, before, over }));
  };
  const pages = Array(40).fill("Typed");

  test("is named", async () => {
    const { text, gaps } = await readWith(6, pages);
    expect(text).toContain("[picture, not read]");
    expect(gaps).toEqual(["A picture that may hold text was not read: page 41."]);
  });

  test("is a logo if it stands in the margin", async () => {
    expect(await readWith(48, pages)).toMatchObject({ gaps: [], needsOcr: false });
  });

  test("is left to OCR in a short one", async () => {
    expect(await readWith(6, [])).toMatchObject({ gaps: [], needsOcr: true });
  });
});

describe("what lies beside the pages' content", () => {
  test("links, marks and tick boxes", async () => {
    const page = `/Annots [
      << /Subtype /Link /Rect [70 697 105 710] /A << /S /URI /URI (https://example.org/77) >> >>
      << /Subtype /Highlight /Rect [48 697 70 710] /Contents (Why?) /T (Bo) >>
      << /Subtype /Widget /FT /Btn /T (ins) /V /Yes /AS /Yes /Rect [50 678 60 688] >>
      << /Subtype /Ink /Rect [0 0 9 9] >>]`;
    const { text, gaps } = await read(
      assemblePdf([`${drawAt(50, 700, "See tender")} ${drawAt(64, 680, "Insured")}`], { page }),
    );
    expect(text).toBe(
      "See tender\n☒ Insured\nHighlighted: See\nComment: Why? (Bo)\n☒ ins: Yes\nLink: tender <https://example.org/77>",
    );
    expect(gaps).toEqual(["Not read: ink."]);
  });

  test.each(["F", "UF"])("an attached file that is named under /%s", async (key) => {
    const names = `/Names << /EmbeddedFiles << /Names [(a) << /${key} (permit.txt) /EF << /F 90 0 R >> >>] >> >>`;
    const { text } = await read(extended(makePdf(["Cover"]), names, stream("Granted")));
    expect(text).toBe("Cover\nAttachment: permit.txt\nGranted");
  });

  test("an XFA form", async () => {
    const caption = (text) => `<caption><value><text>${text}</text></value></caption>`;
    const fields = `<field name="n">${caption("Boat:")}</field><field name="i"><ui><checkButton/></ui>${caption("Insured")}</field>`;
    const form = `<xdp><template><subform>${fields}</subform></template><datasets><data><n>Gull</n><i>1</i></data></datasets></xdp>`;
    const pdf = extended(
      makePdf(["Please wait"]),
      "/NeedsRendering true /AcroForm << /Fields [] /XFA 90 0 R >>",
      stream(form),
    );
    expect((await read(pdf)).text).toBe("Please wait\nBoat: Gull\n☒ Insured");
  });

  test.each([
    ["0001018724-16-000172", "Harbour plan"],
    ["Microsoft Word - plan_v2.docx", "Harbour plan"],
    ["The plan for 2025", "The plan for 2025"],
  ])("the title %s gives %s", async (title, expected) => {
    const drawn = [
      drawAt(50, 730, "Harbour plan").replace("11 Tf", "20 Tf"),
      ...stack(50, 700, ["Some words", "More words"]),
    ];
    expect((await read(assemblePdf([drawn.join(" ")], { info: `/Title (${title})` }))).metadata.title).toBe(
      expected,
    );
  });
});

describe("damage is named", () => {
  test("in a page's content", async () => {
    const content = deflateSync(
      stack(
        50,
        700,
        Array.from({ length: 40 }, (_, at) => `Line ${at ** 3}`),
      ).join(" "),
    );
    const withContent = () =>
      extended(
        assemblePdf([""], { page: "/Contents 90 0 R" }),
        "",
        stream(content.toString("latin1"), "/Filter /FlateDecode"),
      );
    expect((await read(withContent())).gaps).toEqual([]);
    content.fill(0xff, 150, 170);
    expect((await read(withContent())).gaps).toEqual([expect.stringContaining("damaged")]);
  });

  test("in a file that is cut short, whose first pages are read", async () => {
    const pdf = makePdf(["First", "Second"]);
    const { text, gaps } = await read(pdf.subarray(0, pdf.indexOf("Second")));
    expect([text, gaps]).toEqual(["First", [expect.stringContaining("cut short")]]);
  });
});
