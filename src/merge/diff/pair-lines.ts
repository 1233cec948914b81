import { similarity, wordsIn } from "../engine/words.ts";

type Pair = [old: number, fresh: number];

const MAX_COMPARISONS = 40_000;
const MIN_SIMILARITY = 0.3;
/** Enough to pair blank lines, but never at the cost of lines with words. */
const BLANK_SCORE = 0.01;

/** Which new line is each old line's next version, keeping their order. Among very many, only position tells. */
export function pairLines(removed: string[], added: string[]): Pair[] {
  if (removed.length * added.length > MAX_COMPARISONS)
    return removed.length === added.length ? removed.map((_, index) => [index, index]) : [];
  const [old, fresh] = [removed.map(wordsIn), added.map(wordsIn)];
  // For each count of new lines, the best pairing of them with the old lines so far.
  let best: Chain[] = Array.from({ length: added.length + 1 }, () => ({ score: 0 }));
  for (const [from, before] of old.entries()) {
    const next: Chain[] = [{ score: 0 }];
    for (const [to, after] of fresh.entries()) {
      const likeness = similarity(before, after);
      const gain = likeness >= MIN_SIMILARITY ? likeness : removed[from] === added[to] ? BLANK_SCORE : 0;
      const [earlier, left, above] = [best[to], next[to], best[to + 1]] as [Chain, Chain, Chain];
      const without = left.score >= above.score ? left : above;
      const score = earlier.score + gain;
      next.push(score > without.score ? { score, pair: [from, to], earlier } : without);
    }
    best = next;
  }
  const pairs: Pair[] = [];
  for (let chain = best.at(-1); chain?.pair; chain = chain.earlier) pairs.push(chain.pair);
  return pairs.reverse();
}

interface Chain {
  score: number;
  pair?: Pair;
  earlier?: Chain;
}
