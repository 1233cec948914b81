import { readFormulas } from "../../../../formulas/read-formulas.ts";
import { Flow } from "../../markup/flow.ts";
import { allText, childAt, childrenOf, type Element, findAll, textOf } from "../../markup/tree.ts";
import { tickBox } from "../../prose/marks.ts";
import type { Reading } from "../../reading.ts";
import { oneLine } from "../../text.ts";
import { drawingDialect, drawingText } from "../open-xml/drawing.ts";
import { activeXText, writeEmbedded } from "../open-xml/objects.ts";
import type { Part } from "../open-xml/part.ts";
import { openBook, readBook, type SheetDetails } from "./book.ts";
import type { Sheet } from "./sheet.ts";
import { xlsbDetails, xlsbSheetIds } from "./xlsb.ts";
import { xlsxDetails } from "./xlsx.ts";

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
  sheet.after.push(
    ...part.related("drawing").map(drawingText),
    flow.out.text(),
    ...part.related("control").map(activeXText),
  );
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
    const row = Number(textOf(shape, "Anchor")?.split(",")[2]) || 0;
    sheet.note(row, `${box} ${oneLine(allText(childAt(shape, "textbox")))}`);
  }
}

function picturesOf(part: Part): string[] {
  return part.related("image").map((picture) => part.context.picture(picture.file()));
}
