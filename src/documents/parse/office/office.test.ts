import { utils, write } from "@e965/xlsx";
import { unzipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { makePdf, makeZip, relations } from "../../../../test/support/documents.ts";
import { makeCompound, numbers, parse } from "../../../../test/support/parse.ts";

const run = (text, properties = "") => `<w:r><w:rPr>${properties}</w:rPr><w:t>${text}</w:t></w:r>`;
const paragraph = (content, properties = "") => `<w:p><w:pPr>${properties}</w:pPr>${content}</w:p>`;
const object = '<w:p><w:r><w:object><o:OLEObject r:id="r0"/></w:object></w:r></w:p>';

/** `parts` are pairs of a relation's type and the part's content. */
function docx(body, ...parts) {
  return makeZip({
    "_rels/.rels": relations(["officeDocument", "word/document.xml"]),
    "word/document.xml": `<w:document><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": relations(...parts.map(([type], at) => [type, `part${at}`])),
    ...Object.fromEntries(parts.map(([, content], at) => [`word/part${at}`, content])),
  });
}

const drawn = (x, y, text) =>
  Buffer.concat([
    numbers(4, 84, 76 + 2 * text.length, 0, 0, 0, 0, 0, 0, 0, x, y, text.length, 76, 0, 0, 0, 0, 0, 0),
    Buffer.from(text, "utf16le"),
  ]);
const EMF = Buffer.concat([
  numbers(4, 1, 44),
  Buffer.alloc(32),
  Buffer.from(" EMF"),
  drawn(0, 1, "Rope"),
  drawn(90, 1, "40"),
  drawn(0, 20, "Nails"),
]);

describe("Word", () => {
  test("lists count on across uses of one definition, until one restarts", async () => {
    const level = (at, format, text, more = "") =>
      `<w:lvl w:ilvl="${at}"><w:start w:val="1"/><w:numFmt w:val="${format}"/><w:lvlText w:val="${text}"/>${more}</w:lvl>`;
    const use = (id, more = "") => `<w:num w:numId="${id}"><w:abstractNumId w:val="0"/>${more}</w:num>`;
    const numbering = `<w:numbering><w:abstractNum w:abstractNumId="0">${level(0, "upperRoman", "%1.")}${level(1, "lowerLetter", "%1.%2", "<w:isLgl/>")}</w:abstractNum>
      ${use(1)}${use(2)}${use(3, '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="9"/></w:lvlOverride>')}</w:numbering>`;
    const item = (id, at, mark = "") =>
      paragraph(
        mark ? "" : run("x"),
        `<w:numPr><w:ilvl w:val="${at}"/><w:numId w:val="${id}"/></w:numPr>${mark}`,
      );
    const body = [
      item(1, 0),
      item(1, 0, "<w:rPr><w:del/></w:rPr>"),
      item(2, 0),
      item(2, 1),
      item(3, 0),
      item(3, 0),
    ].join("");
    expect((await parse(docx(body, ["numbering", numbering]))).text).toBe(
      "I. x\nII. x\n2.1 x\nIX. x\nX. x\n",
    );
  });

  test("a large first letter begins its word", async () => {
    const body = paragraph(run("H"), '<w:framePr w:dropCap="drop"/>') + paragraph(run("arbour"));
    expect((await parse(docx(body))).text).toBe("Harbour\n");
  });

  test("columns too narrow to see do not shift a row", async () => {
    const cell = (text, span) =>
      `<w:tc><w:tcPr><w:gridSpan w:val="${span}"/></w:tcPr>${paragraph(run(text))}</w:tc>`;
    const grid = [2000, 15, 2000].map((width) => `<w:gridCol w:w="${width}"/>`).join("");
    const rows = [
      cell("In", 2) + cell("Out", 1),
      cell("5", 1) + cell("7", 2),
      `<w:trPr><w:gridBefore w:val="2"/></w:trPr>${cell("9", 1)}`,
    ];
    const table = `<w:tbl><w:tblGrid>${grid}</w:tblGrid>${rows.map((row) => `<w:tr>${row}</w:tr>`).join("")}</w:tbl>`;
    expect((await parse(docx(table))).text).toBe("In | Out\n5 | 7\n | 9\n");
  });

  test.each([
    ['SYMBOL 109 \\f "Symbol"', "µ"],
    ["EQ \\f(1,\\r(3,x))", "1/(root(3)(x))"],
    ["MACROBUTTON NoMacro [Your name]", "[Your name]"],
    ['HYPERLINK "https://example.com" \\l "top" \\o "A tip"', "Link: <https://example.com#top>"],
  ])("the field %s shows without a stored result", async (code, shown) => {
    expect((await parse(docx(paragraph(`<w:fldSimple w:instr='${code}'/>`)))).text).toBe(`${shown}\n`);
  });

  test("equations read alike in each of their forms", async () => {
    const part = (name, text) => `<m:${name}><m:r><m:t>${text}</m:t></m:r></m:${name}>`;
    const current = `<m:oMath><m:f>${part("num", "a+1")}${part("den", "3")}</m:f></m:oMath>`;
    const line = (text) => [1, ...[...text].flatMap((one) => [2, 131, one.charCodeAt(0), 0]), 0];
    const fraction = (version, line) =>
      [version, 1, 1, 3, 10, 1, 3, 14, 0, 0, line("a+1"), line("3"), 0, 0, 0].flat();
    const oldLine = (text) => [1, ...[...text].flatMap((one) => [2, 131, one.charCodeAt(0)]), 0];
    const stream = Buffer.from([28, ...Array(27).fill(0), ...fraction(3, line)]);
    const oldObject = makeCompound({
      "\x01CompObj": `${" ".repeat(32)}Microsoft Equation`,
      "\x01Ole10Native": [0, 0, 0, 0, ...fraction(2, oldLine)],
    });
    const sources = [
      docx(paragraph(current)),
      docx(object, ["oleObject", makeCompound({ "Equation Native": stream })]),
      docx(object, ["oleObject", oldObject]),
      "<html><math><mfrac><mrow><mi>a</mi><mo>+</mo><mn>1</mn></mrow><mn>3</mn></mfrac></math>",
      String.raw`{\rtf1{\mmath{\*\moMath{\mf{\mnum{\mr a+1}}{\mden{\mr 3}}}}{\mmathPict x}}}`,
    ];
    for (const source of sources)
      expect(await parse(source)).toMatchObject({ status: "ready", text: "(a+1)/3\n" });
  });

  test("a file that was dropped into it is read", async () => {
    const pdf = makePdf(["Deep text"]);
    const native = Buffer.concat([
      numbers(4, 0),
      numbers(2, 2),
      Buffer.from("plan\0C:\\plan.pdf\0"),
      numbers(4, 0x30000, 0, pdf.length),
      pdf,
    ]);
    const parsed = await parse(docx(object, ["oleObject", makeCompound({ "\x01Ole10Native": native })]));
    expect(parsed).toMatchObject({ status: "ready", text: "Embedded: plan.pdf\nDeep text\n" });
  });

  test("a pasted drawing gives its text", async () => {
    const picture = paragraph('<w:r><w:pict><v:imagedata r:id="r0"/></w:pict></w:r>');
    expect((await parse(docx(picture + picture, ["image", EMF]))).text).toBe("Picture: Rope 40\nNails\n");
  });

  test.each([
    ["the element hologram", paragraph("<w:r><w:hologram/></w:r>")],
    ["the part word/part0", "", ["hologram", "<x/>"]],
    ["ink", paragraph("<w:r><w:contentPart/></w:r>")],
    ["an embedded object", object, ["oleObject", makeCompound({ Molecule: "x" })]],
    ["the characters of a symbol font", paragraph('<w:r><w:sym w:font="Rare" w:char="F041"/></w:r>')],
  ])("%s is named as not read", async (what, body, ...parts) => {
    const parsed = await parse(docx(paragraph(run("Text")) + body, ...parts));
    expect(parsed).toMatchObject({ status: "partial", reason: `Not read: ${what}.` });
  });

  test("reads the same as flat Open XML and as Word 2003 XML", async () => {
    const body = `<w:body>${paragraph(run("500", "<w:strike/>") + run("750"))}</w:body>`;
    const part = (name, xml) => `<pkg:part pkg:name="${name}"><pkg:xmlData>${xml}</pkg:xmlData></pkg:part>`;
    const flat = `<pkg:package xmlns:pkg="http://schemas.microsoft.com/office/2006/xmlPackage">
      ${part("/_rels/.rels", relations(["officeDocument", "word/document.xml"]))}${part("/word/document.xml", `<w:document>${body}</w:document>`)}</pkg:package>`;
    for (const xml of [flat, `<w:wordDocument xmlns:w="w">${body}</w:wordDocument>`])
      expect(await parse(`<?xml version="1.0"?>\n${xml}`, "xml")).toMatchObject({
        status: "ready",
        text: "~~500~~750\n",
      });
  });
});

describe("RTF", () => {
  test.each([
    [String.raw`{\fonttbl{\f1\fcharset204 Arial;}}\'e9{\f1\'e4\'e0}\uc2\u8364\'80\'80!`, "éда€!"],
    [
      String.raw`{\field{\*\fldinst FORMCHECKBOX {\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Insured`,
      "☒ Insured",
    ],
    [
      String.raw`\intbl\itap2 a\nestcell b\nestcell{\*\nesttableprops\trowd\cellx900\cellx1800\nestrow}\pard\intbl\cell\row`,
      "a | b",
    ],
    ["{\\*\\data \\é}a\\\\é", "a\\é"],
    ["Müller 会議 😀", "Müller 会議 😀"],
    [String.raw`a} \par b`, "a\nb"],
  ])("%s", async (content, text) => {
    expect(await parse(`{\\rtf1\\ansi ${content}}`)).toMatchObject({ status: "ready", text: `${text}\n` });
  });

  test("what follows its end is no text", async () => {
    expect(await parse("{\\rtf1 Body}é")).toMatchObject({ status: "ready", text: "Body\n" });
  });
});

