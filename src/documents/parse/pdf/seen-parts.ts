import { type Box, type Phrase, turned } from "../layout/phrase.ts";
import type { GreyImage } from "../ocr/image.ts";
import type { ReadContext } from "../reading.ts";
import type { Run } from "./runs.ts";

export const OCR_SCALE = 300 / 72;
const USUAL_SIZE = 10;
const NOT_READ = { text: "[picture, not read]", fault: "A picture that may hold text was not read" };

/** A part of a page whose text only OCR can read. */
export interface Part {
  box: Box;
  /** Absent if the part is only to be named. */
  image?(): GreyImage;
  /** It is a picture beside the page's own text. */
  isIllustration?: boolean;
  /** The page's own text there, which is nonsense. */
  replaces?: Run[];
}

export interface SeenPart extends Part {
  text: string;
  fault?: string;
}

/** Without OCR, only the parts that are merely named. */
export async function seeParts(parts: Part[], { ocr, ocrLanguages }: ReadContext): Promise<SeenPart[]> {
  const seen: SeenPart[] = [];
  for (const part of parts) {
    if (!part.image) seen.push({ ...part, ...NOT_READ });
    if (!part.image || !ocr) continue;
    const { recognize } = await import("../ocr/recognize.ts");
    const { text, fault } = recognize(part.image(), ocrLanguages, part.isIllustration);
    seen.push({ ...part, text, fault, replaces: text ? part.replaces : [] });
  }
  return seen;
}

/** For the layout. A few words take their place in their line, and more stand apart. */
export function asPhrase({ box, text, replaces = [] }: SeenPart, turns: number): Phrase[] {
  const [run] = replaces;
  if (!text) return [];
  const place = turned(box, turns);
  if (run?.turns === turns && !text.includes("\n"))
    return [{ ...run, left: place.left, right: place.right, text }];
  return [
    {
      ...place,
      bottom: place.top + 1,
      text,
      size: USUAL_SIZE,
      order: run?.order ?? -1,
      blockBottom: place.bottom,
    },
  ];
}
