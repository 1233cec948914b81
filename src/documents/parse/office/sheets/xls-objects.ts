import { tickBox } from "../../prose/marks.ts";
import type { ReadContext } from "../../reading.ts";
import { chartText } from "../binary/charts.ts";
import { activeXIn } from "../binary/controls.ts";
import { ContinuedCursor, type ExcelRecord, TYPE } from "../binary/excel-records.ts";
import type { Place, Sheet } from "./sheet.ts";

const OBJECT = { tickBox: 11, radioButton: 12, comment: 25 };
/** The fields of an object's record. */
const FIELD = { flags: 0x08, source: 0x09, box: 0x0a, boxData: 0x12 };
const IS_IN_CONTROLS = 0x20;
const SHAPE_HEADER = Buffer.from("0af008000000", "hex");
const ANCHOR_HEADER = Buffer.from("10f012000000", "hex");

/** Text boxes, controls and charts. An object's shape comes before its record, and its text after. */
export function addObjects(
  sheet: Sheet,
  records: ExcelRecord[],
  controls: Buffer | undefined,
  context: ReadContext,
): void {
  let object: Buffer | undefined;
  let place: Place | undefined;
  // SheetJS reads the data of a chart that is a sheet of its own.
  const charts = [records.filter(({ type, isInChart }) => type === TYPE.chartText && !isInChart)];
  for (const record of records) {
    const { type, body, isInChart } = record;
    if (type === TYPE.begin) charts.push([]);
    if (isInChart) charts.at(-1)?.push(record);
    if (type === TYPE.drawing) place = placeIn(body, place);
    else if (type === TYPE.object) {
      object = body;
      const stored = controls && controlOf(body, controls);
      if (stored) sheet.control(place, activeXIn(stored, context));
    } else if (type === TYPE.objectText && object && object.readUInt16LE(4) !== OBJECT.comment) {
      const isBox = [OBJECT.tickBox, OBJECT.radioButton].includes(object.readUInt16LE(4));
      const text = new ContinuedCursor(record, body.length).characters(body.readUInt16LE(10), false);
      if (isBox) sheet.control(place, `${tickBox(isTicked(object))} ${text}`);
      else sheet.after.push(text);
    }
    // Once a sheet has many shapes, each is stored as a continuation of the object before it.
    if (type === TYPE.object || type === TYPE.objectText) place = placeIn(record.continued.at(-1), place);
  }
  sheet.after.push(...charts.map(chartText));
}

/** The cell that a shape starts in. One in a group has none. Shapes are cut across records, so headers are searched for. */
function placeIn(drawing: Buffer | undefined, last: Place | undefined): Place | undefined {
  if (!drawing?.includes(SHAPE_HEADER)) return last;
  const at = drawing.lastIndexOf(ANCHOR_HEADER);
  return at < 0 || at + 14 > drawing.length
    ? undefined
    : { column: drawing.readUInt16LE(at + 8), row: drawing.readUInt16LE(at + 12) };
}

function fieldsOf(object: Buffer): Map<number, Buffer> {
  const fields = new Map<number, Buffer>();
  for (let at = 0; at + 6 <= object.length; at += 4 + object.readUInt16LE(at + 2))
    fields.set(object.readUInt16LE(at), object.subarray(at + 4));
  return fields;
}

function isTicked(object: Buffer): boolean {
  const fields = fieldsOf(object);
  // Excel and LibreOffice keep the state in different fields.
  return [FIELD.box, FIELD.boxData].some((type) => fields.get(type)?.readUInt16LE() === 1);
}

/** An ActiveX control's part of the stream that holds them all. */
function controlOf(object: Buffer, controls: Buffer): Buffer | undefined {
  const fields = fieldsOf(object);
  const source = fields.get(FIELD.source);
  if (!source || !((fields.get(FIELD.flags)?.readUInt16LE() ?? 0) & IS_IN_CONTROLS)) return undefined;
  const afterFormula = 2 + source.readUInt16LE();
  const start = source.readUInt32LE(afterFormula);
  return controls.subarray(start, start + source.readUInt32LE(afterFormula + 4));
}
