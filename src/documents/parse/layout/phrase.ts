/** All places are seen with the text upright: x grows to the right, and y downwards. */
export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

/** Words on one line with no wide gap between them. The box runs from the top of a capital to the baseline. */
export interface Phrase extends Box {
  text: string;
  /** The height of its type, which is the unit of all distances around it. */
  size: number;
  /** Its rank in the order of drawing. Most programs draw in reading order. */
  order: number;
  /** What parts it from the piece drawn before: a space, or a jump on a page that draws its spaces. */
  follows?: "space" | "jump";
  /** Set for finished text of several lines, such as a ruled table. Its box is that of its first line. */
  blockBottom?: number;
}

/** Phrases on one baseline, from left to right. Never empty. */
export type Line = [Phrase, ...Phrase[]];

export const CAPITAL_HEIGHT = 0.7;

const FIGURE = /^(?:(?=.*\d)\P{L}*(?:\p{L}{1,3}\P{L}*)?|[$€£¥]? ?[-–—−]+ ?%?|n\/?[am])$/iu;
const MAX_FIGURE_LENGTH = 28;

/** An amount, a date, a short code, or what stands for none. */
export function isFigure({ text }: Pick<Phrase, "text">): boolean {
  return text.length <= MAX_FIGURE_LENGTH && FIGURE.test(text);
}

export function isBlock({ blockBottom }: Phrase): boolean {
  return blockBottom !== undefined;
}

export function middleX({ left, right }: Box): number {
  return (left + right) / 2;
}

export function middleY({ top, bottom }: Box): number {
  return (top + bottom) / 2;
}

/** Negative for a gap. */
export function overlapX(a: Pick<Box, "left" | "right">, b: Pick<Box, "left" | "right">): number {
  return Math.min(a.right, b.right) - Math.max(a.left, b.left);
}

export function overlapY(a: Box, b: Box): number {
  return Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
}

export function area({ left, right, top, bottom }: Box): number {
  return (right - left) * (bottom - top);
}

export function holdsMiddle(outer: Box, inner: Box): boolean {
  const x = middleX(inner);
  const y = middleY(inner);
  return x >= outer.left && x <= outer.right && y >= outer.top && y <= outer.bottom;
}

export function around(boxes: Box[]): Box {
  const all = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const { left, right, top, bottom } of boxes) {
    all.left = Math.min(all.left, left);
    all.right = Math.max(all.right, right);
    all.top = Math.min(all.top, top);
    all.bottom = Math.max(all.bottom, bottom);
  }
  return all;
}

export function clipped(box: Box, to: Box): Box {
  const left = Math.max(box.left, to.left);
  const top = Math.max(box.top, to.top);
  return { left, right: Math.min(box.right, to.right), top, bottom: Math.min(box.bottom, to.bottom) };
}

export function grown({ left, right, top, bottom }: Box, by: number): Box {
  return { left: left - by, right: right + by, top: top - by, bottom: bottom + by };
}

/** Where a box lies once the page is turned clockwise by so many quarters. */
export function turned(box: Box, quarters: number): Box {
  if (quarters % 4 === 0) return box;
  const { left, right, top, bottom } = box;
  return turned({ left: -bottom, right: -top, top: left, bottom: right }, (quarters + 3) % 4);
}

export function byOrder(a: Phrase, b: Phrase): number {
  return a.order - b.order;
}

/** Whether `test` holds for at least this share of the items, of which there are some. */
export function holdsFor<Item>(share: number, items: Item[], test: (item: Item) => unknown): boolean {
  return items.length > 0 && items.filter(test).length >= share * items.length;
}

/** Splits a list before each item that `continues` denies. */
export function runsOf<Item>(items: Item[], continues: (last: Item, next: Item) => boolean) {
  const runs: [Item, ...Item[]][] = [];
  let last: Item | undefined;
  for (const item of items) {
    if (last !== undefined && continues(last, item)) runs.at(-1)?.push(item);
    else runs.push([item]);
    last = item;
  }
  return runs;
}
