import type { Box } from "../layout/phrase.ts";
import type { GreyImage } from "../ocr/image.ts";
import { type Handle, pdfium, readBox } from "./pdfium.ts";

const GREY = 1;
const MAX_PIXELS = 16_000_000;

/** The part of a page that is shown. */
export function boxOfPage(page: Handle): Box {
  return readBox((box) => pdfium.pageBox(page, box));
}

/** A part of the page as it lies, without annotations. The scale is in pixels for each point, and may be lowered. */
export function render(page: Handle, part: Box, wantedScale: number): GreyImage {
  const [partWidth, partHeight] = [part.right - part.left, part.bottom - part.top];
  const scale = Math.min(wantedScale, Math.sqrt(MAX_PIXELS / (partWidth * partHeight)));
  const toPixels = (points: number) => Math.round(points * scale);
  const [width, height] = [Math.max(1, toPixels(partWidth)), Math.max(1, toPixels(partHeight))];
  const pixels = Buffer.alloc(width * height, 0xff);
  const bitmap: Handle = pdfium.bitmap(width, height, GREY, pixels, width);
  const { left, right, top, bottom } = boxOfPage(page);
  const place = [left - part.left, top - part.top, right - left, bottom - top].map(toPixels);
  pdfium.render(bitmap, page, ...place, (4 - pdfium.pageTurns(page)) % 4, 0);
  pdfium.closeBitmap(bitmap);
  return { width, height, pixels };
}
