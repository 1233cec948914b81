import { type Handle, out, pdfium, readString } from "./pdfium.ts";

/** Their substitutes are complete, so that only spaces have no width. */
const STANDARD_FONT = /^(?:arial|helvetica|times|courier)/i;
const SYMBOLIC_FLAG = 4;
const FILLED_AND_STROKED = 2;
/** In points. */
const LEAST_WIDTH = 0.01;

/**
 * PDFium leaves out a text object that has no width, such as a lone tick whose font is not embedded and whose
 * substitute lacks it. This gives each of them a width. Call it before the page's characters are loaded.
 */
export function keepMissingGlyphs(texts: Handle[]): void {
  const verdicts = new Map<Handle, boolean>();
  for (const text of texts) {
    const font: Handle = pdfium.font(text);
    if (!verdicts.has(font)) verdicts.set(font, mayLackGlyphs(font));
    if (verdicts.get(font) && widthOf(text) < LEAST_WIDTH) widen(text);
  }
}

function mayLackGlyphs(font: Handle): boolean {
  if (pdfium.isEmbedded(font)) return false;
  const name = readString((bytes, size) => pdfium.fontName(font, bytes, size), "utf8");
  return (pdfium.fontFlags(font) & SYMBOLIC_FLAG) !== 0 || !STANDARD_FONT.test(name);
}

function widthOf(text: Handle): number {
  pdfium.objectBounds(text, out.at, out.at + 4, out.at + 8, out.at + 12);
  return (out.floats[2] as number) - (out.floats[0] as number);
}

/** A transformation has the bounds measured again, and those of stroked text include the stroke. */
function widen(text: Handle): void {
  const mode: number = pdfium.renderMode(text);
  pdfium.setRenderMode(text, FILLED_AND_STROKED);
  pdfium.transform(text, 1, 0, 0, 1, 0, 0);
  pdfium.setRenderMode(text, mode);
}
