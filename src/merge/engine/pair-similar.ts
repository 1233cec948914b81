import type { Budget } from "../budget.ts";
import { ABSENT } from "./node.ts";
import { longestRising } from "./sequences.ts";
import { similarity, type Words } from "./words.ts";

const MIN_SIMILARITY = 0.4;
/** A rival that comes this close to the best makes the choice a guess. */
const RIVAL_SHARE = 0.85;
/** A word in more texts than this does not help to find one. */
const MAX_HOLDERS = 32;

interface Best {
  index: number;
  score: number;
  runnerUp: number;
}

/** For each old text, the new one that is clearly the most like it and the other way round, in order, or `ABSENT`. */
export function pairSimilar(before: Words[], after: Words[], budget: Budget): number[] {
  const holders = new Map<string, number[]>();
  after.forEach((words, index) => {
    for (const word of words) if (!holders.get(word)?.push(index)) holders.set(word, [index]);
  });
  const none = (): Best => ({ index: ABSENT, score: 0, runnerUp: 0 });
  const [forOld, forNew] = [before.map(none), after.map(none)];
  before.forEach((words, old) => {
    const lists = [...words].map((word) => holders.get(word) ?? []);
    const candidates = new Set(lists.filter(({ length }) => length <= MAX_HOLDERS).flat());
    budget.spend(words.size * (candidates.size + 1));
    for (const fresh of candidates) {
      const score = similarity(words, after[fresh] as Words);
      offer(forOld[old] as Best, fresh, score);
      offer(forNew[fresh] as Best, old, score);
    }
  });
  const partners = forOld.map((best, old) => {
    const back = forNew[best.index];
    return back?.index === old && isClear(best) && isClear(back) ? best.index : ABSENT;
  });
  const isInOrder = longestRising(partners);
  return partners.map((partner, old) => (isInOrder[old] ? partner : ABSENT));
}

function offer(best: Best, index: number, score: number): void {
  best.runnerUp = Math.max(best.runnerUp, Math.min(best.score, score));
  if (score > best.score) Object.assign(best, { index, score });
}

function isClear({ score, runnerUp }: Best): boolean {
  return score >= MIN_SIMILARITY && runnerUp < score * RIVAL_SHARE;
}
