import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import type { Budget } from "../../../../budget.ts";
import { ABSENT } from "../../../../engine/node.ts";
import type { Span } from "../address.ts";

/** Where each row, or each column, of one version is in another. */
export class LineMap {
  readonly isIdentity: boolean;
  /** No two lines have changed places. */
  readonly keepsOrder: boolean;
  readonly #targets: Int32Array;
  /** What is added to the lines past the end of `targets`. */
  readonly #offset: number;
  readonly #lastLine: number;
  readonly #budget: Budget;
  readonly #spans = new Map<string, Span | "deleted" | "scattered">();
  #isTarget?: Uint8Array;
  #rising?: Int32Array;

  /** `length` is that of the list that `targets` points into. Past both ends, lines follow one by one. */
  constructor(targets: Int32Array, length: number, lastLine: number, budget: Budget) {
    this.#targets = targets;
    this.#offset = length - targets.length;
    this.#lastLine = lastLine;
    this.#budget = budget;
    this.isIdentity = this.#offset === 0 && targets.every((target, line) => target === line);
    const kept = targets.filter((target) => target !== ABSENT);
    this.keepsOrder = kept.every((target, at) => at === 0 || (kept[at - 1] as number) <= target);
  }

  /** `ABSENT` for a line that is gone. */
  at(line: number): number {
    return line < 0 ? ABSENT : (this.#targets[line] ?? line + this.#offset);
  }

  /** A span shrinks and grows with the lines inside it. It is scattered once other lines have come between its own. */
  span([first, last]: Span): Span | "deleted" | "scattered" {
    if (this.isIdentity || (first === 0 && last === this.#lastLine)) return [first, last];
    const found =
      this.keepsOrder || first === last
        ? this.#ends(first, last)
        : getOrInsert(this.#spans, `${first} ${last}`, () => this.#hull(first, last));
    if (typeof found === "string") return found;
    const end = last === this.#lastLine && first < last ? last : found[1];
    return [Math.min(found[0], this.#lastLine), Math.min(end, this.#lastLine)];
  }

  /** For a drawing, which stays where it is when the lines under it are sorted or deleted. */
  near(line: number): number {
    if (line >= this.#targets.length) return Math.min(this.at(line), this.#lastLine);
    if (!this.#rising) {
      const sorted = this.#targets.filter((target) => target !== ABSENT).sort();
      const end = this.#targets.length + this.#offset;
      let next = 0;
      this.#rising = this.#targets.map((target) => sorted[target === ABSENT ? next : next++] ?? end);
    }
    return this.#rising[line] as number;
  }

  /** Whether the line has changed places with others. */
  isMoved(line: number): boolean {
    return !this.keepsOrder && this.at(line) !== this.near(line);
  }

  #ends(first: number, last: number): Span | "deleted" {
    let [from, to] = [first, last];
    while (from <= to && this.at(from) === ABSENT) from++;
    while (from < to && this.at(to) === ABSENT) to--;
    if (from > first || to < last) this.#budget.spend(from - first + last - to);
    return from > to ? "deleted" : [this.at(from), this.at(to)];
  }

  #hull(first: number, last: number): Span | "deleted" | "scattered" {
    const inside = new Set(this.#targets.subarray(first, last + 1));
    inside.delete(ABSENT);
    const beyond = last >= this.#targets.length;
    let low = beyond ? this.at(Math.max(first, this.#targets.length)) : Number.POSITIVE_INFINITY;
    let high = beyond ? this.at(last) : ABSENT;
    for (const target of inside) [low, high] = [Math.min(low, target), Math.max(high, target)];
    if (!this.#isTarget) {
      this.#isTarget = new Uint8Array(this.#targets.length + this.#offset);
      for (const target of this.#targets) this.#isTarget[target] = 1;
    }
    const between = this.#isTarget.subarray(low, high + 1);
    this.#budget.spend(4 * (inside.size + between.length));
    const isScattered = between.some((isTarget, at) => isTarget && !inside.has(low + at));
    return high === ABSENT ? "deleted" : isScattered ? "scattered" : [low, high];
  }
}
