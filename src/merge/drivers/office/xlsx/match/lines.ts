import type { Budget } from "../../../../budget.ts";
import { findDuplicates, unpairDuplicateRenames } from "../../../../engine/duplicates.ts";
import { Identity } from "../../../../engine/identity.ts";
import { BY_CONTENT, BY_GUESS, BY_KEY, type Matching } from "../../../../engine/matching.ts";
import { ABSENT, type Node } from "../../../../engine/node.ts";
import { match } from "../../../../engine/pairing.ts";
import { longestRising, range } from "../../../../engine/sequences.ts";
import { Siblings } from "../../../../engine/siblings.ts";
import { type Sides, WRITERS, type Writer, type Writers } from "../../../../sides.ts";
import { isFramed, lookAlikes, mayHaveStayed, unpairStrayed } from "./doubts.ts";

const MIN_KEYED_LINES = 3;

/** A row or column that holds something. */
export interface LineNode extends Node {
  readonly line: number;
}

/** How lines are told apart along one direction. */
export interface LineRules {
  /** Two lines that were added alike count once. */
  agree: boolean;
  /** Whether a line that the engine is unsure of is still the base's. `isInPlace` if the lines around it say so. */
  isRecognisable(siblings: Siblings, index: number, edited: LineNode, isInPlace: boolean): boolean;
  /** Pairs of a base line and the writer's that are known by other means than the engine has. */
  knownPairs?(side: Writer): Map<number, number>;
  /** Tells the id of a line, if the lines have ids. Those need not be the key that the engine chose. */
  ids?(): ((node: Node) => string | undefined) | undefined;
  /** Whether a pair that the engine is sure of may be wrong all the same. */
  isMisleading?(side: Writer, base: LineNode, edited: LineNode): boolean;
  /** How many cells two lines have the same. */
  countSame?(base: Node, edited: Node): number;
  /** Whether a base line holds only a cell or two outside any table, so that emptying it deletes no record. */
  isStray(baseLine: number): boolean;
  /** Whether a last line that has lost its content is still there, and was not deleted. */
  wasCleared(side: Writer, baseLine: number, line: number): boolean;
  /** Whether anything from a base line on has moved back in the writer's version, where it would start at `line`. */
  hasShifted(side: Writer, baseLine: number, line: number): boolean;
}

/** Which of a writer's lines are which of the base's. */
export interface LinePairs {
  /** For each base line up to the last that matters, the writer's line or `ABSENT`. */
  toSide: number[];
  /** The writer's line that follows those. */
  length: number;
  /** Base lines in whose place the writer may have put something else, and blank ones that may be any of several. */
  unsure: Set<number>;
}

export interface LineMatch extends Writers<LinePairs> {
  /** Lines that both writers added with the same key. */
  twins: Writers<number>[];
}

/** Lines that hold something are matched by the engine. What is left, with the blank lines, is paired by place. */
export function matchLines(nodes: Sides<LineNode[]>, rules: LineRules, budget: Budget): LineMatch {
  const siblings = new Siblings(nodes, budget);
  const matchings = { theirs: match(siblings, "theirs"), mine: match(siblings, "mine") };
  for (const side of WRITERS) pairKnown(matchings[side], rules);
  if (rules.countSame) for (const side of WRITERS) unpairStrayed(matchings[side]);
  unpairDuplicateRenames(matchings);
  const [theirs, mine] = WRITERS.map((side) => pairLines(matchings[side], rules)) as [LinePairs, LinePairs];
  const runs = WRITERS.map((side) => ({
    side,
    indexes: matchings[side].additions(),
    after: ABSENT,
    before: ABSENT,
    isDisplaced: false,
  }));
  // What has been unique in only a few rows may well repeat.
  const isKeyTrusted = siblings.recordKey?.reason !== "position" || nodes.base.length > MIN_KEYED_LINES;
  const areTwins = ({ mine: at }: Writers<number>) =>
    rules.agree || (isKeyTrusted && siblings.keys.mine[at] !== ABSENT);
  const byKey = findDuplicates(matchings, [{ deleted: [], runs }], rules.agree).filter(areTwins);
  const twins = [...byKey, ...twinsById(matchings, byKey, rules)].map((pair) => ({
    theirs: nodes.theirs[pair.theirs]?.line as number,
    mine: nodes.mine[pair.mine]?.line as number,
  }));
  return { theirs, mine, twins };
}

