import { type Box, runsOf } from "../layout/phrase.ts";
import type { ReadContext } from "../reading.ts";
import { labelled, oneLine, signed } from "../text.ts";
import { attachmentLine, readAttachment } from "./attachments.ts";
import { type Field, fieldOf } from "./fields.ts";
import { type Handle, pdfium, readBox, readString } from "./pdfium.ts";
import { plainText } from "./xfa.ts";

const [LINK, FREE_TEXT, HIGHLIGHT, UNDERLINE, SQUIGGLY, STRIKE_OUT, STAMP, CARET, INK] = [
  2, 3, 9, 10, 11, 12, 13, 14, 15,
];
const [POPUP, FILE, FIELD, WATERMARK, REDACTION] = [16, 17, 20, 24, 28];
/** The page has the whole text of a link already. */
const LONG_TEXT = /^(.{60}\S*) .+/;
const HIDDEN_FLAG = 2;
const NOT_TEXT: Record<number, string> = {
  [INK]: "ink",
  18: "sound",
  19: "video",
  21: "video",
  25: "a 3D model",
  26: "video",
};
const TEXT_MARKS: Record<number, string> = {
  [HIGHLIGHT]: "Highlighted",
  [UNDERLINE]: "Underlined",
  [SQUIGGLY]: "Underlined",
  [REDACTION]: "Marked for redaction",
};

/** Something that lies over a page, and is no part of its content. */
export interface Annotation {
  /** What it covers. */
  boxes: Box[];
  /** Its lines of text, given a way to get the text that it covers. */
  describe(covered: () => string): string;
  isStrikeOut?: boolean;
  field?: Field;
  /** Where a link leads. */
  address?: string;
  /** Its words are only drawn, as in a stamp. */
  isDrawn?: boolean;
}

export interface OpenDocument {
  document: Handle;
  form: Handle;
  context: ReadContext;
}

export function annotationsOn(page: Handle, open: OpenDocument): Annotation[] {
  return Array.from({ length: pdfium.annotationCount(page) }, (_, index) => {
    const handle: Handle = pdfium.annotation(page, index);
    const annotation = read(handle, open);
    // Only those that are drawn are left for `stampsOn`.
    if (!annotation?.isDrawn) pdfium.setAnnotationFlags(handle, HIDDEN_FLAG);
    pdfium.closeAnnotation(handle);
    return annotation ?? [];
  }).flat();
}

function read(handle: Handle, { document, form, context }: OpenDocument): Annotation | undefined {
  const type: number = pdfium.annotationType(handle);
  if (type === POPUP) return undefined;
  if (type === LINK) return linkOf(handle, document);
  const boxes = boxesOf(handle);
  if (type === FIELD) {
    const field = fieldOf(handle, form);
    return { boxes, field, isDrawn: field.isDrawn, describe: () => field.line };
  }
  const own = (key: string) =>
    readString((out, size) => pdfium.annotationText(handle, key, out, size)).trim();
  const note = own("Contents") || plainText(own("RC"));
  const comment = signed(labelled(type === CARET ? "Inserted" : "Comment", note), own("T"));
  const file = type === FILE ? attachmentLine(readAttachment(pdfium.annotationFile(handle)), context) : "";
  const [omitted, mark] = [NOT_TEXT[type], TEXT_MARKS[type]];
  if (omitted) context.omit(omitted);
  return {
    boxes,
    isStrikeOut: type === STRIKE_OUT,
    isDrawn: type === STAMP || type === WATERMARK || (type === FREE_TEXT && !note),
    describe: (covered) => [mark && labelled(mark, covered()), comment, file].filter(Boolean).join("\n"),
  };
}

function linkOf(handle: Handle, document: Handle): Annotation | undefined {
  const action: Handle = pdfium.linkAction(pdfium.link(handle));
  if (!action) return undefined;
  const address =
    readString((out, size) => pdfium.actionUrl(document, action, out, size), "utf8") ||
    readString((out, size) => pdfium.actionFile(action, out, size), "utf8");
  return /^[^#]/.test(address)
    ? { boxes: boxesOf(handle), address: oneLine(address), describe: () => "" }
    : undefined;
}

function boxesOf(handle: Handle): Box[] {
  const quads = Array.from({ length: pdfium.quadCount(handle) }, (_, index) =>
    readBox((points) => pdfium.quad(handle, index, points), 4),
  );
  return quads.length > 0 ? quads : [readBox((box) => pdfium.annotationBox(handle, box))];
}

/** A line for each address that the page's text does not show. A link that wraps is several annotations. */
export function linkLines(annotations: Annotation[], textIn: (boxes: Box[]) => string): string[] {
  const links = runsOf(
    annotations.filter(({ address }) => address),
    (a, b) => a.address === b.address,
  );
  return links.flatMap((parts) => {
    const [{ address = "" }, text] = [parts[0], textIn(parts.flatMap(({ boxes }) => boxes))];
    const isShown = text.replaceAll(" ", "").includes(address.replace(/^(?:https?:\/\/|mailto:)|\/$/g, ""));
    return isShown ? [] : labelled("Link", `${text.replace(LONG_TEXT, "$1…")} <${address}>`);
  });
}
