import type { Coverage, Unsearched } from "../api/search.ts";
import { byPath } from "../model/paths.ts";

const MAX_UNSEARCHED = 100;

/** Formats that nobody expects text from, such as audio, come last, so that they crowd out nothing. */
export function coverageOf(seq: number, gaps: Unsearched[]): Coverage {
  // Gaps mostly arrive in path order, so this sort is one pass.
  const all = gaps.toSorted(byPath);
  const expected = all.filter(({ status }) => status !== "unsupported");
  const others = all.filter(({ status }) => status === "unsupported");
  const unsearched = expected.concat(others).slice(0, MAX_UNSEARCHED);
  return { seq, unsearched, unsearchedCount: all.length };
}
