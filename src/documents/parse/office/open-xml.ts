import { type Dialect, flatten, type Role, roles } from "../markup/flatten.ts";
import { type Element, findAll, textOf } from "../markup/tree.ts";
import { type Reading, Unreadable } from "../reading.ts";
import { joinLines, labelled, tableRow } from "../text.ts";
import type { Package } from "./package.ts";

const ROLES = new Map<string, Role>([
  // A fallback repeats the content before it for older programs.
  ...roles("hidden", "Fallback pPr del moveFrom"),
  ...roles({ text: "\n" }, "br cr"),
  ...roles({ text: "\t" }, "tab ptab"),
  ["noBreakHyphen", { text: "-" }],
  ["p", "block"],
  ["tr", "row"],
  ["tc", "cell"],
]);

/** Word's and the drawing layer's markup, which name their elements alike. */
const OPEN_XML: Dialect = {
  roleOf({ name, attributes }) {
    if (name === "cNvPr" && attributes.descr) return { text: `${attributes.descr}\n` };
    return name === "fld" && attributes.type === "slidenum" ? "hidden" : ROLES.get(name);
  },
  text: (characters, { name }) => (name === "t" || name === "text" ? characters : ""),
};

const READERS: [mainPart: RegExp, read: (zip: Package, main: string) => Reading | Promise<Reading>][] = [
  [/workbook[^/]*$/i, readWorkbook],
  [/presentation[^/]*$/i, readPresentation],
  [/^word\/|^document[^/]*$/i, readWordDocument],
];

/** DOCX, PPTX, XLSX and XLSB, with their templates and macro-enabled kin. */
export async function readOpenXml(zip: Package, main: string): Promise<Reading> {
  const read = READERS.find(([mainPart]) => mainPart.test(main))?.[1];
  if (!read) throw new Unreadable("unsupported", "No parser reads this kind of Office file.");
  const core = zip.xml(zip.related("", "core-properties")[0] ?? "docProps/core.xml");
  const [title, author, created, modified] = ["title", "creator", "created", "modified"].map((name) =>
    textOf(core, name),
  );
  return { ...(await read(zip, main)), metadata: { title, author, created, modified } };
}

async function readWordDocument(zip: Package, main: string): Promise<Reading> {
  const { readProse } = await import("./prose.ts");
  const margin = (type: string, label: string) => [
    ...new Set(zip.related(main, type).map((part) => labelled(label, flatten(zip.xml(part), OPEN_XML)))),
  ];
  const body = await readProse(zip.bytes, "docx");
  const lines = [...margin("header", "Header"), body, ...margin("footer", "Footer"), ...comments(zip, main)];
  return { parts: [joinLines(lines)], count: Number(textOf(zip.xml("docProps/app.xml"), "Pages")) };
}

function readPresentation(zip: Package, main: string): Reading {
  const partsById = new Map(zip.relations(main).map(({ id, part }) => [id, part]));
  const [list] = findAll(zip.xml(main), "sldIdLst");
  const slides = (list ? findAll(list, "sldId") : []).map((slide) => partsById.get(relationId(slide)) ?? "");
  const parts = slides.map((slide) => {
    const notes = zip.related(slide, "notesSlide").map((part) => flatten(zip.xml(part), OPEN_XML));
    return joinLines([drawingText(zip, slide), labelled("Notes", joinLines(notes)), ...comments(zip, slide)]);
  });
  const gaps = slides.flatMap((slide, index) => (zip.has(slide) ? [] : [`Slide ${index + 1} is missing.`]));
  return { unit: "slide", parts, gaps };
}

async function readWorkbook(zip: Package, main: string): Promise<Reading> {
  const { readSheets, readXlsx } = await import("./sheets.ts");
  const workbook = zip.xml(main);
  const partsById = new Map(zip.relations(main).map(({ id, part }) => [id, part]));
  const sheets = findAll(workbook, "sheet").map((sheet) => partsById.get(relationId(sheet)));
  const settings = findAll(workbook, "calcPr")[0]?.attributes ?? {};
  const hasCalculationChain = zip.related(main, "calcChain").length > 0;
  const reading = zip.has(main)
    ? await readXlsx(zip.bytes, sheets, { settings, hasCalculationChain })
    : readSheets(zip.bytes);
  const parts = reading.parts.map((cells, index) => {
    const sheet = sheets[index];
    const drawings = sheet ? zip.related(sheet, "drawing") : [];
    return joinLines([cells, ...drawings.map((drawing) => drawingText(zip, drawing))]);
  });
  return { ...reading, parts };
}

function relationId({ attributes }: Element): string {
  return Object.entries(attributes).find(([name]) => name.endsWith(":id"))?.[1] ?? "";
}

/** The text of shapes and tables, then of the diagrams and charts among them. */
function drawingText(zip: Package, part: string): string {
  const shapes = [part, ...zip.related(part, "diagramData")].map((one) => flatten(zip.xml(one), OPEN_XML));
  return joinLines([...shapes, ...zip.related(part, "chart").map((chart) => chartText(zip.xml(chart)))]);
}

function chartText(chart: Element): string {
  const values = (series: Element, ...names: string[]) =>
    findAll(series, ...names)
      .flatMap((data) => findAll(data, "v"))
      .map((value) => value.children.join(""));
  const rows = findAll(chart, "ser").flatMap((series) => [
    tableRow(["", ...values(series, "cat", "xVal")]),
    tableRow([values(series, "tx")[0] ?? "", ...values(series, "val", "yVal")]),
  ]);
  return joinLines([flatten(chart, OPEN_XML), ...new Set(rows)]);
}

function comments(zip: Package, part: string): string[] {
  return zip
    .related(part, "comments")
    .flatMap((list) => findAll(zip.xml(list), "comment", "cm"))
    .map((comment) => labelled("Comment", flatten(comment, OPEN_XML)));
}
