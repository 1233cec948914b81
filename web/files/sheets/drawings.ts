import { type Worksheet, XlsxWorkbook } from "@silurus/ooxml/xlsx";
import wasmUrl from "../../../node_modules/@silurus/ooxml/dist/xlsx_parser_bg.wasm";
import { fetchBytes, sharpnessFor } from "../documents/paged.ts";
import type { Drawing } from "./sheet.ts";

const EMU_PER_PX = 9525;
const MAX_DRAWINGS = 40;
const MAX_SIDE_PX = 2000;
/** The library draws its own row numbers and column letters, which are cut off. */
const MARGIN = { left: 50, top: 22 };
const ROWS_EACH = 120;
const KINDS = ["charts", "images", "shapeGroups"] as const;
const NAMES = { charts: "Chart", images: "Picture", shapeGroups: "Shape" };
const EMPTY: Partial<Worksheet> = {
  ...{
    rows: [],
    mergeCells: [],
    conditionalFormats: [],
    tables: [],
    sparklineGroups: [],
    commentRefs: [],
    colStyleRanges: [],
  },
  ...{ charts: [], images: [], shapeGroups: [], rowHeights: {}, defaultRowHeight: 15 },
  ...{ showGridlines: false, rightToLeft: false, freezeRows: 0, freezeCols: 0 },
};

type Anchor = NonNullable<Worksheet[(typeof KINDS)[number]]>[number];

/** The charts, pictures and shapes of a sheet, each painted on a canvas. */
export async function paintDrawings(url: string, index: number, signal: AbortSignal): Promise<Drawing[]> {
  const book = await XlsxWorkbook.load(await fetchBytes(url, signal), { wasmUrl, signal });
  try {
    const sheet = await book.getWorksheet(index);
    const all = KINDS.flatMap((kind) =>
      (sheet[kind] ?? []).map((anchor: Anchor) => ({ kind, anchor, ...sizeOf(sheet, anchor) })),
    );
    const chosen = all.slice(0, MAX_DRAWINGS);
    // The library paints only parts of sheets, so the sheet is emptied and each drawing is given rows of its own.
    Object.assign(sheet, structuredClone(EMPTY));
    for (const [place, { kind, anchor, width, height }] of chosen.entries()) {
      const row = place * ROWS_EACH;
      const corner = { fromRow: row, toRow: row, fromCol: 0, toCol: 0, fromRowOff: 0, fromColOff: 0 };
      (sheet[kind] as Anchor[]).push({
        ...anchor,
        ...corner,
        toColOff: width * EMU_PER_PX,
        toRowOff: height * EMU_PER_PX,
      });
    }
    const drawings: Drawing[] = [];
    for (const [place, { kind, anchor, width, height }] of chosen.entries()) {
      signal.throwIfAborted();
      const title = "chart" in anchor && anchor.chart.title;
      drawings.push({
        name: title ? `${NAMES[kind]}: ${title}` : NAMES[kind],
        canvas: await paint(book, index, place * ROWS_EACH, width, height),
        at: { row: anchor.fromRow, column: anchor.fromCol },
        offset: { left: anchor.fromColOff / EMU_PER_PX, top: anchor.fromRowOff / EMU_PER_PX },
        width,
        height,
      });
    }
    return drawings;
  } finally {
    book.destroy();
  }
}

/** In the pixels of a spreadsheet's own window. */
function sizeOf(sheet: Worksheet, anchor: Anchor) {
  const widthOf = (column: number) =>
    7 *
    (sheet.colWidths[column] ??
      sheet.colWidthRanges?.find(({ min, max }) => min <= column && column <= max)?.width ??
      Math.max(sheet.defaultColWidth, 9.14));
  const heightOf = (row: number) => ((sheet.rowHeights[row] ?? sheet.defaultRowHeight) * 4) / 3;
  function between(from: number, to: number, emu: number, sizeOf: (line: number) => number): number {
    let size = emu / EMU_PER_PX;
    for (let line = from; line < Math.min(to, from + MAX_SIDE_PX); line++) size += sizeOf(line + 1);
    return Math.round(Math.max(1, Math.min(size, MAX_SIDE_PX)));
  }
  return {
    width: between(anchor.fromCol, anchor.toCol, anchor.toColOff - anchor.fromColOff, widthOf),
    height: between(anchor.fromRow, anchor.toRow, anchor.toRowOff - anchor.fromRowOff, heightOf),
  };
}

async function paint(book: XlsxWorkbook, index: number, row: number, width: number, height: number) {
  const dpr = sharpnessFor(width, height);
  const whole = document.createElement("canvas");
  const size = { width: width + MARGIN.left, height: height + MARGIN.top, dpr };
  await book.renderViewport(whole, index, { row: row + 1, col: 1, rows: ROWS_EACH, cols: 100 }, size);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: width * dpr,
    height: height * dpr,
  });
  canvas.getContext("2d")?.drawImage(whole, -MARGIN.left * dpr, -MARGIN.top * dpr);
  return canvas;
}
