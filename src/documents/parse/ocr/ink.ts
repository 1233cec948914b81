import { type Box, middleX, middleY } from "../layout/phrase.ts";
import type { GreyImage } from "./image.ts";

/** What an image shows at a glance, which costs a fiftieth of reading it. */
export interface Ink {
  /** Blots of the size of letters that stand beside others. */
  letters: Box[];
  /** Their usual size, in pixels. */
  letterSize: number;
  /** The shade of the paper. */
  ground: number;
  /** Pixels on the other side of this shade than `ground` are ink. */
  threshold: number;
  /** Most of it is one shade, unlike a photograph. */
  isFlat: boolean;
}

interface Blot extends Box {
  pixels: number;
  /** The blot that it has proved to be a part of. */
  whole?: Blot;
}

/** In pixels. */
const LETTER = { least: 5, most: 400 };
const MAX_BLOTS = 2_000_000;

export function inkOf(image: GreyImage): Ink {
  const counts = new Float64Array(256);
  for (let at = 0; at < image.pixels.length; at += 3) (counts[image.pixels[at] as number] as number)++;
  const total = counts.reduce((sum, count) => sum + count);
  const ground = counts.indexOf(Math.max(...counts));
  const nearGround = counts
    .subarray(Math.max(0, ground - 24), ground + 25)
    .reduce((sum, count) => sum + count);
  const threshold = otsuThreshold(counts, total);
  const letters = besideOthers(blotsOf(image, threshold, ground > threshold).filter(isLetter));
  const sizes = letters.map(sizeOf).sort((a, b) => a - b);
  return {
    letters,
    letterSize: sizes[sizes.length >> 1] ?? 0,
    ground,
    threshold,
    isFlat: nearGround > total / 2,
  };
}

/** The share of an image's letters that stand on one line with two others. Print has nearly all, and handwriting few. */
export function alignedShare({ letters }: Ink): number {
  const slack = (letter: Box) => Math.max(1, sizeOf(letter) / 50);
  const isAligned = (letter: Box) =>
    letters.filter(({ bottom }) => Math.abs(bottom - letter.bottom) <= slack(letter)).length > 2;
  return letters.filter(isAligned).length / Math.max(letters.length, 1);
}

/** The shade that best parts the pixels into two classes. */
function otsuThreshold(counts: Float64Array, total: number): number {
  const sum = counts.reduce((all, count, shade) => all + count * shade, 0);
  let [dark, darkSum, best, first, last] = [0, 0, 0, 127, 127];
  for (const [shade, count] of counts.entries()) {
    [dark, darkSum] = [dark + count, darkSum + count * shade];
    const spread = dark * (total - dark) * (darkSum / dark - (sum - darkSum) / (total - dark)) ** 2;
    if (spread > best) [best, first] = [spread, shade];
    if (spread === best) last = shade;
  }
  return (first + last) >> 1;
}

/** The connected areas of ink. */
function blotsOf({ width, height, pixels }: GreyImage, threshold: number, isInkDark: boolean): Blot[] {
  const blots: Blot[] = [];
  let above: { left: number; right: number; blot: Blot }[] = [];
  for (let y = 0; y < height && blots.length < MAX_BLOTS; y++) {
    const strokes: typeof above = [];
    const start = y * width;
    for (let x = 0, next = 0; x < width; x++) {
      if ((pixels[start + x] as number) <= threshold !== isInkDark) continue;
      const left = x;
      while (x < width && (pixels[start + x] as number) <= threshold === isInkDark) x++;
      const stroke: Blot = { left, right: x, top: y, bottom: y + 1, pixels: x - left };
      let blot = stroke;
      while ((above[next]?.right ?? Infinity) < left) next++;
      for (let at = next, other = above[at]; other && other.left <= x; other = above[++at])
        blot = united(other.blot, blot);
      if (blot === stroke) blots.push(blot);
      strokes.push({ left, right: x, blot });
    }
    above = strokes;
  }
  return blots.filter(({ whole }) => !whole);
}

function united(known: Blot, part: Blot): Blot {
  let whole = known;
  while (whole.whole) whole = whole.whole;
  if (whole === part) return whole;
  whole.left = Math.min(whole.left, part.left);
  whole.right = Math.max(whole.right, part.right);
  whole.top = Math.min(whole.top, part.top);
  whole.bottom = Math.max(whole.bottom, part.bottom);
  whole.pixels += part.pixels;
  part.whole = whole;
  return whole;
}

function sizeOf({ left, right, top, bottom }: Box): number {
  return Math.max(right - left, bottom - top);
}

function isLetter(blot: Blot): boolean {
  const [size, area] = [sizeOf(blot), (blot.right - blot.left) * (blot.bottom - blot.top)];
  const filled = blot.pixels / area;
  return size >= LETTER.least && size <= LETTER.most && area > size ** 2 / 6 && filled > 0.12 && filled < 0.9;
}

/** Those with a neighbour of a like size. Specks and the parts of a drawing seldom have one. */
function besideOthers(blots: Box[]): Box[] {
  const sorted = blots.toSorted((a, b) => middleY(a) - middleY(b));
  const found = new Set<Box>();
  for (const [index, blot] of sorted.entries()) {
    const reach = 1.5 * sizeOf(blot);
    for (let at = index + 1, other = sorted[at]; other && at < index + 400; other = sorted[++at]) {
      if (middleY(other) - middleY(blot) > reach) break;
      if (Math.abs(middleX(other) - middleX(blot)) > reach) continue;
      if (sizeOf(other) < 2 * sizeOf(blot) && sizeOf(blot) < 2 * sizeOf(other)) found.add(blot).add(other);
    }
  }
  return [...found];
}
