import { groupBy } from "../../../../collections/group-by.ts";
import { cellsByEdges, type PlacedCell, writeTable } from "../../prose/table.ts";
import { Writer } from "../../prose/writer.ts";
import { orOmit, type ReadContext } from "../../reading.ts";
import {
  ART,
  type ArtRecord,
  childOf,
  findRecords,
  type Pictures,
  recordsIn,
  shapeProperties,
  writeShapeDetails,
} from "./office-art.ts";
import { TYPE } from "./powerpoint-records.ts";
import { type TextResources, writeText } from "./powerpoint-text.ts";

const TABLE_PROPERTY = 0x39f;
const FOOTER = 9;
/** In 576ths of an inch. */
const MIN_COLUMN = 24;

export interface Deck extends TextResources {
  context: ReadContext;
  pictures: Pictures;
  /** Returns false if the object's preview is all that can be read. */
  writeObject(id: number, out: Writer): boolean;
}

/** The text of a placeholder, which the list of slides holds in the slide's stead. */
export interface OutlineText {
  records: ArtRecord[];
  numbering?: Buffer;
  isWritten?: boolean;
}

/** Writes the shapes of one slide, page of notes or master. */
export class ShapeWriter {
  constructor(
    private readonly deck: Deck,
    private readonly outline: OutlineText[],
    private readonly isMaster = false,
  ) {}

  write(record: ArtRecord, out: Writer): void {
    if (record.type === ART.shape) orOmit(this.deck.context, "shapes", () => this.writeShape(record, out));
    else if (record.type === ART.group && this.writeAsTable(record, out)) return;
    else if (record.isContainer) for (const child of recordsIn(record.body)) this.write(child, out);
  }

  private writeShape(shape: ArtRecord, out: Writer): void {
    const { deck } = this;
    const data = childOf(shape, ART.clientData);
    // A master's placeholders hold only prompts, except for a footer.
    if (this.isMaster && (childOf(data, TYPE.placeholder)?.body[4] ?? FOOTER) !== FOOTER) return;
    const records = recordsIn(childOf(shape, ART.textbox)?.body);
    const listed =
      this.outline[records.find(({ type }) => type === TYPE.outlineTextRef)?.body.readUInt32LE() ?? -1];
    if (listed) listed.isWritten = true;
    const numbering = taggedRecords(data, TYPE.numbering)[0]?.body ?? listed?.numbering;
    writeText(listed?.records ?? records, numbering, deck, out);
    const object = childOf(data, TYPE.objectReference);
    const isRead = object && deck.writeObject(object.body.readUInt32LE(), out);
    writeShapeDetails(shape, isRead ? [] : deck.pictures, out, deck.context);
    out.link(deck.links.get(childOf(childOf(data, TYPE.action), TYPE.actionAtom)?.body.readUInt32LE(4)));
    out.endParagraph();
  }

  /** A table is a group of boxes. Those whose top edges are level make a row. */
  private writeAsTable(group: ArtRecord, out: Writer): boolean {
    const [own, ...shapes] = recordsIn(group.body);
    const boxes = shapes.flatMap((shape) => {
      const anchor = shape.type === ART.shape ? childOf(shape, ART.childAnchor)?.body : undefined;
      const [left = 0, top = 0, right = 0, bottom = 0] = [0, 4, 8, 12].map((at) => anchor?.readInt32LE(at));
      return right > left && bottom > top ? { shape, left, top, right, bottom } : [];
    });
    if (!shapeProperties(own).has(TABLE_PROPERTY) || boxes.length === 0) return false;
    const levels = [...groupBy(boxes, ({ top }) => top)].sort(([a], [b]) => a - b);
    const rows = levels.map(([top, starting]) => {
      const continuing = boxes.filter((box) => box.top < top && box.bottom > top + MIN_COLUMN);
      const cells = [...starting, ...continuing].map((box): PlacedCell => {
        const content = new Writer();
        if (box.top === top) this.writeShape(box.shape, content);
        return { content, left: box.left, right: box.right, continues: box.top < top };
      });
      return cells.sort((a, b) => a.left - b.left);
    });
    writeTable(out, cellsByEdges(rows, MIN_COLUMN));
    return true;
  }
}

/** What later versions added lies in tags, which older ones keep unread. */
export function taggedRecords(record: ArtRecord | undefined, type: number): ArtRecord[] {
  return findRecords(recordsIn(record?.body), TYPE.tagData).flatMap(({ body }) =>
    findRecords(recordsIn(body), type),
  );
}
