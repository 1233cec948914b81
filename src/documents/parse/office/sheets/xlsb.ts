import type { Run, Style } from "../../prose/marks.ts";
import { Cursor } from "../binary/cursor.ts";
import type { Part } from "../open-xml/part.ts";
import { type CellLooks, cellKey } from "./book.ts";
import { changesMeaning, fontStyle, runsOf } from "./fonts.ts";
import { marginLine } from "./margins.ts";
import { MAX_COLUMNS, type Sheet } from "./sheet.ts";

/** The record types of [MS-XLSB] that SheetJS skips or drops. */
const TYPE = {
  row: 0,
  sharedCell: 7,
  lastCell: 11,
  sharedString: 19,
  font: 43,
  format: 47,
  columns: 60,
  sheet: 156,
  margins: 479,
  cellFormats: 617,
};
const NO_STRING = 0xffffffff;

export function xlsbSheetIds(main: Part): string[] {
  return [...recordsOf(main)].flatMap(({ type, body }) =>
    type === TYPE.sheet ? wideString(new Cursor(body, 8)) : [],
  );
}

/** Reads an XLSB sheet's hidden rows and columns, header and footer, and fonts. */
export function xlsbDetails(main: Part): (sheet: Sheet, part: Part) => CellLooks {
  const fonts: Style[] = [];
  let cellFonts: (Style | undefined)[] = [];
  for (const { type, body } of recordsOf(main.related("styles")[0])) {
    if (type === TYPE.font)
      fonts.push(fontStyle(body.readUInt16LE(2), body.readUInt16LE(6), wideString(new Cursor(body, 21))));
    else if (type === TYPE.cellFormats) cellFonts = [];
    else if (type === TYPE.format) cellFonts.push(fonts[body.readUInt16LE(4)]);
  }
  const sharedRuns: (Run[] | undefined)[] = [];
  for (const { type, body } of recordsOf(
    fonts.some(changesMeaning) ? main.related("sharedStrings")[0] : undefined,
  )) {
    if (type === TYPE.sharedString) sharedRuns.push(richText(new Cursor(body), fonts));
  }
  return (sheet, part) => {
    const looks: CellLooks = new Map();
    let row = 0;
    for (const { type, body } of recordsOf(part)) {
      if (type === TYPE.row) {
        row = body.readUInt32LE();
        if (body.readUInt8(11) & 0x10) sheet.hiddenRows.add(row);
      } else if (type <= TYPE.lastCell) {
        const style = cellFonts[body.readUIntLE(4, 3)];
        const runs = type === TYPE.sharedCell ? sharedRuns[body.readUInt32LE(8)] : undefined;
        if (runs || changesMeaning(style)) looks.set(cellKey(row, body.readUInt32LE()), { style, runs });
      } else if (type === TYPE.columns && body.readUInt8(16) & 1) {
        for (
          let column = body.readUInt32LE();
          column <= Math.min(body.readUInt32LE(4), MAX_COLUMNS);
          column++
        )
          sheet.hiddenColumns.add(column);
      } else if (type === TYPE.margins) {
        const cursor = new Cursor(body, 2);
        sheet.after.push(
          ...new Set(
            Array.from({ length: 6 }, (_, at) =>
              marginLine(at % 2 ? "Footer" : "Header", wideString(cursor)),
            ),
          ),
        );
      }
    }
    return looks;
  };
}

function richText(cursor: Cursor, fonts: Style[]): Run[] | undefined {
  if (!(cursor.uint8() & 1)) return undefined;
  const text = wideString(cursor);
  return runsOf(
    text,
    cursor.repeat(cursor.uint32(), () => ({ start: cursor.uint16(), style: fonts[cursor.uint16()] })),
  );
}

function wideString(cursor: Cursor): string {
  const length = cursor.uint32();
  return length === NO_STRING ? "" : cursor.utf16(length);
}

function* recordsOf(part: Part | undefined): Generator<{ type: number; body: Buffer }> {
  const cursor = new Cursor(part?.file().content() ?? Buffer.alloc(0));
  // Seven bits in each byte, and the eighth says that more follow.
  const number = (): number => {
    const byte = cursor.uint8();
    return byte < 0x80 ? byte : byte - 0x80 + 0x80 * number();
  };
  while (!cursor.isDone) yield { type: number(), body: cursor.bytes(number()) };
}
