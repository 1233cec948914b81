import type { Run, Style } from "../../prose/marks.ts";
import { Writer } from "../../prose/writer.ts";
import { orOmit, type ReadContext, type Reading } from "../../reading.ts";
import {
  ContinuedCursor,
  type ExcelRecord,
  substreams,
  TYPE,
  unicodeString,
} from "../binary/excel-records.ts";
import { writeObject } from "../binary/objects.ts";
import { pictureStore, recordsIn, shapesIn, writeShapeDetails } from "../binary/office-art.ts";
import type { Storage } from "../binary/storage.ts";
import { type CellLooks, cellKey, openBook, readBook } from "./book.ts";
import { changesMeaning, fontStyle, runsOf } from "./fonts.ts";
import { marginLine } from "./margins.ts";
import type { Sheet } from "./sheet.ts";
import { addObjects } from "./xls-objects.ts";

const CELL_TYPES = new Set([TYPE.formula, TYPE.sharedCell, TYPE.number, TYPE.label, TYPE.shortNumber]);
const EXCEL_97 = 0x600;

/** XLS. SheetJS reads the cells, and the rest is read here. */
export function readXls(bytes: Buffer, storage: Storage | undefined, context: ReadContext): Reading {
  const book = openBook(bytes);
  const { globals, sheets } = substreams(storage?.stream("Workbook") ?? storage?.stream("Book") ?? bytes);
  const isUnicode = globals[0]?.body.readUInt16LE() === EXCEL_97;
  const fonts = isUnicode ? orOmit(context, "fonts", () => readFonts(globals)) : undefined;
  const group = ofType(globals, TYPE.drawingGroup).flatMap(({ body, continued }) => [body, ...continued]);
  const pictures = pictureStore(recordsIn(Buffer.concat(group)));
  return readBook(book, context, (sheet, index) => {
    const records = sheets[index] ?? [];
    const out = new Writer();
    if (isUnicode) addObjects(sheet, records, storage?.stream("Ctls"), context);
    else if (ofType(records, TYPE.object).length > 0) context.omit("the drawings of Excel 95");
    const drawing = records.flatMap(({ type, body, continued }) =>
      type === TYPE.drawing ? [body, ...continued] : [],
    );
    for (const shape of shapesIn(recordsIn(Buffer.concat(drawing))))
      writeShapeDetails(shape, pictures, out, context);
    for (const [name, object] of storage?.storages() ?? []) {
      if (name.startsWith("MBD") && index === sheetHolding(name, sheets))
        writeObject(object, name, out, context);
      out.endParagraph();
    }
    sheet.after.push(out.text());
    addLayout(sheet, records, isUnicode);
    return fonts && readLooks(records, fonts);
  });
}

function ofType(records: ExcelRecord[], type: number): ExcelRecord[] {
  return records.filter((record) => record.type === type);
}

/** An object's record has the number that is in its storage's name. */
function sheetHolding(name: string, sheets: ExcelRecord[][]): number {
  const id = Buffer.from(name.slice(3), "hex").reverse();
  return Math.max(
    sheets.findIndex((records) => ofType(records, TYPE.object).some(({ body }) => body.includes(id))),
    0,
  );
}

function addLayout(sheet: Sheet, records: ExcelRecord[], isUnicode: boolean): void {
  const margins = new Set<string>();
  for (const { type, body } of records) {
    if (type === TYPE.row && body.readUInt8(12) & 0x20) sheet.hiddenRows.add(body.readUInt16LE());
    else if (type === TYPE.columns && body.readUInt8(8) & 1) {
      for (let column = body.readUInt16LE(); column <= body.readUInt16LE(2); column++)
        sheet.hiddenColumns.add(column);
    } else if ((type === TYPE.header || type === TYPE.footer) && body.length > 2) {
      const text = isUnicode ? unicodeString(body, 2, body.readUInt16LE()) : body.toString("latin1", 1);
      margins.add(marginLine(type === TYPE.header ? "Header" : "Footer", text));
    }
  }
  sheet.after.push(...margins);
}

interface Fonts {
  ofFormats: (Style | undefined)[];
  sharedRuns: (Run[] | undefined)[];
}

function readFonts(globals: ExcelRecord[]): Fonts | undefined {
  const fonts = ofType(globals, TYPE.font).map(({ body }) =>
    fontStyle(body.readUInt16LE(2), body.readUInt16LE(8), unicodeString(body, 15, body.readUInt8(14))),
  );
  if (!fonts.some(changesMeaning)) return undefined;
  // No font has the number 4.
  fonts.splice(4, 0, {});
  const ofFormats = ofType(globals, TYPE.format).map(({ body }) => fonts[body.readUInt16LE()]);
  const sharedRuns: Fonts["sharedRuns"] = [];
  const [strings] = ofType(globals, TYPE.sharedStrings);
  for (const cursor = strings && new ContinuedCursor(strings, 8); cursor && !cursor.isDone; ) {
    const [length, flags] = [cursor.uint16(), cursor.uint8()];
    const [runCount, phoneticBytes] = [flags & 0x8 ? cursor.uint16() : 0, flags & 0x4 ? cursor.uint32() : 0];
    const text = cursor.characters(length, (flags & 1) === 1);
    const changes = cursor.repeat(runCount, () => ({
      start: cursor.uint16(),
      style: fonts[cursor.uint16()],
    }));
    cursor.bytes(phoneticBytes);
    sharedRuns.push(runCount > 0 ? runsOf(text, changes) : undefined);
  }
  return { ofFormats, sharedRuns };
}

function readLooks(records: ExcelRecord[], { ofFormats, sharedRuns }: Fonts): CellLooks {
  const looks: CellLooks = new Map();
  for (const { type, body, isInChart } of records) {
    const count = type === TYPE.shortNumbers ? (body.length - 6) / 6 : Number(CELL_TYPES.has(type));
    for (let at = 0; at < count && !isInChart; at++) {
      const style = ofFormats[body.readUInt16LE(4 + 6 * at)];
      const runs = type === TYPE.sharedCell ? sharedRuns[body.readUInt32LE(6)] : undefined;
      if (runs || changesMeaning(style))
        looks.set(cellKey(body.readUInt16LE(), body.readUInt16LE(2) + at), { style, runs });
    }
  }
  return looks;
}
