import { constants, inflateSync } from "node:zlib";
import { Writer } from "../../prose/writer.ts";
import { orOmit, type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import { joinLines, labelled, signed } from "../../text.ts";
import { HIDDEN_SLIDE, MasterTexts } from "../masters.ts";
import { writeObjectFile } from "./objects.ts";
import { type ArtRecord, childOf, findRecords, pictureStore, recordsIn } from "./office-art.ts";
import { liveRecords, stringIn, TYPE } from "./powerpoint-records.ts";
import { type Deck, type OutlineText, ShapeWriter, taggedRecords } from "./powerpoint-shapes.ts";
import { writeText } from "./powerpoint-text.ts";
import type { Storage } from "./storage.ts";

const ENCRYPTED_TOKEN = 0xf3d1c4df;
const LIST = { slides: 0, masters: 1, notes: 2 };
const MARGINS_OF = { slides: 3, notes: 4 };
const STRING = { author: 0, commentText: 1, address: 1, header: 1, footer: 2 };
const IS_HIDDEN = 0x4;
const SHOWS_MASTER = 0x1;
const MAX_OBJECT_BYTES = 256 * 2 ** 20;

interface ListedSlide {
  id: number;
  /** Absent if the file has lost it. */
  record?: ArtRecord;
  outline: OutlineText[];
}

/** PPT, slide by slide. No library on npm tells its slides apart. */
export function readPowerPoint(root: Storage, context: ReadContext): Reading {
  const [stream, user] = [root.stream("PowerPoint Document") as Buffer, root.stream("Current User")];
  if (user && user.length >= 16 && user.readUInt32LE(12) === ENCRYPTED_TOKEN) throw Unreadable.encrypted();
  // An embedded presentation may lack the pointer to its last save.
  const lastEdit = recordsIn(stream).findLast(({ type }) => type === TYPE.edit);
  const lastEditOffset =
    user && user.length >= 20
      ? user.readUInt32LE(16)
      : (lastEdit?.body.byteOffset ?? 0) - stream.byteOffset - 8;
  const { document, byId } = liveRecords(stream, lastEditOffset);
  const deck = readDeck(document, byId, root.stream("Pictures"), context);
  const list = (instance: number) =>
    listedSlides(document, instance, (id) => orOmit(context, "slides", () => byId(id)));
  const [notes, masters] = [LIST.notes, LIST.masters].map(
    (kind) => new Map(list(kind).map((one) => [one.id, one])),
  );
  const masterTexts = new MasterTexts();
  const parts = list(LIST.slides).map((slide, index) => {
    const atom = childOf(slide.record, TYPE.slideAtom)?.body;
    const margins = [
      childOf(slide.record, TYPE.headersFooters) ?? childOf(document, TYPE.headersFooters, MARGINS_OF.slides),
      index === 0 ? childOf(document, TYPE.headersFooters, MARGINS_OF.notes) : undefined,
    ];
    const own = joinLines([
      slideContent(slide, deck).text(),
      ...margins.map((margin) => labelled("Header", stringIn(margin, STRING.header))),
      ...margins.map((margin) => labelled("Footer", stringIn(margin, STRING.footer))),
    ]);
    const master = (atom?.[20] ?? 0) & SHOWS_MASTER ? masters?.get(atom?.readUInt32LE(12) ?? 0) : undefined;
    return joinLines([
      (childOf(slide.record, TYPE.showSettings)?.body[10] ?? 0) & IS_HIDDEN ? HIDDEN_SLIDE : "",
      own,
      masterTexts.linesOf(master, own, () => slideContent(master, deck, true)),
      slideContent(notes?.get(atom?.readUInt32LE(16) ?? 0), deck).text("Notes"),
      ...taggedRecords(slide.record, TYPE.comment).map((comment) =>
        signed(labelled("Comment", stringIn(comment, STRING.commentText)), stringIn(comment, STRING.author)),
      ),
    ]);
  });
  return { unit: "slide", parts };
}

function readDeck(
  document: ArtRecord,
  byId: (id: number) => ArtRecord,
  pictures: Buffer | undefined,
  context: ReadContext,
): Deck {
  const all = (type: number) => findRecords([document], type);
  const objects = new Map(all(TYPE.object).map(({ body }) => [body.readUInt32LE(8), body.readUInt32LE(16)]));
  // Videos are only linked.
  const sounds = findRecords(all(TYPE.embeddedSound), TYPE.media).map(({ body }) => body.readUInt32LE());
  const addressOf = (link: ArtRecord) => stringIn(link, STRING.address)?.replace(/^(?:#|\d+,\d+,).*/s, "");
  return {
    context,
    pictures: pictureStore([document], pictures),
    fonts: all(TYPE.font).map(({ body }) => body.toString("utf16le", 0, 64).replace(/\0.*/s, "")),
    links: new Map(
      all(TYPE.link).map((link) => [childOf(link, TYPE.linkId)?.body.readUInt32LE(), addressOf(link)]),
    ),
    writeObject(id, out) {
      const stored = objects.get(id);
      if (sounds.includes(id)) context.omit("a video or sound");
      const content = () => {
        const { instance, body } = byId(stored ?? 0);
        return instance
          ? inflateSync(body.subarray(4), {
              maxOutputLength: MAX_OBJECT_BYTES,
              finishFlush: constants.Z_SYNC_FLUSH,
            })
          : body;
      };
      return !!stored && writeObjectFile({ name: "object", content }, out, context);
    },
  };
}

function listedSlides(
  document: ArtRecord,
  instance: number,
  byId: (id: number) => ArtRecord | undefined,
): ListedSlide[] {
  const slides: ListedSlide[] = [];
  for (const record of recordsIn(childOf(document, TYPE.slideList, instance)?.body)) {
    const { type, body } = record;
    const outline = slides.at(-1)?.outline;
    if (type === TYPE.slidePersist)
      slides.push({ id: body.readUInt32LE(12), record: byId(body.readUInt32LE()), outline: [] });
    else if (type === TYPE.textHeader) outline?.push({ records: [] });
    else outline?.at(-1)?.records.push(record);
  }
  const numberings = taggedRecords(document, TYPE.numbering);
  for (const [at, owner] of taggedRecords(document, TYPE.numberingOwner).entries()) {
    const text = slides.find(({ id }) => id === owner.body.readUInt32LE())?.outline[owner.instance];
    if (text) text.numbering = numberings[at]?.body;
  }
  return slides;
}

function slideContent(slide: ListedSlide | undefined, deck: Deck, isMaster = false): Writer {
  const [unplaced, drawn] = [new Writer(), new Writer()];
  const drawing = childOf(slide?.record, TYPE.drawing);
  if (drawing) new ShapeWriter(deck, slide?.outline ?? [], isMaster).write(drawing, drawn);
  for (const { records, numbering, isWritten } of slide?.outline ?? [])
    if (!isWritten) writeText(records, numbering, deck, unplaced);
  unplaced.append(drawn);
  return unplaced;
}