describe.each(["xlsx", "xlsb", "xls"])("%s", (bookType) => {
  test("has what a number's format adds, and marks what is hidden", async () => {
    const formats = [
      '0.0"x"',
      "[$CHF-807] #,##0.00",
      "#,##0 zł",
      '#,##0.0,"k"',
      "#,##0.00;(#,##0.00)",
      '0 "days"',
    ];
    const sheet = utils.aoa_to_sheet(formats.map((z) => [{ t: "n", v: 1500, z }]));
    const book = utils.book_new(sheet, "S");
    book.Workbook = { Sheets: [{ Hidden: 1 }] };
    utils.book_append_sheet(book, utils.aoa_to_sheet([[1]]), "T");
    const { text } = await parse(write(book, { type: "buffer", bookType }));
    expect(text).toContain(
      "\n1500 (1500.0x)\n1500 (CHF 1,500.00)\n1500 (1,500 zł)\n1500 (1.5k)\n1500\n1500 (1500 days)\n",
    );
    // SheetJS does not write this to XLS.
    if (bookType !== "xls") expect(text).toContain("S\n[hidden sheet]\n");
  });
});

test("XLSB marks hidden rows and columns", async () => {
  const sheet = {
    ...utils.aoa_to_sheet([["a", "b"], ["c"]]),
    "!rows": [{}, { hidden: true }],
    "!cols": [{ wch: 5 }, { hidden: true }],
  };
  const { text } = await parse(write(utils.book_new(sheet, "S"), { type: "buffer", bookType: "xlsb" }));
  expect(text).toBe("[sheet 1]\nS\na | [hidden: b]\n[hidden row] c\n");
});