/** The additions, other than the `known` twins, to which both writers gave one id. */
function twinsById(
  matchings: Writers<Matching>,
  known: Writers<number>[],
  rules: LineRules,
): Writers<number>[] {
  const { siblings } = matchings.theirs;
  const [theirs = [], mine = []] = WRITERS.map((side) => {
    const taken = new Set(known.map((pair) => pair[side]));
    return matchings[side].additions().filter((at) => !taken.has(at));
  });
  const idOf = theirs.length > 0 && mine.length > 0 && rules.ids?.();
  if (!idOf) return [];
  const byId = new Map(theirs.map((at) => [idOf(siblings.node("theirs", at)), at]));
  byId.delete(undefined);
  return mine.flatMap((at) => {
    const twin = byId.get(idOf(siblings.node("mine", at)));
    return twin === undefined ? [] : [{ theirs: twin, mine: at }];
  });
}

/** Better evidence overrules the engine's pairs, except those by key. */
function pairKnown(matching: Matching, rules: LineRules): void {
  const { siblings, side, toSide, toBase, evidence } = matching;
  if (!rules.knownPairs || evidence.every((found) => found === BY_KEY)) return;
  const [before, after] = [siblings.nodes.base, siblings.nodes[side]].map((nodes) =>
    indexesByLine(nodes as LineNode[]),
  );
  const isKeyed = (index: number) => index !== ABSENT && matching.has(index) && evidence[index] === BY_KEY;
  for (const [old, fresh] of rules.knownPairs(side)) {
    const [index, at] = [before?.get(old) as number, after?.get(fresh) as number];
    const rival = toBase[at] as number;
    if (isKeyed(index) || isKeyed(rival)) continue;
    if (rival !== ABSENT) matching.unpair(rival);
    if (toSide[index] !== ABSENT) matching.unpair(index);
    matching.pair(index, at, BY_CONTENT);
    matching.doubtful[index] = 0;
  }
}

