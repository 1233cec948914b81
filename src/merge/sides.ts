import type { Clash } from "../model/errors.ts";

/** The three versions in a merge. `theirs` was accepted first. */
export interface Sides<T = Buffer> {
  base: T;
  theirs: T;
  mine: T;
}

export type Side = keyof Sides<unknown>;

/** Why there is no merged result. */
export interface Refusal {
  /** A short sentence. */
  reason: string;
  clashes?: Clash[];
}

export type Outcome<T = Buffer> = { merged: T } | Refusal;

export function mapSides<T, U>(sides: Sides<T>, map: (side: T) => U): Sides<U> {
  return { base: map(sides.base), theirs: map(sides.theirs), mine: map(sides.mine) };
}

export function allSides<T>({ base, theirs, mine }: Sides<T>): T[] {
  return [base, theirs, mine];
}

/** The value of the side that changed it; theirs when both did. */
export function pickChanged<T>({ base, theirs, mine }: Sides<T>): T {
  return theirs === base ? mine : theirs;
}
