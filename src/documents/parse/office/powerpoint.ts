import { getOrInsert } from "../../../collections/get-or-insert.ts";
import { type Reading, Unreadable } from "../reading.ts";
import { joinLines, labelled, tableRow } from "../text.ts";
import { childOf, childrenOf, liveRecords, type PptRecord, TYPE } from "./powerpoint-records.ts";

const ENCRYPTED_TOKEN = 0xf3d1c4df;
const LIST = { slides: 0, notes: 2 };
const MARGINS_OF = { slides: 3, notes: 4 };
const STRING = { commentText: 1, header: 1, footer: 2 };

interface ListedSlide {
  id: number;
  record: PptRecord;
  /** The text of its placeholders, which the list holds in the slide's stead. */
  outline: string[];
}

/** PPT, slide by slide. No library on npm tells its slides apart. */
export function readPowerPoint(stream: Buffer, currentUser: Buffer): Reading {
  if (currentUser.readUInt32LE(12) === ENCRYPTED_TOKEN) throw Unreadable.encrypted();
  const { document, byId } = liveRecords(stream, currentUser.readUInt32LE(16));
  const list = (instance: number) => listedSlides(childOf(document, TYPE.slideList, instance), byId);
  const notesById = new Map(list(LIST.notes).map((notes) => [notes.id, slideText(notes)]));
  const parts = list(LIST.slides).map((slide, index) => {
    const notesId = childOf(slide.record, TYPE.slideAtom)?.body.readUInt32LE(16) ?? 0;
    const margins = [
      childOf(slide.record, TYPE.headersFooters) ?? childOf(document, TYPE.headersFooters, MARGINS_OF.slides),
      index === 0 ? childOf(document, TYPE.headersFooters, MARGINS_OF.notes) : undefined,
    ];
    return joinLines([
      slideText(slide),
      labelled("Notes", notesById.get(notesId)),
      ...margins.map((margin) => labelled("Header", stringIn(margin, STRING.header))),
      ...margins.map((margin) => labelled("Footer", stringIn(margin, STRING.footer))),
    ]);
  });
  return { unit: "slide", parts };
}

function listedSlides(list: PptRecord | undefined, byId: (id: number) => PptRecord): ListedSlide[] {
  const slides: ListedSlide[] = [];
  for (const record of list ? childrenOf(list) : []) {
    const { type, body } = record;
    const outline = slides.at(-1)?.outline;
    if (type === TYPE.slidePersist) {
      slides.push({ id: body.readUInt32LE(12), record: byId(body.readUInt32LE()), outline: [] });
    } else if (type === TYPE.textHeader) outline?.push("");
    else if (type === TYPE.textChars || type === TYPE.textBytes) outline?.splice(-1, 1, textOf(record, []));
  }
  return slides;
}

function slideText({ record, outline }: ListedSlide): string {
  const drawn = textOf(record, outline);
  return joinLines([...outline.filter((text) => !drawn.includes(text)), drawn]);
}

function textOf(record: PptRecord, outline: string[]): string {
  switch (record.type) {
    case TYPE.textChars:
    case TYPE.textBytes: {
      const text = record.body.toString(record.type === TYPE.textChars ? "utf16le" : "latin1");
      // A lone star stands in for a field, such as the slide's number.
      return text === "*" ? "" : text;
    }
    case TYPE.outlineTextRef:
      return outline[record.body.readUInt32LE()] ?? "";
    case TYPE.comment:
      return labelled("Comment", stringIn(record, STRING.commentText));
    case TYPE.shapeGroup:
      return groupText(record, outline);
    default:
      return joinLines(childrenOf(record).map((child) => textOf(child, outline)));
  }
}

/** A table is a group of text boxes. Those whose top edges are level make a row. */
function groupText(group: PptRecord, outline: string[]): string {
  const rows = new Map<number | PptRecord, { left: number; text: string }[]>();
  for (const shape of childrenOf(group)) {
    const isCell = shape.type === TYPE.shape && childOf(shape, TYPE.textbox);
    const anchor = isCell ? childOf(shape, TYPE.childAnchor)?.body : undefined;
    const key = anchor?.readInt32LE(4) ?? shape;
    getOrInsert(rows, key, () => []).push({
      left: anchor?.readInt32LE(0) ?? 0,
      text: textOf(shape, outline),
    });
  }
  const texts = [...rows.values()].map((row) => row.sort((a, b) => a.left - b.left).map(({ text }) => text));
  return joinLines(texts.map((cells) => (cells.length > 1 ? tableRow(cells) : cells.join())));
}

function stringIn(record: PptRecord | undefined, instance: number): string | undefined {
  return record && childOf(record, TYPE.string, instance)?.body.toString("utf16le");
}