test("a tick box without a caption stands in its cell", async () => {
  const shape = (column, ticked) =>
    `<v:shape><x:ClientData ObjectType="Checkbox"><x:Anchor>${column}, 0, 0, 0</x:Anchor><x:Checked>${ticked}</x:Checked></x:ClientData></v:shape>`;
  const sheet = utils.aoa_to_sheet([["", "Mr", "", "Ms"]]);
  const parts = unzipSync(write(utils.book_new(sheet, "S"), { type: "buffer", bookType: "xlsx" }));
  const book = makeZip({
    ...parts,
    "xl/worksheets/_rels/sheet1.xml.rels": relations(["vmlDrawing", "boxes.vml"]),
    "xl/worksheets/boxes.vml": `<xml>${shape(0, 0)}${shape(2, 1)}</xml>`,
  });
  expect((await parse(book)).text).toBe("[sheet 1]\nS\n☐ | Mr | ☒ | Ms\n");
});

test("a slide's linked object gives the text of its picture", async () => {
  const linked = (content) => `<p:oleObj><p:link/>${content}</p:oleObj>`;
  const forms = `<mc:AlternateContent><mc:Choice Requires="v">${linked("")}</mc:Choice>
    <mc:Fallback>${linked('<p:pic><p:blipFill><a:blip r:embed="r0"/></p:blipFill></p:pic>')}</mc:Fallback></mc:AlternateContent>`;
  const deck = makeZip({
    "_rels/.rels": relations(["officeDocument", "ppt/presentation.xml"]),
    "ppt/presentation.xml": '<p:presentation><p:sldIdLst><p:sldId r:id="r0"/></p:sldIdLst></p:presentation>',
    "ppt/_rels/presentation.xml.rels": relations(["slide", "slide.xml"]),
    "ppt/slide.xml": `<p:sld><p:cSld><p:spTree><p:graphicFrame>${forms}</p:graphicFrame></p:spTree></p:cSld></p:sld>`,
    "ppt/_rels/slide.xml.rels": relations(["image", "preview.emf"]),
    "ppt/preview.emf": EMF,
  });
  expect(await parse(deck)).toMatchObject({ status: "ready", text: "[slide 1]\nPicture: Rope 40\nNails\n" });
});
