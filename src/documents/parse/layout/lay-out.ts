import { inReadingOrder } from "./columns.ts";
import { withFractions, withOperators, withTallBrackets } from "./equations.ts";
import { withGrids } from "./grids.ts";
import { joinPieces, linesOf } from "./lines.ts";
import { type Box, byOrder, type Phrase } from "./phrase.ts";
import { inLogicalOrder, isMostlyRightToLeft, RIGHT_TO_LEFT } from "./right-to-left.ts";
import { rowsOf } from "./rows.ts";
import { type LastTable, writeRows } from "./tables.ts";

/** A page with more pieces of text or more rules is a map or a drawing, and is read line by line. */
const MAX_PIECES = 20_000;
const MAX_RULES = 10_000;

/**
 * The text of a page in reading order, with each table row on one line.
 * The pieces come in the order of drawing, each with its characters from left to right. `pictures` hold finished text.
 */
export function layOut(
  pieces: Phrase[],
  allRules: Box[],
  last: LastTable = { columns: [] },
  pictures: Phrase[] = [],
): string {
  if (pieces.length > MAX_PIECES)
    return linesOf(pieces)
      .map((line) => line.map(({ text }) => inLogicalOrder(text, false)).join("\t"))
      .join("\n");
  let rules = allRules.length > MAX_RULES ? [] : allRules;
  const joinPart = (part: Phrase[]) => textOf(joinPieces(part, []).sort(byOrder));
  let phrases = joinPieces(
    withOperators(withFractions(withDropCaps(withTallBrackets(pieces)), rules, joinPart), rules, joinPart),
    rules,
  );
  if (phrases.some(({ text }) => RIGHT_TO_LEFT.test(text))) {
    const isRightToLeft = isMostlyRightToLeft(textOf(phrases));
    phrases = phrases.map((phrase) => ({ ...phrase, text: inLogicalOrder(phrase.text, isRightToLeft) }));
    if (isRightToLeft) [phrases, rules] = [phrases.map(mirrored), rules.map(mirrored)];
  }
  const blocks = inReadingOrder(linesOf([...withGrids(phrases, rules), ...pictures]));
  return blocks
    .map((lines) => writeRows(rowsOf(lines, rules), last))
    .join("")
    .trimEnd();
}

function textOf(phrases: Phrase[]): string {
  return phrases.map(({ text }) => text).join(" ");
}

function mirrored<Placed extends Box>(box: Placed): Placed {
  return { ...box, left: -box.right, right: -box.left };
}

/** Moves a large first letter up to the line that it begins. */
function withDropCaps(pieces: Phrase[]): Phrase[] {
  return pieces.map((piece, index) => {
    const next = pieces[index + 1];
    if (piece.text.length > 1 || !next || piece.size < 1.8 * next.size || !/\p{Lu}/u.test(piece.text))
      return piece;
    const isDropped =
      Math.abs(piece.top - next.top) < next.size && Math.abs(next.left - piece.right) < next.size;
    return isDropped ? { ...next, text: piece.text, left: piece.left, right: next.left } : piece;
  });
}
