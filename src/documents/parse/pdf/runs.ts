import { OPERATOR } from "../layout/equations.ts";
import { SPACE, WIDE_GAP } from "../layout/lines.ts";
import { type Box, CAPITAL_HEIGHT, middleX, type Phrase, turned } from "../layout/phrase.ts";
import { RIGHT_TO_LEFT } from "../layout/right-to-left.ts";
import { type Characters, KIND, type Stance } from "./characters.ts";
import { isSymbolFont } from "./symbols.ts";

/** Characters that follow each other on one baseline, from index `from` up to `to`. Its text is filled in later. */
export interface Run extends Phrase, Pick<Stance, "turns" | "isSlanted"> {
  from: number;
  to: number;
  /** Its text is just the characters that PDFium gives. */
  isPlain: boolean;
}

const CURRENCIES = [..."$€£¥"].map((sign) => sign.charCodeAt(0));
const DOT = 0x2e;
const MIN_LEADER_DOTS = 5;

/** Cuts a page's characters wherever the size or the line changes, at wide gaps, at rules and at dot leaders. */
export function runsOn(characters: Characters, rules: Box[]): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  let stance: Stance = { turns: 0, isSlanted: false, baseline: 0, size: 0 };
  let [measured, isSymbolic, isSpaced, isBroken, hasDrawnSpace] = [-1, false, false, false, false];
  const hasRightToLeft = RIGHT_TO_LEFT.test(characters.text);
  let walls: number[] = [];
  const wallsAt = wallFinder(rules);

  for (let index = 0; index < characters.count; index++) {
    const unicode = characters.unicode(index);
    const kind = characters.kind(index);
    if (isBlank(unicode, kind)) {
      isBroken ||= unicode !== 32 || isSpaced;
      isSpaced = true;
      hasDrawnSpace ||= kind !== KIND.generated;
      continue;
    }
    const leaderEnd = isDot(unicode) ? endOfLeader(characters, index) : index;
    if (leaderEnd > index) {
      [index, run] = [leaderEnd - 1, undefined];
      continue;
    }
    if (measured < 0 || !characters.standsLike(index, measured, stance.turns)) {
      if (measured < 0 || stance.isSlanted || characters.object(index) !== characters.object(measured)) {
        stance = characters.stance(index);
        isSymbolic = isSymbolFont(characters.fontName(index));
      } else if (isWrittenDownwards(characters, index, measured, stance)) stance = characters.stance(index);
      measured = index;
    }
    const { turns, isSlanted, baseline, size } = stance;
    const left = characters.start(index, turns);
    const right = characters.end(index, turns);
    // The layout of equations needs these on their own.
    if (run && (isOperator(unicode) || isOperator(characters.unicode(run.from)))) run = undefined;
    const isJump = isSpaced && !hasDrawnSpace && characters.drawsSpaces;
    if (run && hasRightToLeft) {
      // PDFium reorders such lines, so only what touches is taken for one run.
      const touches = Math.max(left - run.right, run.left - right) < SPACE * size;
      const slack = RIGHT_TO_LEFT.test(characters.text[index] ?? "") ? 0.5 : 0.08;
      if (!touches || Math.abs(baseline - run.bottom) > slack * size) run = undefined;
      else run.isPlain = false;
    } else if (
      run &&
      run.turns === turns &&
      run.isSlanted === isSlanted &&
      Math.abs(run.size - size) < 0.08 * size
    ) {
      const gap = (left - run.right) / size;
      const isOnLine = Math.abs(baseline - run.bottom) < 0.08 * size;
      const isNext = isSlanted
        ? Math.abs(gap) < 2 && Math.abs(baseline - run.bottom) < 2 * size
        : isOnLine && gap < WIDE_GAP && (gap > -0.8 || right > run.right - size) && left > run.left - size;
      if (
        !isNext ||
        (gap > SPACE &&
          ((isJump && !isSlanted && endsWithWord(characters, run)) ||
            isCellEdge(characters, run, index, gap, walls)))
      )
        run = undefined;
      else if (isBroken || (gap > 0.25 && !isSpaced) || (gap < 0.08 && isSpaced)) run.isPlain = false;
    } else run = undefined;

    if (!run) {
      const top = baseline - CAPITAL_HEIGHT * size;
      const order = runs.length;
      const follows =
        hasRightToLeft || !isSpaced
          ? undefined
          : hasDrawnSpace
            ? "space"
            : isJump && !isBroken && runs.length > 0 && endsWithWord(characters, runs[runs.length - 1] as Run)
              ? "jump"
              : undefined;
      run = {
        text: "",
        follows,
        left,
        right,
        top,
        bottom: baseline,
        size,
        order,
        turns,
        isSlanted,
        from: index,
        to: 0,
        isPlain: true,
      };
      runs.push(run);
      walls = wallsAt(run);
    }
    if (right > run.right) run.right = right;
    if (left < run.left) run.left = left;
    if (isSlanted) run.bottom = baseline;
    if (isSymbolic || kind > KIND.generated || !isPlain(unicode) || characters.isRaisedFigure(index, run))
      run.isPlain = false;
    run.to = index + 1;
    isSpaced = isBroken = hasDrawnSpace = false;
  }
  return runs;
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

function isOperator(unicode: number): boolean {
  return unicode > 0x2200 && unicode < 0x2300 && OPERATOR.test(String.fromCharCode(unicode));
}

function isDot(unicode: number): boolean {
  return unicode === DOT || unicode === 0x2026 || unicode === 0xb7;
}

/** The index after a row of dots that leads the eye to a figure, or else `from`. */
function endOfLeader(characters: Characters, from: number): number {
  let [dots, end] = [0, from];
  for (let at = from; at < characters.count; at++) {
    const unicode = characters.unicode(at);
    if (unicode === 32) continue;
    if (!isDot(unicode)) break;
    dots += unicode === 0x2026 ? 3 : 1;
    end = at + 1;
  }
  return dots >= MIN_LEADER_DOTS ? end : from;
}

/** Within one text object only vertical writing, or a slight slant, moves the baseline. */
function isWrittenDownwards(characters: Characters, index: number, other: number, { turns, size }: Stance) {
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
    return byTurns[turns].filter((wall) => wall.top < top + 1 && wall.bottom > bottom - 1).map(middleX);
  };
}