function pairLines(matching: Matching, rules: LineRules): LinePairs {
  const { siblings, side } = matching;
  const [before, after] = [siblings.nodes.base as LineNode[], siblings.nodes[side] as LineNode[]];
  const unsure = new Set<number>();
  const toSide: number[] = new Array((before.at(-1)?.line ?? -1) + 1).fill(ABSENT);
  const identity = new Identity(matching);
  const guesses: number[] = [];
  before.forEach((node, index) => {
    const edited = matching.partner(index) as LineNode | undefined;
    if (!edited) return;
    const isGuess = matching.evidence[index] === BY_GUESS;
    const isSure =
      (matching.isUntouched(index) ? !matching.doubtful[index] : identity.isSure(index)) ||
      (!matching.doubtful[index] &&
        (isGuess || isFramed(matching, index)) &&
        rules.isRecognisable(siblings, index, edited, isFramed(matching, index)));
    if (isGuess && !isSure && !matching.doubtful[index]) {
      guesses.push(index);
      return;
    }
    toSide[node.line] = edited.line;
    if (!isSure || mayHaveStayed(matching, index) || rules.isMisleading?.(side, node, edited))
      unsure.add(node.line);
  });
  for (const index of guesses) matching.unpair(index);

  const indexes = { before: indexesByLine(before), after: indexesByLine(after) };
  const taken = new Set(toSide);
  const pairByPlace = (old: number, fresh: number, isInPlace: boolean) => {
    toSide[old] = fresh;
    const [index, at] = [indexes.before.get(old), indexes.after.get(fresh)];
    if (index === undefined || (at === undefined && isInPlace && rules.isStray(old))) return;
    const isSure =
      at !== undefined && isInPlace && rules.isRecognisable(siblings, index, after[at] as LineNode, true);
    if (isSure) matching.pair(index, at, BY_GUESS);
    else unsure.add(old);
  };
  // Nothing tells which of these lines were deleted, and which were rewritten.
  const doubtIfFewer = (olds: number[], news: number[]) => {
    const filled = olds.filter((old) => indexes.before.has(old) && !rules.isStray(old));
    const count = news.filter((fresh) => indexes.after.has(fresh)).length;
    if (count > 0 && count < filled.length) for (const old of filled) unsure.add(old);
  };
  const isAnchor = longestRising(toSide);
  let [oldStart, newStart] = [0, 0];
  const unpaired = (oldEnd: number, newEnd: number) => ({
    olds: range(oldStart, oldEnd).filter((old) => (toSide[old] ?? ABSENT) === ABSENT),
    news: range(newStart, newEnd).filter((fresh) => !taken.has(fresh)),
  });
  isAnchor.forEach((isSet, anchor) => {
    if (!isSet) return;
    const partner = toSide[anchor] as number;
    if (anchor > oldStart && partner > newStart) {
      const { olds, news } = unpaired(anchor, partner);
      const kept = withoutSurplus(olds, news.length, indexes.before);
      withoutSurplus(news, olds.length, indexes.after).forEach((fresh, at) => {
        pairByPlace(kept[at] as number, fresh, olds.length === news.length);
      });
      doubtIfFewer(olds, news);
      // Blank lines are all alike, so nothing tells beside which of them lines were inserted or deleted.
      const blanks = olds.filter((old) => !indexes.before.has(old));
      const areKept =
        blanks.length === news.filter((fresh) => !indexes.after.has(fresh)).length &&
        blanks.every((old) => !indexes.after.has(toSide[old] as number));
      if (olds.length !== news.length && news.length > 0 && !areKept)
        for (const old of blanks) unsure.add(old);
    }
    [oldStart, newStart] = [anchor + 1, partner + 1];
  });

  // After the last anchor there is no end to count from, so new lines are taken to fill blank ones.
  const { olds, news } = unpaired(toSide.length, (after.at(-1)?.line ?? -1) + 1);
  let length = Math.max(newStart, (after.at(-1)?.line ?? -1) + 1);
  doubtIfFewer(olds, news);
  let used = 0;
  let hasShifted: boolean | undefined;
  for (const old of olds) {
    const fresh = news[used] ?? length;
    const isEmptied = indexes.before.has(old) && !indexes.after.has(fresh);
    if (isEmptied && !rules.isStray(old) && !rules.wasCleared(side, old, fresh)) {
      hasShifted ??= rules.hasShifted(side, old, fresh);
      if (hasShifted) continue;
    }
    pairByPlace(old, fresh, true);
    if (used++ >= news.length) length++;
  }
  for (const fresh of news.slice(used)) toSide.push(fresh);
  if (rules.countSame)
    for (const index of lookAlikes(matching, rules.countSame)) unsure.add((before[index] as LineNode).line);
  return { toSide, length, unsure };
}

function indexesByLine(nodes: LineNode[]): Map<number, number> {
  const indexes = new Map<number, number>();
  for (const [index, { line }] of nodes.entries()) indexes.set(line, index);
  return indexes;
}

/** Leaves out the lines that count as inserted or deleted: first those that hold something, and the last first. */
function withoutSurplus(lines: number[], count: number, filled: Map<number, number>): number[] {
  if (lines.length <= count) return lines;
  const byKeeping = [
    ...lines.filter((line) => !filled.has(line)),
    ...lines.filter((line) => filled.has(line)),
  ];
  return byKeeping.slice(0, count).sort((a, b) => a - b);
}
