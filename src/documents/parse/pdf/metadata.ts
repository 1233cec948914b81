import { joinPieces } from "../layout/lines.ts";
import type { Phrase } from "../layout/phrase.ts";
import type { Metadata } from "../reading.ts";
import { oneLine } from "../text.ts";
import { type Handle, pdfium, readString } from "./pdfium.ts";

const PRINTED_FROM = /^Microsoft (?:Office )?(?:Word|PowerPoint|Excel) - /;
const NO_TITLE =
  /^\P{L}*$|^(?:untitled|unknown|no title|title|document|slide|(?:PowerPoint )?presentation|\(?anonymous\)?|about:blank)[ \d-]*$|\.(?:pdf|docx?|xlsx?|pptx?|rtf|txt|html?|dvi|indd|qxd|e?ps|odt|tex)$|^\S*[\d_]\S*\d\S*$/iu;
/** What the covers of official forms say in large type, whatever is filed with them. */
const FORM_HEADING =
  /^(?:united states|securities and exchange commission|washington,? d\.? ?c|table of contents|form \d)/i;
const MAX_TITLE_LENGTH = 150;

/** `heading` stands in for a title that names nothing, such as a file's name or number. */
export function metadataOf(document: Handle, heading: string): Metadata {
  const field = (name: string) => readString((out, size) => pdfium.metaText(document, name, out, size));
  const title = oneLine(field("Title")).replace(PRINTED_FROM, "");
  return {
    title: NO_TITLE.test(title) ? heading : title,
    author: field("Author"),
    created: isoFromPdfDate(field("CreationDate")),
    modified: isoFromPdfDate(field("ModDate")),
  };
}

/** The lines of a first page that are in its largest type. A filing's cover gives who files what, and for when. */
export function headingOf(pieces: Phrase[], text: string): string {
  const filer = /^(?!commission)(.+)\n(?:commission file.*\n)?\(exact name of (?:the )?registrant/im.exec(
    text,
  )?.[1];
  const form = /^form \d{1,2}-[a-z]\S*$/im.exec(text)?.[0];
  const date = /(?:ended|earliest event reported\)):?\s+(\p{L}+ \d+ ?, ?\d{4})/iu.exec(text)?.[1];
  return (form ? [filer ?? largestLines(pieces, text), form, date] : [largestLines(pieces, text)])
    .filter(Boolean)
    .join(", ");
}

function largestLines(pieces: Phrase[], text: string): string {
  const lines = joinPieces(pieces, []).filter(
    (line) => /\p{L}{3}/u.test(line.text) && text.includes(line.text),
  );
  const candidates = lines.filter((line) => !FORM_HEADING.test(line.text));
  const largest = candidates.reduce((size, line) => Math.max(size, line.size), 0);
  const sizes = lines.map(({ size }) => size).sort((a, b) => a - b);
  if (largest < 1.15 * (sizes[(sizes.length - 1) >> 1] ?? 0)) return "";
  const [first, ...others] = candidates.filter(({ size }) => size > 0.97 * largest);
  const next = others.filter(
    ({ bottom }, index) => bottom - (first?.bottom ?? 0) < 1.8 * largest * (index + 1),
  );
  const heading = [first, ...next].map((line) => line?.text).join(" ");
  return heading.length <= MAX_TITLE_LENGTH ? heading : "";
}

/** From `D:20240131093000+01'00'`, where all but the year is optional. */
function isoFromPdfDate(date: string): string {
  const match = /^(?:D:)?(\d{4})(?!-)(\d\d)?(\d\d)?(\d\d)?(\d\d)?(\d\d)?(?:([+-]\d\d)'?(\d\d)?)?/.exec(date);
  if (!match) return date;
  const [, year, month = "01", day = "01", hour = "00", minute = "00", second = "00"] = match;
  return `${year}-${month}-${day}T${hour}:${minute}:${second}${match[7] ?? "+00"}:${match[8] ?? "00"}`;
}
