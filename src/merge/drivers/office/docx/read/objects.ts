import { hash } from "node:crypto";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isRelationshipId } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { nodeOf } from "../merge/nodes.ts";
import { type Block, type InlineObject, plainText } from "../model.ts";
import { wordsIn } from "./elements.ts";
import { noteReference } from "./note-reference.ts";
import type { Version } from "./version.ts";

const RANGE_EDGE = /^w:(bookmark|commentRange|move(?:From|To)Range|perm|customXml\w+Range)(Start|End)$/;
/** Programs put these bookmarks in for their own use. */
export const PRIVATE_BOOKMARK = /^(_GoBack|_Hlk|_Hlt|__DdeLink|__UnoMark|__Fieldmark|OLE_LINK)/;
const NOTE_MARKS = /^w:(footnoteRef|endnoteRef|annotationRef)$/;
/** Ids, and traces of editing. */
const BOOKKEEPING =
  /^(id|name|w:id|w:rsid\w*|w14:(paraId|textId|anchorId)|wp14:\w+Id|o:(spid|gfxdata)|ShapeID|ObjectID|relativeHeight)$/;
const EMU_PER_POINT = 12_700;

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
    return noteReference({ ...plain, meaning: "", shown: "" }, nodeOf(storyOf(origin, note)));
  return drawing?.children[0]
    ? drawingObject(element, drawing.children[0], origin, storyOf)
    : otherObject(element, origin);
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
  const meaning =
    name === "equation"
      ? `${shown} ${outline()}`
      : element.name === "w:ruby"
        ? shown
        : embedded
          ? contentOf(embedded, embedded.attributes["r:id"], origin)
          : detail;
  return { origin, element, isInRun: true, meaning: meaning || detail, detail, shown };
}

/** A picture, shape, text box or chart. `frame` is its `wp:inline` or `wp:anchor`. */
function drawingObject(
  element: XmlElement,
  frame: XmlElement,
  origin: Version,
  storyOf: StoryOf,
): InlineObject {
  const points = (emu = "0") =>
    Math.round(origin.tokens.roundLength(Number(emu), EMU_PER_POINT / 8) / EMU_PER_POINT);
  const { cx, cy } = frame.child("wp:extent")?.attributes ?? {};
  const { descr, title } = frame.child("wp:docPr")?.attributes ?? {};
  const boxes = frame.descendants("w:txbxContent").map((box) => storyOf(origin, box));
  const facts = frame.descendants().flatMap((one) => factsOf(one, origin, points));
  // Each program works out for itself how high a box is that grows with its text.
  const grows = frame.descendants("a:spAutoFit").length > 0;
  const size = grows ? `${points(cx)} pt wide` : `${points(cx)} × ${points(cy)} pt`;
  const kind =
    boxes.length > 0
      ? "text box"
      : (frame.child("a:graphic", "a:graphicData")?.attributes.uri?.match(/(picture|chart|diagram)$/)?.[0] ??
        "shape");
  const words = boxes.map(plainText).join(" ") || descr || title;
  return {
    origin,
    element,
    isInRun: true,
    meaning: JSON.stringify([
      frame.name,
      size,
      descr || "",
      title || "",
      [...new Set(facts)].sort(),
      boxes.map((box) => nodeOf(box).value),
    ]),
    detail: digest(element, origin),
    shown: `${kind} ${size}${words ? `: ${words}` : ""}`,
    anchor: frame.name === "wp:anchor" ? kind : undefined,
  };
}

/** What one element of a drawing says of its look, in terms that every program keeps. */
function factsOf(element: XmlElement, origin: Version, points: (emu?: string) => number): string[] {
  const { name, attributes, parent, text } = element;
  const set = (...keys: string[]) =>
    keys.flatMap((key) =>
      ["0", "false", undefined].includes(attributes[key])
        ? []
        : `${name} ${key} ${key.startsWith("flip") || Math.round(Number(attributes[key]) / 1000)}`,
    );
  const targets = Object.keys(attributes)
    .filter(isRelationshipId)
    .map((key) => contentOf(element, attributes[key], origin));
  if (targets.length > 0) return targets;
  if (name === "a:srcRect") return set("l", "t", "r", "b");
  if (name === "a:xfrm") return set("rot", "flipH", "flipV");
  if (name === "wp:anchor") return set("behindDoc");
  if (name === "wp:posOffset" || name === "wp:align")
    return [
      `${parent?.name} ${parent?.attributes.relativeFrom} ${name === "wp:align" ? text : points(text)}`,
    ];
  if (name === "a:prstGeom") return [`shape ${attributes.prst}`];
  if (name === "a:off" && parent?.parent?.parent?.parent?.name === "wpg:wgp")
    return [`at ${points(attributes.x)} ${points(attributes.y)}`];
  if (parent?.name === "a:solidFill") return [`${parent.parent?.name} ${attributes.val?.toLowerCase()}`];
  if (name === "a:ln" && element.child("a:solidFill")) return [`line ${points(attributes.w)}`];
  return /^wp:wrap[A-Z](?!olygon)/.test(name) ||
    parent?.name === "a:effectLst" ||
    (parent?.name === "a:blip" && name !== "a:extLst")
    ? [name]
    : [];
}

/** A picture by its bytes, and a chart or a diagram by its kind, words and numbers. */
function contentOf(element: XmlElement, id: string | undefined, origin: Version): string {
  const { pkg } = origin;
  const { target = "", isExternal = true } = pkg.relationship(origin.partOf(element), id) ?? {};
  if (isExternal || !pkg.has(target)) return target;
  if (!pkg.isXml(target)) return fingerprint(pkg, target);
  const said = pkg
    .xml(target)
    .descendants()
    .flatMap(({ name, text }) =>
      name === "c:v" || name === "a:t" ? text : /^c:\w+Chart$/.test(name) ? name : [],
    );
  return said.sort().join("\n");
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
      if (found) return wordsIn(found);
      if (!isRelationshipId(name)) return BOOKKEEPING.test(name) ? undefined : value;
      const { target = "", isExternal = true } = origin.pkg.relationship(origin.partOf(element), value) ?? {};
      return isExternal ? target : fingerprint(origin.pkg, target);
    },
  };
  return hash("sha256", canonical(element, rules));
}
