import type { FormState } from "../../prose/fields.ts";
import type { Writer } from "../../prose/writer.ts";
import type { ReadContext } from "../../reading.ts";
import { Cursor } from "./cursor.ts";
import {
  ART,
  type ArtRecord,
  findRecords,
  type Pictures,
  pictureStore,
  recordsIn,
  shapeId,
  shapesIn,
  writeShapeDetails,
} from "./office-art.ts";
import type { WordFile } from "./word-file.ts";

const PICTURE_HEADER_BYTES = 68;
const LINKED_PICTURE = 0x66;
const FORM = { text: 0, tickBox: 1, useDefault: 25 };

/** The shapes that float beside a DOC file's text. */
export class WordDrawings {
  readonly pictures: Pictures;
  /** By the position of each anchor: its shape, or the shapes of its group. */
  readonly anchored = new Map<number, ArtRecord[]>();

  constructor(file: WordFile) {
    const records = recordsIn(file.table("drawings"), 1);
    this.pictures = pictureStore(records, file.main);
    const outermost = findRecords(records, ART.group).flatMap(({ body }) => recordsIn(body));
    const byId = new Map(
      outermost.map((record) => shapesIn([record])).map((shapes) => [shapeId(shapes[0]), shapes]),
    );
    for (const [table, story] of [
      ["anchors", "body"],
      ["marginAnchors", "margins"],
    ] as const) {
      for (const { start, data } of file.entries(table, 26))
        this.anchored.set(file.story(story).start + start, byId.get(data.readUInt32LE()) ?? []);
    }
  }
}

/** A picture that lies in the text like a character. */
export function writeInlinePicture(data: Buffer, location: number, out: Writer, context: ReadContext): void {
  if (location + PICTURE_HEADER_BYTES > data.length) return;
  const stored = data.subarray(location, location + data.readUInt32LE(location));
  const nameBytes = stored[6] === LINKED_PICTURE ? 1 + (stored[PICTURE_HEADER_BYTES] ?? 0) : 0;
  const records = recordsIn(stored.subarray(PICTURE_HEADER_BYTES + nameBytes));
  for (const shape of shapesIn(records)) writeShapeDetails(shape, [], out, context);
  for (const picture of pictureStore(records)) if (picture) out.aside(context.picture(picture));
}

/** A form field's state. Other fields keep other data in its place. */
export function readFormState(data: Buffer, location: number): FormState | undefined {
  const cursor = new Cursor(data, location + PICTURE_HEADER_BYTES);
  if (cursor.at + 10 > data.length || cursor.uint32() !== 0xffffffff) return undefined;
  const flags = cursor.bytes(6).readUInt16LE();
  const [type, result] = [flags & 0x3, (flags >> 2) & 0x1f];
  if (type === FORM.text) return undefined;
  const skipText = () => cursor.utf16(cursor.uint16() + 1);
  skipText();
  const preset = cursor.uint16();
  const value = result === FORM.useDefault ? preset : result;
  if (type === FORM.tickBox) return { value, entries: [] };
  cursor.repeat(5, skipText);
  return {
    value,
    entries: cursor.repeat(cursor.bytes(6).readUInt16LE(2), () => cursor.utf16(cursor.uint16())),
  };
}
