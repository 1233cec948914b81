import { OPERATOR } from "../layout/equations.ts";
import { SPACE, WIDE_GAP } from "../layout/lines.ts";
import { type Box, CAPITAL_HEIGHT, middleX, type Phrase, turned } from "../layout/phrase.ts";
import { RIGHT_TO_LEFT } from "../layout/right-to-left.ts";
import { type Characters, KIND, type Stance } from "./characters.ts";

/** Characters that follow each other on one baseline, from index `from` up to `to`. Its text is filled in later. */
export interface Run extends Phrase, Pick<Stance, "turns" | "isSlanted"> {
  from: number;
  to: number;
  /** Its text is just the characters that PDFium gives. */
  isPlain: boolean;
}

const CURRENCIES = [..."$€£¥"].map((sign) => sign.charCodeAt(0));
const NO_WALLS: number[] = [];
const DOT = 0x2e;
const MIN_LEADER_DOTS = 5;

/** What lies between a character and the one before it. A break is PDFium's guess at a line's end, or several spaces. */
interface Blanks {
  isSpaced: boolean;
  isDrawn: boolean;
  isBroken: boolean;
}

/** Cuts a page's characters wherever the size or the line changes, at wide gaps, at rules and at dot leaders. */
export function runsOn(characters: Characters, rules: Box[]): Run[] {
  const runs: Run[] = [];
  const hasRightToLeft = RIGHT_TO_LEFT.test(characters.text);
  const wallsAt = wallFinder(rules);
  const blanks: Blanks = { isSpaced: false, isDrawn: false, isBroken: false };
  let run: Run | undefined;
  let stance: Stance = { turns: 0, isSlanted: false, baseline: 0, size: 0 };
  let walls: number[] = [];
  let measured = -1;
  let isSymbolic = false;

  for (let index = 0; index < characters.count; index++) {
    const unicode = characters.unicode(index);
    const kind = characters.kind(index);
    if (isBlank(unicode, kind)) {
      blanks.isBroken ||= unicode !== 32 || blanks.isSpaced;
      blanks.isSpaced = true;
      blanks.isDrawn ||= kind !== KIND.generated;
      continue;
    }
    const leaderEnd = isDot(unicode) ? endOfLeader(characters, index) : index;
    if (leaderEnd > index) {
      index = leaderEnd - 1;
      run = undefined;
      continue;
    }
    // Asking PDFium for each character's stance would double the time.
    if (measured < 0 || !characters.standsLike(index, measured, stance.turns)) {
      if (measured < 0 || mayStandApart(characters, index, measured, stance)) {
        stance = characters.stance(index);
        isSymbolic = characters.hasSymbolFont(index);
      }
      measured = index;
    }
    const left = characters.start(index, stance.turns);
    const right = characters.end(index, stance.turns);
    const gap = run ? (left - run.right) / stance.size : 0;
    const goesOn =
      run &&
      (hasRightToLeft ? touches(characters, run, index, stance) : isNext(run, stance, left, right)) &&
      !isOperator(unicode) &&
      !isOperator(characters.unicode(run.from)) &&
      !(gap > SPACE && (isJump(characters, run, blanks) || isCellEdge(characters, run, index, gap, walls)));
    if (!run || !goesOn) {
      const follows = hasRightToLeft ? undefined : partingOf(characters, runs.at(-1), blanks);
      run = newRun(stance, index, left, runs.length, follows);
      runs.push(run);
      walls = wallsAt(run);
    } else if (hasRightToLeft || blanks.isBroken || (blanks.isSpaced ? gap < 0.08 : gap > 0.25)) {
      run.isPlain = false;
    }
    if (right > run.right) run.right = right;
    if (left < run.left) run.left = left;
    if (stance.isSlanted) run.bottom = stance.baseline;
    if (isSymbolic || kind > KIND.generated || !isPlain(unicode) || characters.isRaisedFigure(index, run))
      run.isPlain = false;
    run.to = index + 1;
    if (run.turns === 0 && !run.isSlanted && !hasRightToLeft && !isOperator(unicode)) {
      characters.extendOverLetters(run, measured);
      index = run.to - 1;
    }
    blanks.isSpaced = blanks.isBroken = blanks.isDrawn = false;
  }
  return runs;
}

function newRun(stance: Stance, from: number, left: number, order: number, follows: Run["follows"]): Run {
  const { turns, isSlanted, baseline: bottom, size } = stance;
  const top = bottom - CAPITAL_HEIGHT * size;
  return {
    text: "",
    left,
    right: left,
    top,
    bottom,
    size,
    order,
    follows,
    turns,
    isSlanted,
    from,
    to: from,
    isPlain: true,
  };
}

function isNext(
  run: Run,
  { turns, isSlanted, baseline, size }: Stance,
  left: number,
  right: number,
): boolean {
  if (run.turns !== turns || run.isSlanted !== isSlanted || Math.abs(run.size - size) > 0.08 * size)
    return false;
  const gap = (left - run.right) / size;
  const shift = Math.abs(baseline - run.bottom) / size;
  if (isSlanted) return Math.abs(gap) < 2 && shift < 2;
  // An accent steps back over its letter.
  return shift < 0.08 && gap < WIDE_GAP && (gap > -0.8 || right > run.right - size) && left > run.left - size;
}

