import {
  around,
  type Box,
  clipped,
  grown,
  holdsMiddle,
  middleY,
  overlapX,
  overlapY,
  turned,
} from "../layout/phrase.ts";
import type { Characters } from "./characters.ts";
import type { Drawings, Drawn } from "./drawings.ts";
import { fillColourOf, type Handle, pdfium, readBytes } from "./pdfium.ts";
import { boxOfPage, render } from "./render.ts";
import { isBlank, type Run } from "./runs.ts";
import { STYLE } from "./spelling.ts";

const UNPAINTED_MODES = [3, 7];
const WHITE = [255, 255, 255, 255];
/** Colours and shades that differ by less, out of 255, look the same. */
const LEAST_CONTRAST = 12;
/** In points. */
const LEAST_VISIBLE_SIZE = 1;
const CHECK_SCALE = 1.5;

/** The parts of a page that decide how its text looks. */
export interface StyledPage {
  page: Handle;
  characters: Characters;
  runs: Run[];
  drawings: Drawings;
  styles: Uint8Array;
}

/** A run's box on the page as it lies. */
export function boxOnPage(run: Run): Box {
  return run.turns ? turned(run, 4 - run.turns) : run;
}

export function isUnpainted(characters: Characters, index: number): boolean {
  return UNPAINTED_MODES.includes(characters.renderMode(index));
}

/** The indexes of a run's characters whose middles lie between the sides of an upright box. */
export function charactersWithin(characters: Characters, run: Run, { left, right }: Box): number[] {
  const found: number[] = [];
  for (let index = run.from; index < run.to; index++) {
    const x = (characters.start(index, run.turns) + characters.end(index, run.turns)) / 2;
    if (x > left && x < right && !isBlank(characters.unicode(index), characters.kind(index)))
      found.push(index);
  }
  return found;
}

/** Marks the characters that a line is drawn through, or that lie in one of the `crossedOut` boxes. */
export function markStruck({ characters, runs, drawings, styles }: StyledPage, crossedOut: Box[]): void {
  const strike = (run: Run, box: Box) => {
    for (const index of charactersWithin(characters, run, box)) styles[index] = STYLE.struck;
    run.isPlain = false;
  };
  for (const turns of new Set(runs.map((run) => run.turns))) {
    const upright = runs.filter((run) => run.turns === turns && !run.isSlanted);
    for (const box of crossedOut.map((box) => turned(box, turns)))
      for (const run of upright)
        if (overlapY(box, run) > run.size / 3 && overlapX(box, run) > 0) strike(run, box);
    // The cells of a table's row have their rules at one height.
    const atHeight = new Map<number, Run[]>();
    for (const rule of drawings.rules) {
      const line = turned(rule, turns);
      if (line.bottom - line.top > line.right - line.left) continue;
      const y = middleY(line);
      const level =
        atHeight.get(y) ??
        upright.filter(({ bottom, size }) => y < bottom - 0.14 * size && y > bottom - 0.5 * size);
      atHeight.set(y, level);
      const crossed = level.filter((run) => overlapX(line, run) > run.size / 4);
      // A chart's grid and a table's border run on far beyond the text that they cross.
      const text = crossed[0] && grown(around(crossed), 1.5 * crossed[0].size);
      if (text && line.left > text.left && line.right < text.right)
        for (const run of crossed) strike(run, line);
    }
  }
}

/**
 * Marks the words that nobody sees: unpainted, in the colour of their ground, covered, on a layer that is off,
 * or outside the page. Rendering is slow, so it only confirms a suspicion.
 */
export function markHidden(styled: StyledPage, mayHaveLayers: boolean): void {
  const { page, characters, runs, styles } = styled;
  const shown = boxOfPage(page);
  const isSuspect = suspicion(styled);
  const hide = (run: Run, from: number, to: number) => {
    styles.fill(STYLE.hidden, from, to);
    run.isPlain = false;
  };
  const suspects: Run[] = [];
  for (const run of runs) {
    const box = boxOnPage(run);
    if (run.size < LEAST_VISIBLE_SIZE || overlapX(box, shown) < 0 || overlapY(box, shown) < 0)
      hide(run, run.from, run.to);
    else if (isSuspect(run, box) || (mayHaveLayers && isOnLayer(characters.object(run.from))))
      suspects.push(run);
  }
  if (suspects.length === 0) return;
  const isBlankAt = blankFinder(page, grown(around(suspects.map(boxOnPage)), 2), shown);
  for (const run of suspects) {
    let from = run.from;
    for (let to = from + 1; to <= run.to; to++) {
      if (to < run.to && !isBlank(characters.unicode(to), characters.kind(to))) continue;
      const ink = around(Array.from({ length: to - from }, (_, at) => characters.inkBox(from + at)));
      if (to > from && isBlankAt(ink)) hide(run, from, to);
      from = to + 1;
    }
  }
}

