import { groupBy } from "../../../collections/group-by.ts";
import type { Drawings } from "./drawings.ts";
import { fontNameOf, type Handle, out, pdfium } from "./pdfium.ts";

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
export function keepMissingGlyphs({ objects, fonts }: Drawings): void {
  const stretchesByFont = groupBy(fonts, ({ font }) => font);
  for (const [font, stretches] of stretchesByFont) {
    if (!mayLackGlyphs(font)) continue;
    for (const { from, to } of stretches)
      for (const text of objects.slice(from, to)) if (widthOf(text) < LEAST_WIDTH) widen(text);
  }
}

function mayLackGlyphs(font: Handle): boolean {
  if (pdfium.isEmbedded(font)) return false;
  return (pdfium.fontFlags(font) & SYMBOLIC_FLAG) !== 0 || !STANDARD_FONT.test(fontNameOf(font));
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
