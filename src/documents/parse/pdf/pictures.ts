import {
  area,
  around,
  type Box,
  clipped,
  grown,
  holdsMiddle,
  middleY,
  overlapX,
  overlapY,
} from "../layout/phrase.ts";
import type { GreyImage } from "../ocr/image.ts";
import { alignedShare, inkOf } from "../ocr/ink.ts";
import type { Characters } from "./characters.ts";
import type { Drawings } from "./drawings.ts";
import { type Handle, pdfium } from "./pdfium.ts";
import { boxOfPage, render } from "./render.ts";
import type { Run } from "./runs.ts";
import { OCR_SCALE, type Part } from "./seen-parts.ts";
import { boxOnPage, isUnpainted, type StyledPage } from "./styles.ts";

/** In points. */
const LEGIBLE = { shortSide: 8, longSide: 40 };
const GLANCE_SCALE = 2;
/** With this much text laid over it, a scan has been through OCR already. */
const MIN_TEXT_LAYER = 20;
/** Shares of a page: for a picture that is alone on it, and for a scan that has a stamp. */
const LONE_SHARE = 0.03;
const SCANNED_SHARE = 0.5;
/** Text that was converted to outlines has at least this many points in its curves. */
const MIN_OUTLINE_SEGMENTS = 250;
const MAX_PICTURES = 300;
/** In a long document, a picture with few letters is only named: reading it would take longer than all the rest. */
const WORTH_READING = { alone: 3, least: 4, logo: 8, perPage: 4, most: 400 };
/** A logo has few letters, and stands on a cover or within this share of a page from its top or bottom. */
const LOGO = { mostLetters: 20, margin: 1 / 8 };
const SIGNATURE = { mostLetters: 20, mostAligned: 0.5 };
const MIN_PAGES_WITH_COVER = 3;

/** Finds the parts of a document's pages that show text which only OCR can read. */
export class PictureFinder {
  private readonly leastLetters: number;
  /** Logos come again on every page. */
  private readonly known = new Map<string, number>();

  constructor(private readonly pageCount: number) {
    const { least, perPage, most } = WORTH_READING;
    this.leastLetters = Math.min(Math.max(least, perPage * (pageCount - 1)), most);
  }

  find({ page, drawings, characters, runs }: StyledPage, index: number): Part[] {
    const drawn = [...drawings.pictures, ...outlinesAmong(drawings)];
    if (drawn.length === 0) return [];
    const shown = boxOfPage(page);
    const boxes = clustered(drawn).map((box) => clipped(box, shown));
    const length = lengthOf(runs);
    const isCover = index === 0 && this.pageCount >= MIN_PAGES_WITH_COVER;
    return boxes.filter(isLegible).flatMap((box) => {
      const over = runs.filter((run) => holdsMiddle(box, boxOnPage(run)));
      if (lengthOf(over.filter(({ from }) => isUnpainted(characters, from))) >= MIN_TEXT_LAYER) return [];
      const isMainContent =
        area(box) / area(shown) > (length < 20 ? LONE_SHARE : SCANNED_SHARE) && length < 500;
      const image = (scale: number) => renderWithoutText(page, characters, box, scale);
      const letters = isMainContent
        ? inkOf(image(GLANCE_SCALE)).letters.length
        : this.lettersIn(box, drawings, image);
      // Some programs put a scan's text under it.
      if (letters >= WORTH_READING.most && lengthOf(over) > letters) return [];
      const part = { box, image: () => image(OCR_SCALE), isIllustration: !isMainContent };
      if (isMainContent) return letters >= WORTH_READING.alone ? part : [];
      if (letters <= LOGO.mostLetters && (isCover || isInMargin(box, shown)))
        return letters >= Math.max(this.leastLetters, WORTH_READING.logo) ? part : [];
      if (letters >= this.leastLetters) return part;
      return letters >= WORTH_READING.least ? { box } : [];
    });
  }

  private lettersIn(box: Box, { pictures }: Drawings, image: (scale: number) => GreyImage): number {
    const sizes = pictures
      .filter((one) => holdsMiddle(box, one))
      .map(({ object }) => pdfium.imageBytes(object, null, 0));
    const key = [box.left, box.right, box.top, box.bottom, ...sizes].map(Math.round).join();
    const count = this.known.get(key) ?? printedLetters(image(GLANCE_SCALE));
    // Two uncompressed scans may have the same size.
    if (box.bottom - box.top < 100 && sizes.length > 0) this.known.set(key, count);
    return count;
  }
}

/** The strokes of a signature are not counted. */
function printedLetters(image: GreyImage): number {
  const ink = inkOf(image);
  const { length } = ink.letters;
  const isWide = image.width > image.height;
  return isWide && length <= SIGNATURE.mostLetters && alignedShare(ink) < SIGNATURE.mostAligned ? 0 : length;
}

function lengthOf(runs: Run[]): number {
  return runs.reduce((sum, run) => sum + run.text.length, 0);
}

/** Stamps and watermarks are read as text, and would only be in the way. */
function renderWithoutText(page: Handle, characters: Characters, box: Box, scale: number): GreyImage {
  const objects = new Set(Array.from({ length: characters.count }, (_, index) => characters.object(index)));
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

function isInMargin(box: Box, page: Box): boolean {
  const y = middleY(box);
  return Math.min(y - page.top, page.bottom - y) < LOGO.margin * (page.bottom - page.top);
}

function isLegible({ left, right, top, bottom }: Box): boolean {
  const sides = [right - left, bottom - top];
  return Math.min(...sides) >= LEGIBLE.shortSide && Math.max(...sides) >= LEGIBLE.longSide;
}
