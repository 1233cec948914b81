import { hash } from "node:crypto";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isRelationshipId } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { blockNode } from "../merge/nodes.ts";
import type { Block, InlineObject } from "../model.ts";
import { describeDrawing, targetOf } from "./drawings.ts";
import { textIn } from "./elements.ts";
import { noteReference } from "./note-reference.ts";
import type { Version } from "./version.ts";

const RANGE_EDGE = /^w:(bookmark|commentRange|move(?:From|To)Range|perm|customXml\w+Range)(Start|End)$/;
/** Programs put these bookmarks in for their own use. */
export const PRIVATE_BOOKMARK = /^(_GoBack|_Hlk|_Hlt|__DdeLink|__UnoMark|__Fieldmark|OLE_LINK)/;
const NOTE_MARKS = /^w:(footnoteRef|endnoteRef|annotationRef)$/;
/** Ids, and traces of editing. */
const BOOKKEEPING =
  /^(id|name|w:id|w:rsid\w*|w14:(paraId|textId|anchorId)|wp14:\w+Id|o:(spid|gfxdata)|ShapeID|ObjectID|relativeHeight)$/;

/** Reads the text of a note or a text box. */
export type StoryOf = (origin: Version, element: XmlElement) => Block;

export function isRangeEdge({ name }: XmlElement): boolean {
  return RANGE_EDGE.test(name);
}

/** Where a bookmark, a comment or a tracked move begins or ends. */
export function rangeEdge(element: XmlElement, origin: Version): InlineObject {
  const [, kind = "", end] = RANGE_EDGE.exec(element.name) ?? [];
  const edge = end === "End" ? "end" : "start";
  const id = element.attributes["w:id"];
  const name = origin.rangeNames.get(`${kind} ${id}`) ?? "";
  const meaning =
    {
      bookmark: PRIVATE_BOOKMARK.test(name) ? "" : `${edge} of bookmark ${name}`,
      commentRange: `${edge} of comment by ${origin.comments.byId.get(id)?.author}`,
    }[kind] ?? `${edge} of ${kind} ${element.attributes["w:edGrp"] ?? element.attributes["w:ed"] ?? ""}`;
  const anchor = `${edge} ${rangeKey(kind, id, origin)}`;
  return {
    origin,
    element,
    isInRun: false,
    meaning,
    shown: kind === "bookmark" && edge === "start" ? `bookmark ${name}` : "",
    anchor,
    edge,
  };
}

/** The same for a range in every version. */
export function rangeKey(kind: string, id: string | undefined, origin: Version): string {
  const name =
    kind === "commentRange" ? origin.comments.byId.get(id)?.key : origin.rangeNames.get(`${kind} ${id}`);
  return `${kind} ${name ?? id}`;
}

/** Anything in a run but text and fields. */
export function inlineObject(element: XmlElement, origin: Version, storyOf: StoryOf): InlineObject {
  const plain = { origin, element, isInRun: true };
  const kind = /^w:(footnote|endnote|comment)Reference$/.exec(element.name)?.[1];
  const note = kind && origin.note(kind, element.attributes["w:id"]);
  const drawing = element.name === "w:drawing" ? element : element.child("mc:Choice", "w:drawing");
  if (NOTE_MARKS.test(element.name)) return { ...plain, meaning: "", shown: "" };
  if (element.name === "w:br") {
    const shown = `${element.attributes["w:type"] ?? "line"} break`;
    return { ...plain, meaning: shown + (element.attributes["w:clear"] ?? ""), shown };
  }
  // A note cannot hold another, and one that held itself would never end.
  if (note && origin.partOf(element) !== origin.partOf(note))
    return noteReference({ ...plain, meaning: "", shown: "" }, blockNode(storyOf(origin, note)));
  const frame = drawing?.children[0];
  if (!frame) return otherObject(element, origin);
  const boxes = frame.descendants("w:txbxContent").map((box) => storyOf(origin, box));
  return { ...plain, ...describeDrawing(frame, boxes, origin), detail: digest(element, origin) };
}

/** What is not understood is compared as it is written, with all that it refers to. */
export function otherObject(element: XmlElement, origin: Version): InlineObject {
  const words = element
    .descendants()
    .flatMap(({ name, text }) => (/:t$/.test(name) ? text : []))
    .join("");
  const name = element.name.startsWith("m:") ? "equation" : element.name === "w:tbl" ? "table" : "object";
  const shown = words ? `${name}: ${words}` : name;
  const detail = digest(element, origin);
  // LibreOffice drops an equation's formatting.
  const outline = () =>
    element
      .descendants()
      .flatMap((one) =>
        /^m:(?!\w*Pr$|[rt]$)/.test(one.name) && !one.parent?.name.endsWith("Pr") ? one.name : [],
      );
  const embedded = element.child("o:OLEObject");
  let meaning = embedded ? targetOf(embedded, "r:id", origin) : detail;
  if (name === "equation") meaning = `${shown} ${outline()}`;
  if (element.name === "w:ruby") meaning = shown;
  return { origin, element, isInRun: true, meaning: meaning || detail, detail, shown };
}

function digest(element: XmlElement, origin: Version): string {
  const rules: CanonicalRules = {
    skip: ({ name, children }) =>
      name === "w:proofErr" ||
      name === "w:lastRenderedPageBreak" ||
      (name === "w:rPr" && children.length === 0),
    attribute(name, value, owner) {
      const note = /^w:(footnote|endnote|comment)Reference$/.exec(owner.name)?.[1];
      const found = note && name === "w:id" && origin.note(note, value);
      if (found) return textIn(found);
      if (!isRelationshipId(name)) return BOOKKEEPING.test(name) ? undefined : value;
      const { target = "", isExternal = true } = origin.pkg.relationship(origin.partOf(element), value) ?? {};
      return isExternal ? target : fingerprint(origin.pkg, target);
    },
  };
  return hash("sha256", canonical(element, rules));
}
