import { layOut } from "../layout/lay-out.ts";
import {
  around,
  type Box,
  CAPITAL_HEIGHT,
  middleX,
  middleY,
  type Phrase,
  runsOf,
  turned,
} from "../layout/phrase.ts";
import type { Run } from "./runs.ts";
import { boxOnPage } from "./styles.ts";

const IDEOGRAPH = /^[\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\ufe10-\ufe4f\uff00-\uffef]$/;
const DOWNWARDS = 3;

/** Parts the text that runs in a page's main direction from the rest, which is laid out on its own. */
export function byDirection(
  drawn: Run[],
  rules: Box[],
): { turns: number; upright: Phrase[]; others: string[] } {
  const runs = withVerticalWriting(drawn.filter(({ text }) => text));
  const groups: Run[][] = [[], [], [], []];
  const slanted = runs.filter(({ isSlanted }) => isSlanted);
  for (const run of runs) if (!run.isSlanted) groups[run.turns]?.push(run);
  const lengths = groups.map((group) => group.reduce((sum, { text }) => sum + text.length, 0));
  const turns = lengths.indexOf(Math.max(...lengths));
  const upright: Phrase[] = groups[turns] ?? [];
  const others = groups.map((group, own) => {
    if (own === turns || group.length === 0) return "";
    const borders = rules.map((rule) => turned(rule, turns));
    const loose = group.filter((run) => {
      const header = asHeader(run, turned(boxOnPage(run), turns), borders);
      return !header || !upright.push(header);
    });
    return layOut(
      loose,
      rules.map((rule) => turned(rule, own)),
    );
  });
  return { turns, upright, others: [...others, slanted.map(({ text }) => text).join(" ")] };
}

/** Text that is turned to fit a narrow cell of a ruled table, as if it were upright there. */
function asHeader({ text, size, order }: Run, box: Box, rules: Box[]): Phrase | undefined {
  const [x, y] = [middleX(box), middleY(box)];
  const walls = rules.filter(
    (rule) => rule.top < y && rule.bottom > y && Math.abs(middleX(rule) - x) < 6 * size,
  );
  const isWalled = walls.some((wall) => wall.right < x) && walls.some((wall) => wall.left > x);
  const isRoofed = rules.some(
    (rule) => rule.left < x && rule.right > x && Math.abs(rule.top - y) < 12 * size,
  );
  if (!isWalled || !isRoofed) return undefined;
  return {
    text,
    size,
    order,
    left: x - size / 4,
    right: x + size / 4,
    top: y - CAPITAL_HEIGHT * size,
    bottom: y,
  };
}

/** Chinese and Japanese that is written downwards reads like a page on its side. */
function withVerticalWriting(runs: Run[]): Run[] {
  if (!runs.some(({ text }) => text.length === 1 && IDEOGRAPH.test(text))) return runs;
  const isBelow = (a: Run, b: Run) =>
    a.turns + b.turns === 0 &&
    a.text.length + b.text.length <= 3 &&
    IDEOGRAPH.test(a.text.length === 1 && /\D/.test(a.text) ? a.text : b.text) &&
    Math.abs(middleX(a) - middleX(b)) < 0.7 * a.size &&
    b.bottom - a.bottom > 0.3 * a.size &&
    b.bottom - a.bottom < 1.7 * a.size;
  return runsOf(runs, isBelow).flatMap((column) => {
    if (column.length < 3) return column;
    const [first] = column;
    const { left, right } = turned(around(column), DOWNWARDS);
    const bottom = -first.left;
    const text = column.map((run) => run.text).join("");
    return {
      ...first,
      text,
      turns: DOWNWARDS,
      left,
      right,
      bottom,
      top: bottom - CAPITAL_HEIGHT * first.size,
    };
  });
}
