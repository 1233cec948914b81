import { offsetPosition } from "../../prose/marks.ts";
import type { RowLayout } from "../../prose/story.ts";
import { Cursor } from "./cursor.ts";

/** Properties by their codes, which [MS-DOC] calls sprms. */
export type Properties = Map<number, Buffer>;

export const CHARACTER = {
  deleted: 0x0800,
  isFormData: 0x0806,
  isObject: 0x080a,
  struck: 0x0837,
  hidden: 0x083c,
  isSpecial: 0x0855,
  script: 0x2a48,
  doublyStruck: 0x2a53,
  offset: 0x4845,
  style: 0x4a30,
  font: 0x4a4f,
  location: 0x6a03,
  symbol: 0x6a09,
};
export const PARAGRAPH = {
  inTable: 0x2416,
  endsRow: 0x2417,
  endsInnerCell: 0x244b,
  endsInnerRow: 0x244c,
  listDepth: 0x260a,
  style: 0x4600,
  list: 0x460b,
  tableData: 0x646b,
  moreData: 0x6646,
  tableDepth: 0x6649,
  row: 0xd608,
};
/** By the top three bits of a code. With 0, a byte gives the length. */
const OPERAND_BYTES = [1, 1, 2, 4, 2, 2, 0, 3];
const CELL_BYTES = 20;

/** A list that is too long for its place lies in the stream `data`. */
export function readProperties(list: Buffer, data?: Buffer, properties: Properties = new Map()): Properties {
  for (let at = 0; at + 3 <= list.length; ) {
    const code = list.readUInt16LE(at);
    const fixed = OPERAND_BYTES[code >> 13];
    const isLong = code === PARAGRAPH.row && at + 4 <= list.length;
    const start = at + (fixed ? 2 : isLong ? 4 : 3);
    at = start + (fixed || (isLong ? Math.max(list.readUInt16LE(at + 2) - 1, 0) : list.readUInt8(at + 2)));
    if (at > list.length && !isLong) break;
    const operand = list.subarray(start, at);
    const offset =
      code === PARAGRAPH.moreData || code === PARAGRAPH.tableData ? operand.readUInt32LE() : Infinity;
    if (data && offset + 2 < data.length)
      readProperties(
        data.subarray(offset + 2, offset + 2 + data.readUInt16LE(offset)),
        undefined,
        properties,
      );
    else properties.set(code, operand);
  }
  return properties;
}

export function numberOf(properties: Properties, code: number): number | undefined {
  const operand = properties.get(code);
  return operand?.readUIntLE(0, operand.length);
}

/** Whether a switch is on, after each layer of styles has set it, kept it (128) or turned it over (129). */
export function isOn(layers: Properties[], code: number): boolean {
  return layers.reduce((state, layer) => {
    const value = numberOf(layer, code) ?? 0x80;
    return value < 0x80 ? value > 0 : state !== (value === 0x81);
  }, false);
}

export function positionOf(properties: Properties) {
  const script = numberOf(properties, CHARACTER.script);
  return script
    ? script === 1
      ? "raised"
      : "lowered"
    : offsetPosition(properties.get(CHARACTER.offset)?.readInt16LE() ?? 0);
}

export function rowLayout(properties: Properties): RowLayout {
  const row = properties.get(PARAGRAPH.row);
  if (!row?.length) return { edges: [], continued: new Set() };
  const cursor = new Cursor(row);
  const count = cursor.uint8();
  const edges = cursor.repeat(count + 1, () => cursor.bytes(2).readInt16LE());
  const continued = new Set<number>();
  for (let cell = 0; cell < count; cell++)
    if (((row[cursor.at + CELL_BYTES * cell] ?? 0) & 0x60) === 0x20) continued.add(cell);
  return { edges, continued };
}