/** PDFium reorders lines with right-to-left words, so on such a page only what touches is taken for one run. */
function touches(
  characters: Characters,
  run: Run,
  index: number,
  { turns, baseline, size }: Stance,
): boolean {
  const gap = Math.max(characters.start(index, turns) - run.right, run.left - characters.end(index, turns));
  const slack = RIGHT_TO_LEFT.test(characters.text[index] ?? "") ? 0.5 : 0.08;
  return gap < SPACE * size && Math.abs(baseline - run.bottom) < slack * size;
}

/** On a page that draws its spaces, a gap without one leads to text that was placed on its own. */
function isJump(characters: Characters, run: Run, { isSpaced, isDrawn }: Blanks): boolean {
  return isSpaced && !isDrawn && characters.drawsSpaces && !run.isSlanted && endsWithWord(characters, run);
}

function partingOf(characters: Characters, last: Run | undefined, blanks: Blanks): Run["follows"] {
  if (blanks.isDrawn) return "space";
  return last && !blanks.isBroken && isJump(characters, last, blanks) ? "jump" : undefined;
}

export function isBlank(unicode: number, kind: number): boolean {
  if (unicode > 32) return unicode === 0xa0;
  return unicode === 32 || (kind !== KIND.unmapped && (unicode === 9 || unicode === 10 || unicode === 13));
}

/** All but controls, accents, right-to-left scripts and private characters. */
function isPlain(unicode: number): boolean {
  if (unicode < 0x7f) return unicode > 32 && unicode !== 0x5e && unicode !== 0x60 && unicode !== 0x7e;
  return (
    (unicode > 0xb8 && unicode < 0x2c6) ||
    (unicode >= 0x370 && unicode < 0x590) ||
    (unicode >= 0x900 && unicode < 0xd800)
  );
}

/** The layout of equations needs these on their own. */
function isOperator(unicode: number): boolean {
  return unicode > 0x2200 && unicode < 0x2300 && OPERATOR.test(String.fromCharCode(unicode));
}

function isDot(unicode: number): boolean {
  return unicode === DOT || unicode === 0x2026 || unicode === 0xb7;
}

/** The index after a row of dots that leads the eye to a figure, or else `from`. */
function endOfLeader(characters: Characters, from: number): number {
  let dots = 0;
  let end = from;
  for (let at = from; at < characters.count; at++) {
    const unicode = characters.unicode(at);
    if (unicode === 32) continue;
    if (!isDot(unicode)) break;
    dots += unicode === 0x2026 ? 3 : 1;
    end = at + 1;
  }
  return dots >= MIN_LEADER_DOTS ? end : from;
}

/** Within one text object only a slant or vertical writing moves the baseline. */
function mayStandApart(
  characters: Characters,
  index: number,
  other: number,
  { turns, size, isSlanted }: Stance,
) {
  if (isSlanted || characters.object(index) !== characters.object(other)) return true;
  const across = (turns + 1) & 3;
  const moved = (edge: "start" | "end") =>
    Math.abs(characters[edge](index, across) - characters[edge](other, across));
  return Math.min(moved("start"), moved("end")) > size / 2;
}

/** Not with a lone letter, as in an equation or a heading whose letters are spread out. */
function endsWithWord({ text }: Characters, { from, to }: Run): boolean {
  return to - from > 1 && text[to - 2] !== " " && text.charCodeAt(to - 2) < 0xd800;
}

/** Figures in a tight table are parted by little more than a space. */
function isCellEdge(characters: Characters, run: Run, index: number, gap: number, walls: number[]): boolean {
  const left = run.right + gap * run.size;
  for (const x of walls) if (x > run.right - 0.5 && x < left + 0.5) return true;
  const isDigit = (at: number) => characters.unicode(at) >= 0x28 && characters.unicode(at) <= 0x39;
  const isLoneCurrency =
    CURRENCIES.includes(characters.unicode(index)) &&
    characters.unicode(index + 1) <= 0xa0 &&
    !isDigit(index + 1);
  if (isLoneCurrency) return !/\p{L}/u.test(String.fromCharCode(characters.unicode(run.to - 1)));
  return gap > 0.4 && isDigit(index) && isDigit(run.to - 1) && characters.kind(index - 1) === KIND.generated;
}

/** Gives the places at which rules cross a run's line. */
function wallFinder(rules: Box[]): (run: Run) => number[] {
  const byTurns: Box[][] = [];
  return ({ turns, top, bottom }) => {
    byTurns[turns] ??= rules
      .map((rule) => turned(rule, turns))
      .filter((rule) => rule.bottom - rule.top > rule.right - rule.left);
    if (byTurns[turns].length === 0) return NO_WALLS;
    return byTurns[turns].filter((wall) => wall.top < top + 1 && wall.bottom > bottom - 1).map(middleX);
  };
}
