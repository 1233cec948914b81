import { around, type Box, middleX, middleY, overlapX, type Phrase } from "./phrase.ts";

const MAX_BAR_POINTS = 300;
export const OPERATOR = /^[∑∏∫∮⋃⋂√]$/;

const BRACKETS = /^[()[\]{}⌊⌋⌈⌉⟨⟩ ]+$/;

type Join = (part: Phrase[]) => string;

function grouped(term: string): string {
  return /^(?:[\d.,]+|\p{L}+|\(.*\))$/u.test(term) ? term : `(${term})`;
}

/** TeX's tall brackets hang from a baseline of their own. This moves them to that of the text beside them. */
export function withTallBrackets(pieces: Phrase[]): Phrase[] {
  return pieces.map((piece, index) => {
    if (piece.text.length > 3 || !BRACKETS.test(piece.text)) return piece;
    const near = [1, -1, 2, -2].map((step) => pieces[index + step]);
    const beside = near.find(
      (other) =>
        other &&
        !BRACKETS.test(other.text) &&
        other.size > 0.9 * piece.size &&
        overlapX(other, piece) > -piece.size &&
        other.bottom > piece.bottom &&
        other.bottom < piece.bottom + 2 * piece.size,
    );
    return beside ? { ...piece, top: beside.top, bottom: beside.bottom } : piece;
  });
}

/** Moves sums, integrals and roots to the line of their equation, with their limits or their radicand. */
export function withOperators(pieces: Phrase[], rules: Box[], join: Join): Phrase[] {
  let rest = pieces;
  for (const sign of pieces.filter(({ text }) => text.length === 1 && OPERATOR.test(text))) {
    const { size } = sign;
    const near = rest.filter((piece) => piece !== sign && Math.abs(piece.bottom - sign.bottom) < 2.6 * size);
    const [next] = near.filter((piece) => piece.order > sign.order && piece.size > 0.9 * size);
    if (!next || next.left < sign.left || next.left - sign.right > 2 * size) continue;
    let [text, right, parts] = [sign.text, sign.right, [] as Phrase[]];
    if (sign.text === "√") {
      const bar = rules.find(
        (rule) => Math.abs(rule.left - sign.right) < size / 3 && Math.abs(rule.top - next.top) < size,
      );
      parts = near.filter(
        (piece) =>
          bar &&
          overlapX(piece, bar) > 0 &&
          piece.right < bar.right + 1 &&
          Math.abs(piece.bottom - next.bottom) < size / 2,
      );
      if (bar && parts.length > 0) [text, right] = [text + grouped(join(parts)), bar.right];
    } else {
      const isLimit = (piece: Phrase) => piece.size < 0.9 * size && Math.abs(piece.order - sign.order) < 8;
      parts = near.filter(
        (piece) =>
          isLimit(piece) && piece.left < next.left && piece.right > sign.left && piece.order < next.order,
      );
      const isLower = (piece: Phrase) => piece.bottom > next.bottom;
      const [lower, upper] = [join(parts.filter(isLower)), join(parts.filter((piece) => !isLower(piece)))];
      text += `${lower && `_${grouped(lower)}`}${upper && `^${grouped(upper)}`}`;
      right = Math.max(right, next.left - size / 4);
    }
    const whole = { ...next, text, left: sign.left, right, order: sign.order, follows: sign.follows };
    rest = rest.flatMap((piece) => (piece === sign ? whole : parts.includes(piece) ? [] : piece));
  }
  return rest;
}

/** Writes each stacked fraction as one phrase on the line of its equation, in the place of its first part. */
export function withFractions(pieces: Phrase[], rules: Box[], join: Join): Phrase[] {
  const width = ({ left, right }: Box) => right - left;
  const bars = rules.filter((rule) => width(rule) < MAX_BAR_POINTS && width(rule) > rule.bottom - rule.top);
  if (bars.length === 0) return pieces;
  const levels = new Set(pieces.map(({ bottom, size }) => Math.round(bottom - size / 4)));
  let rest = pieces;
  for (const bar of bars.sort((a, b) => width(a) - width(b))) {
    const y = middleY(bar);
    if (![-1, 0, 1].some((step) => levels.has(Math.round(y) + step))) continue;
    // A line over a total looks the same, but has no text beside it at the height of a minus sign.
    const beside = rest.find(
      ({ left, right, bottom, size }) =>
        Math.abs(bottom - size / 4 - y) < size / 8 &&
        [bar.left - right, left - bar.right].some((gap) => gap > -1 && gap < 0.8 * size),
    );
    if (!beside) continue;
    const within = rest.filter(({ left, right }) => left > bar.left - 1 && right < bar.right + 1);
    const over = within.filter(({ bottom }) => bottom < y && y - bottom < 1.1 * beside.size);
    const under = within.filter(({ top, bottom }) => bottom > y && top - y < 0.9 * beside.size);
    const isCentred = (part: Phrase[]) => Math.abs(middleX(around(part)) - middleX(bar)) < beside.size / 3;
    const parts = new Set([...over, ...under]);
    if (!isCentred(over) || !isCentred(under) || width(bar) - width(around([...parts])) > beside.size)
      continue;
    const text = [over, under].map((part) => grouped(join(part))).join("/");
    const first = rest.find((piece) => parts.has(piece));
    // The margin keeps the fraction apart from a whole number before it.
    const fraction = {
      ...beside,
      left: bar.left + beside.size / 5,
      right: bar.right,
      text,
      order: first?.order ?? 0,
    };
    rest = rest.flatMap((piece) => (piece === first ? fraction : parts.has(piece) ? [] : piece));
  }
  return rest;
}