function isOnLayer(object: Handle): boolean {
  const nameOf = (mark: Handle) => readBytes((out, size, needed) => pdfium.markName(mark, out, size, needed));
  const marks = Array.from({ length: pdfium.markCount(object) }, (_, index) => pdfium.mark(object, index));
  return marks.some((mark) => nameOf(mark)?.toString("utf16le") === "OC\0");
}

function suspicion({ characters, drawings }: StyledPage): (run: Run, box: Box) => boolean {
  const { shapes, pictures, gradients, objects } = drawings;
  const fills = shapes.filter(({ isFilled }) => isFilled);
  /** The fills at the height of the last run, since the next is mostly on the same line. */
  let level = { y: Number.NaN, fills };
  /** That of the last object that was looked up, since the next is mostly drawn near it. */
  let rank = 0;
  const isUnder = (index: number, cover: Drawn) => {
    const object = characters.object(index);
    for (let step = 0; step < objects.length && objects[rank] !== object; step++) {
      if (objects[rank + step] === object) rank += step;
      else if (step <= rank && objects[rank - step] === object) rank -= step;
    }
    return objects[rank] === object && rank <= cover.order;
  };
  return (run, box) => {
    // The text that OCR has laid over a scan is unpainted too.
    if (pictures.some((picture) => holdsMiddle(picture, box))) return false;
    const y = middleY(box);
    if (y !== level.y) level = { y, fills: fills.filter(({ top, bottom }) => top < y && bottom > y) };
    const top = level.fills.findLast((fill) => overlapX(fill, box) > run.size / 2);
    if (top && isCovered(run, top)) return true;
    const ground = (top && holdsMiddle(top, box) && fillColourOf(top.object)) || WHITE;
    const last = run.to - 1;
    const isOneObject = characters.object(last) === characters.object(run.from);
    return isUnseen(run.from, ground, box) || (!isOneObject && isUnseen(last, ground, box));
  };

  function isUnseen(index: number, ground: number[], box: Box): boolean {
    if (isUnpainted(characters, index)) return true;
    const colour = fillColourOf(characters.object(index));
    if (!colour) return false;
    const isAlike = colour.every(
      (level, at) => at === 3 || Math.abs(level - (ground[at] ?? 0)) < LEAST_CONTRAST,
    );
    return colour[3] === 0 || (isAlike && !gradients.some((gradient) => holdsMiddle(gradient, box)));
  }

  function isCovered(run: Run, fill: Drawn): boolean {
    return run.order < fill.order && isUnder(run.from, fill);
  }
}

/** Tells whether a box on the page shows one shade only. */
function blankFinder(page: Handle, wanted: Box, shown: Box): (box: Box) => boolean {
  const part = clipped(wanted, shown);
  const { width, height, pixels } = render(page, part, CHECK_SCALE);
  const column = (x: number) =>
    Math.min(Math.max(((x - part.left) / (part.right - part.left)) * width, 0), width);
  const row = (y: number) =>
    Math.min(Math.max(((y - part.top) / (part.bottom - part.top)) * height, 0), height);
  return ({ left, right, top, bottom }) => {
    // The margin leaves out the edges of a box that just covers the word.
    const margin = (bottom - top) / 6;
    let [darkest, lightest, count] = [255, 0, 0];
    for (let y = Math.ceil(row(top + margin)); y < row(bottom - margin); y++) {
      for (let x = Math.ceil(column(left + margin)); x < column(right - margin); x++, count++) {
        darkest = Math.min(darkest, pixels[y * width + x] ?? 0);
        lightest = Math.max(lightest, pixels[y * width + x] ?? 0);
      }
    }
    return count > 8 && lightest - darkest < LEAST_CONTRAST;
  };
}
