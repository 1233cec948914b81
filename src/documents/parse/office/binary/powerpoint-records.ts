import { type ArtRecord, childOf, recordAt } from "./office-art.ts";

/** The record types of [MS-PPT] that lead to text. */
export const TYPE = {
  slideAtom: 0x03ef,
  slidePersist: 0x03f3,
  showSettings: 0x03f9,
  drawing: 0x040c,
  objectReference: 0x0bc1,
  placeholder: 0x0bc3,
  outlineTextRef: 0x0f9e,
  textHeader: 0x0f9f,
  textChars: 0x0fa0,
  textStyles: 0x0fa1,
  textBytes: 0x0fa8,
  numbering: 0x0fac,
  numberingOwner: 0x0faf,
  font: 0x0fb7,
  string: 0x0fba,
  object: 0x0fc3,
  linkId: 0x0fd3,
  link: 0x0fd7,
  headersFooters: 0x0fd9,
  linkRange: 0x0fdf,
  slideList: 0x0ff0,
  action: 0x0ff2,
  actionAtom: 0x0ff3,
  edit: 0x0ff5,
  media: 0x1004,
  embeddedSound: 0x100f,
  tagData: 0x138b,
  comment: 0x2ee0,
};

export function stringIn(record: ArtRecord | undefined, instance: number): string | undefined {
  return childOf(record, TYPE.string, instance)?.body.toString("utf16le");
}

/**
 * Finds the records of the latest save. A file keeps earlier saves too,
 * and with them text that its author has deleted.
 */
export function liveRecords(stream: Buffer, lastEditOffset: number) {
  const offsets = new Map<number, number>();
  const seen = new Set<number>();
  for (let offset = lastEditOffset; offset > 0 && !seen.has(offset); ) {
    seen.add(offset);
    const edit = recordAt(stream, offset).body;
    const directory = recordAt(stream, edit.readUInt32LE(12)).body;
    for (let at = 0; at < directory.length; ) {
      const run = directory.readUInt32LE(at);
      const [firstId, count] = [run & 0xfffff, run >>> 20];
      for (let index = 0; index < count; index++) {
        if (!offsets.has(firstId + index))
          offsets.set(firstId + index, directory.readUInt32LE(at + 4 + 4 * index));
      }
      at += 4 + 4 * count;
    }
    offset = edit.readUInt32LE(8);
  }
  const byId = (id: number) => recordAt(stream, offsets.get(id) ?? stream.length);
  return { byId, document: byId(recordAt(stream, lastEditOffset).body.readUInt32LE(16)) };
}
