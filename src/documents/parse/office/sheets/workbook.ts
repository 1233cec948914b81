import { readFormulas } from "../../../../formulas/read-formulas.ts";
import { Flow } from "../../markup/flow.ts";
import { allText, childAt, childrenOf, type Element, findAll, parseXml, textOf } from "../../markup/tree.ts";
import { tickBox } from "../../prose/marks.ts";
import type { Reading } from "../../reading.ts";
import { spoilWorker } from "../../spoiled.ts";
import { oneLine } from "../../text.ts";
import { drawingDialect, drawingText } from "../open-xml/drawing.ts";
import { activeXText, writeEmbedded } from "../open-xml/objects.ts";
import type { Part } from "../open-xml/part.ts";
import { openBook, readBook, type SheetDetails } from "./book.ts";
import type { Place, Sheet } from "./sheet.ts";
import { xlsbDetails, xlsbSheetIds } from "./xlsb.ts";
import { xlsxDetails } from "./xlsx.ts";

const CONTROLS = /<((?:\w+:)?controls)>.*<\/\1>/s;

/** XLSX or, without a `root`, XLSB. SheetJS reads the cells, and the rest is read here. */
export async function readWorkbook(main: Part, root: Element | undefined, bytes: Buffer): Promise<Reading> {
  const ids = root
    ? childrenOf(childAt(root, "sheets")).map(({ attributes }) => attributes.relation)
    : xlsbSheetIds(main);
  const parts = ids.map((id) => main.target(id));
  const detailsOf = (root ? xlsxDetails : xlsbDetails)(main);
  const details: SheetDetails = (sheet, index) => {
    const part = parts[index];
    if (!part) return undefined;
    addDrawings(sheet, part);
    // Pictures that lie in cells are listed for the whole workbook.
    if (index === 0) sheet.after.push(...main.related("richValueRel").flatMap(picturesOf));
    return detailsOf(sheet, part);
  };
  // A formula without a stored value is a stub.
  const book = openBook(bytes, { sheetStubs: root !== undefined });
  if (!root) return readBook(book, main.context, details);
  const formulas = await readFormulas(book, {
    settings: findAll(root, "calcPr")[0]?.attributes ?? {},
    hasCalculationChain: main.related("calcChain").length > 0,
    sheetXml: (index) => main.zip.text(parts[index]?.name ?? ""),
    calculate: async (book) => (await import("./calculator.ts")).calculateInTime(book),
  });
  if (formulas.gaps.length > 0) spoilWorker();
  return readBook(book, main.context, details, formulas);
}

function addDrawings(sheet: Sheet, part: Part): void {
  // SheetJS reads these.
  for (const comments of part.related("comments", "threadedComment")) comments.file();
  const flow = new Flow(drawingDialect(part));
  for (const [id, { type }] of part.relations) {
    if (type === "oleObject" || type === "package") writeEmbedded(part, id, flow);
    flow.out.endParagraph();
  }
  sheet.after.push(...part.related("drawing").map(drawingText), flow.out.text());
  addFormControls(sheet, part);
}

/** Each follows the row that it lies on. */
function addFormControls(sheet: Sheet, part: Part): void {
  const kindOf = (shape: Element) => childAt(shape, "ClientData")?.attributes.ObjectType ?? "Note";
  const shapes = part.related("vmlDrawing").flatMap((drawing) => findAll(drawing.xml(), "shape"));
  const controls = shapes.filter((shape) => !/^(?:Note|Pict|Rect)$/.test(kindOf(shape)));
  // LibreOffice stores a tick only here, and in the same order.
  const settings = controls.some((shape) => textOf(shape, "Checked")) ? [] : part.related("ctrlProp");
  for (const [index, shape] of controls.entries()) {
    const isTicked =
      textOf(shape, "Checked")?.trim() === "1" || settings[index]?.xml()?.attributes.checked === "Checked";
    const box = /^(?:Checkbox|Radio)$/.test(kindOf(shape)) ? tickBox(isTicked) : "";
    sheet.control(placeOf(shape), `${box} ${oneLine(allText(childAt(shape, "textbox")))}`);
  }
  addActiveXControls(sheet, part, shapes);
}

function addActiveXControls(sheet: Sheet, part: Part, shapes: Element[]): void {
  const ids = [...part.relations].flatMap(([id, { type }]) => (type === "control" ? [id] : []));
  if (ids.length === 0) return;
  const listed = findAll(parseXml(CONTROLS.exec(part.zip.text(part.name))?.[0] ?? ""), "control");
  const shapeIds = new Map(
    listed.map(({ attributes }) => [attributes.relation, `_x0000_s${attributes.shapeId}`]),
  );
  const byId = new Map(shapes.map((shape) => [shape.attributes.spid ?? shape.attributes.id, shape]));
  for (const id of ids) sheet.control(placeOf(byId.get(shapeIds.get(id))), activeXText(part.target(id)));
}

/** A shape in a group has none. */
function placeOf(shape: Element | undefined): Place | undefined {
  const [column, , row] = (textOf(shape, "Anchor") ?? "")
    .split(",")
    .map((one) => Math.abs(Number.parseInt(one, 10)));
  return column !== undefined && row !== undefined && column + row >= 0 ? { row, column } : undefined;
}

function picturesOf(part: Part): string[] {
  return part.related("image").map((picture) => part.context.picture(picture.file()));
}
