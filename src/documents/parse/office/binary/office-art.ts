import { constants, inflateSync } from "node:zlib";
import { bitmapFile } from "../../bitmap.ts";
import type { Writer } from "../../prose/writer.ts";
import { type InnerFile, type ReadContext, Unreadable } from "../../reading.ts";
import { Cursor } from "./cursor.ts";

/** The record types of [MS-ODRAW], the drawings of DOC, XLS and PPT. */
export const ART = {
  store: 0xf001,
  group: 0xf003,
  shape: 0xf004,
  storeEntry: 0xf007,
  shapeId: 0xf00a,
  options: 0xf00b,
  textbox: 0xf00d,
  childAnchor: 0xf00f,
  clientData: 0xf011,
  moreOptions: 0xf122,
};
const PROPERTY = { wordArt: 0xc0, picture: 0x104, description: 0x381 };
const PICTURE_EXTENSIONS: Record<number, string> = {
  61466: "emf",
  61467: "wmf",
  61468: "pict",
  61469: "jpg",
  61470: "png",
  61471: "bmp",
  61481: "tif",
  61482: "jpg",
};
const HEADER_BYTES = 8;
const CONTAINER_VERSION = 0xf;

/** PowerPoint's own records have the same header. */
export interface ArtRecord {
  type: number;
  /** Tells records of one type apart. */
  instance: number;
  isContainer: boolean;
  body: Buffer;
}

export function recordAt(bytes: Buffer, offset: number): ArtRecord {
  const [flags, type] = [bytes.readUInt16LE(offset), bytes.readUInt16LE(offset + 2)];
  const start = offset + HEADER_BYTES;
  const body = bytes.subarray(start, start + bytes.readUInt32LE(offset + 4));
  return { type, instance: flags >> 4, isContainer: (flags & 0xf) === CONTAINER_VERSION, body };
}

/** `gap` is the number of bytes between two records. */
export function recordsIn(bytes: Buffer | undefined, gap = 0): ArtRecord[] {
  const records: ArtRecord[] = [];
  for (let offset = 0; bytes && offset + HEADER_BYTES <= bytes.length; ) {
    const record = recordAt(bytes, offset);
    records.push(record);
    offset += HEADER_BYTES + record.body.length + gap;
  }
  return records;
}

export function childOf(
  record: ArtRecord | undefined,
  type: number,
  instance?: number,
): ArtRecord | undefined {
  return recordsIn(record?.body).find(
    (child) => child.type === type && child.instance === (instance ?? child.instance),
  );
}

/** The outermost records of a type. */
export function findRecords(records: ArtRecord[], type: number): ArtRecord[] {
  return records.flatMap((record) =>
    record.type === type ? record : record.isContainer ? findRecords(recordsIn(record.body), type) : [],
  );
}

export function shapesIn(records: ArtRecord[]): ArtRecord[] {
  return findRecords(records, ART.shape);
}

export function shapeId(shape: ArtRecord | undefined): number | undefined {
  return childOf(shape, ART.shapeId)?.body.readUInt32LE();
}

export type Pictures = (InnerFile | undefined)[];

/** A file's pictures, by their number less one. Those that do not lie in the list itself lie in `stream`. */
export function pictureStore(records: ArtRecord[], stream?: Buffer): Pictures {
  return findRecords(records, ART.storeEntry).map(({ body }, index) => {
    if (body.length < 36) return undefined;
    const [own, offset] = [36 + body.readUInt8(33), body.readUInt32LE(28)];
    if (body.length >= own + HEADER_BYTES) return pictureFile(recordAt(body, own), index);
    return stream && offset + HEADER_BYTES <= stream.length
      ? pictureFile(recordAt(stream, offset), index)
      : undefined;
  });
}

function pictureFile({ type, instance, body }: ArtRecord, index: number): InnerFile | undefined {
  const extension = PICTURE_EXTENSIONS[type];
  // An odd instance has a second checksum.
  const data = body.subarray(instance % 2 ? 32 : 16);
  const content = (maxOutputLength: number) => {
    if (extension === "pict") throw new Unreadable("unsupported", "No parser reads PICT pictures.");
    if (extension === "bmp") return bitmapFile(data.subarray(1));
    if (extension !== "emf" && extension !== "wmf") return data.subarray(1);
    return data[32] === 0
      ? inflateSync(data.subarray(34), { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH })
      : data.subarray(34);
  };
  return extension ? { name: `picture${index + 1}.${extension}`, content } : undefined;
}

/** Each property is a number, which for some is the length of their bytes. */
export function shapeProperties(
  shape: ArtRecord | undefined,
): Map<number, { value: number; bytes?: Buffer }> {
  const properties = new Map<number, { value: number; bytes?: Buffer }>();
  for (const { type, instance, body } of recordsIn(shape?.body)) {
    if (type !== ART.options && type !== ART.moreOptions) continue;
    const cursor = new Cursor(body);
    for (let [left, at] = [Math.min(instance, Math.floor(body.length / 6)), 6 * instance]; left > 0; left--) {
      const [id, value] = [cursor.uint16(), cursor.uint32()];
      const bytes = id & 0x8000 ? body.subarray(at, at + value) : undefined;
      at += bytes?.length ?? 0;
      properties.set(id & 0x3fff, { value, bytes });
    }
  }
  return properties;
}

/** A shape's WordArt, its description and its picture. */
export function writeShapeDetails(
  shape: ArtRecord,
  pictures: Pictures,
  out: Writer,
  context: ReadContext,
): void {
  const properties = shapeProperties(shape);
  for (const id of [PROPERTY.wordArt, PROPERTY.description])
    out.aside(properties.get(id)?.bytes?.toString("utf16le").replace(/\0.*/s, "") ?? "");
  const picture = pictures[(properties.get(PROPERTY.picture)?.value ?? 0) - 1];
  if (picture) out.aside(context.picture(picture));
}
