import { area, around, type Box, clipped, grown, holdsMiddle, overlapX, overlapY } from "../layout/phrase.ts";
import type { GreyImage } from "../ocr/image.ts";
import { inkOf } from "../ocr/ink.ts";
import type { Drawings } from "./drawings.ts";
import { type Handle, pdfium } from "./pdfium.ts";
import { boxOfPage, render } from "./render.ts";

/** In points. */
const LEGIBLE = { shortSide: 8, longSide: 40 };
/** In square points, with the space around it. */
const MIN_LETTER_AREA = 40;
const GLANCE_SCALE = 2;
export const OCR_SCALE = 300 / 72;
/** With this much text laid over it, a scan has been through OCR already. */
const MIN_TEXT_LAYER = 20;
/** Shares of a page: for a picture that is alone on it, and for a scan that has a stamp. */
const LONE_SHARE = 0.03;
const SCANNED_SHARE = 0.5;
/** Text that was converted to outlines has at least this many points in its curves. */
const MIN_OUTLINE_SEGMENTS = 250;
const MAX_PICTURES = 300;
/** In a long document, a picture with few letters is a logo or a chart, and reading it would take longer than all the rest. */
const WORTH_READING = { alone: 3, least: 8, perPage: 4, most: 400 };

/** The text that a page has of its own. */
export interface OwnText {
  /** With the boxes on the page as it lies. */
  runs: (Box & { length: number; isPainted: boolean })[];
  objects(): Handle[];
}

/** Finds the parts of a document's pages that show text which only OCR can read. */
export class PictureFinder {
  private readonly leastLetters: number;
  /** Logos come again on every page. */
  private readonly known = new Map<string, number>();

  constructor(pageCount: number) {
    const { least, perPage, most } = WORTH_READING;
    this.leastLetters = Math.min(Math.max(least, perPage * (pageCount - 1)), most);
  }

  /** Each with the number of letters that it seems to show, and whether that is enough to read it. */
  find(page: Handle, drawings: Drawings, own: () => OwnText) {
    const shown = boxOfPage(page);
    const parts = clustered([...drawings.pictures, ...outlinesAmong(drawings)])
      .map((box) => clipped(box, shown))
      .filter(isLegible);
    if (parts.length === 0) return [];
    const { runs, objects } = own();
    const length = lengthOf(runs);
    return parts.flatMap((box) => {
      const over = runs.filter((run) => holdsMiddle(box, run));
      if (lengthOf(over.filter(({ isPainted }) => !isPainted)) >= MIN_TEXT_LAYER) return [];
      const isMainContent =
        area(box) / area(shown) > (length < 20 ? LONE_SHARE : SCANNED_SHARE) && length < 500;
      const image = (scale: number) => renderWithout(objects(), page, box, scale);
      // Too small to hold what is worth reading or naming.
      if (!isMainContent && area(box) < MIN_LETTER_AREA * this.leastLetters) return [];
      const letters = this.lettersIn(box, drawings, image);
      // Some programs put a scan's text under it.
      if (letters >= WORTH_READING.most && lengthOf(over) > letters) return [];
      const isWorthReading = letters >= (isMainContent ? WORTH_READING.alone : this.leastLetters);
      return { box, letters, isWorthReading, image: () => image(OCR_SCALE) };
    });
  }

  private lettersIn(box: Box, { pictures }: Drawings, image: (scale: number) => GreyImage): number {
    const sizes = pictures
      .filter((one) => holdsMiddle(box, one))
      .map(({ object }) => pdfium.imageBytes(object, null, 0));
    const key = [box.left, box.right, box.top, box.bottom, ...sizes].map(Math.round).join();
    const count = this.known.get(key) ?? inkOf(image(GLANCE_SCALE)).letters.length;
    // Two uncompressed scans may have the same size.
    if (box.bottom - box.top < 100 && sizes.length > 0) this.known.set(key, count);
    return count;
  }
}

function lengthOf(runs: OwnText["runs"]): number {
  return runs.reduce((sum, run) => sum + run.length, 0);
}

/** Stamps and watermarks are read as text, and would only be in the way. */
function renderWithout(objects: Handle[], page: Handle, box: Box, scale: number): GreyImage {
  for (const object of objects) pdfium.setDrawn(object, 0);
  const image = render(page, box, scale);
  for (const object of objects) pdfium.setDrawn(object, 1);
  return image;
}

function outlinesAmong({ shapes }: Drawings): Box[] {
  const outlines = shapes.filter(({ isFilled, segments }) => isFilled && segments > 9);
  const segments = outlines.reduce((sum, shape) => sum + shape.segments, 0);
  return segments >= MIN_OUTLINE_SEGMENTS ? [grown(around(outlines), 4)] : [];
}

/** Scanners and printer drivers cut one picture into many strips. */
function clustered(boxes: Box[]): Box[] {
  if (boxes.length > MAX_PICTURES) return [around(boxes)];
  let clusters: Box[] = [];
  for (const box of boxes) {
    const touching = clusters.filter((other) => overlapX(box, other) > -3 && overlapY(box, other) > -3);
    clusters = [...clusters.filter((other) => !touching.includes(other)), around([box, ...touching])];
  }
  return clusters;
}

function isLegible({ left, right, top, bottom }: Box): boolean {
  const sides = [right - left, bottom - top];
  return Math.min(...sides) >= LEGIBLE.shortSide && Math.max(...sides) >= LEGIBLE.longSide;
}
