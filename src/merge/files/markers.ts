import { utf16Of } from "../../model/encoding.ts";
import { mapSides, type Sides } from "../sides.ts";
import { decodeFile } from "../text/encoding.ts";

const OUTER = /^(<{7}( |$)|>{7} \S)/;
/** These also underline a heading, or start a table. They count only in a file that is known to have been marked. */
const MIDDLE = /^(\|{7} \S|={7}$)/;
/** What Git and Cairn write after a marker, other than the name of a branch. */
const OWN_LABEL =
  /^.{7} (HEAD(:.+)?|mine|ours|theirs|Updated upstream|Stashed changes|(parent of )?[0-9a-f]{7,64}( \(.*\))?)\s*$/;
const SIGNS = ["<<<<<<<", ">>>>>>>"];
const MIDDLE_SIGNS = ["|||||||", "======="];

export interface Marker {
  line: number;
  text: string;
}

/** A quick test, which also takes a piece from the middle of a file. */
export function mayHaveMarkers(bytes: Buffer, isUtf16: boolean, signs = SIGNS): boolean {
  return signs.some((sign) => bytes.includes(isUtf16 ? [...sign].join("\0") : sign));
}

export function markersIn(bytes: Buffer, { wasMarked = false } = {}): Marker[] {
  const signs = wasMarked ? [...SIGNS, ...MIDDLE_SIGNS] : SIGNS;
  if (!mayHaveMarkers(bytes, utf16Of(bytes) !== undefined, signs)) return [];
  const lines = decodeFile(bytes)?.text.split(/\r\n?|\n/) ?? [];
  const isQuotedMail = (at: number) => [at, at - 1].every((one) => lines[one]?.startsWith(">>"));
  const isMarker = (text: string, at: number) =>
    OUTER.test(text) ? !isQuotedMail(at) && !isQuotedMail(at + 1) : MIDDLE.test(text);
  const found = lines.flatMap((text, at) => (isMarker(text, at) ? { line: at + 1, text } : []));
  return wasMarked ? found : ofConflicts(found);
}

/** The opening and closing markers that have a conflict's label, or more of a conflict around them. */
function ofConflicts(found: Marker[]): Marker[] {
  let isOpen = false;
  return found.filter(({ text }, at) => {
    if (MIDDLE.test(text)) return false;
    const wasOpen = isOpen;
    isOpen = text.startsWith("<");
    if (OWN_LABEL.test(text)) return true;
    if (isOpen) return /^[|=>]/.test(found[at + 1]?.text ?? "");
    // A branch's name is one word, which tells it from a quotation below a heading.
    return wasOpen || (found[at - 1]?.text === "=======" && /^>+ \S+$/.test(text));
  });
}

/** The `markers` that are left after taking away those in `held`, which the file had before. */
export function newMarkers(markers: Marker[], held: Marker[]): Marker[] {
  const left = new Map<string, number>();
  for (const { text } of held) left.set(text, (left.get(text) ?? 0) + 1);
  return markers.filter(({ text }) => {
    const count = left.get(text) ?? 0;
    left.set(text, count - 1);
    return count <= 0;
  });
}

/** The first marker in a merge by hand that its versions do not account for. */
export function leftoverMarker(merged: Buffer, versions: Sides<Buffer | undefined>): Marker | undefined {
  const find = (bytes: Buffer | undefined) => (bytes ? markersIn(bytes, { wasMarked: true }) : []);
  const { base, theirs, mine } = mapSides(versions, find);
  const ofBoth = [...theirs, ...newMarkers(mine, base)];
  return newMarkers(find(merged), [...ofBoth, ...newMarkers(mine, ofBoth)])[0];
}
