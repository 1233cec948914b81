import type { Clash } from "../model/errors.ts";

/** The three versions in a merge. `theirs` was accepted first. */
export interface Sides<T = Buffer> {
  base: T;
  theirs: T;
  mine: T;
}

export type Side = keyof Sides<unknown>;
export type Writer = Exclude<Side, "base">;
export type Writers<T> = Record<Writer, T>;

export const SIDES = ["base", "theirs", "mine"] as const;
export const WRITERS = ["theirs", "mine"] as const;

export function otherWriter(side: Writer): Writer {
  return side === "mine" ? "theirs" : "mine";
}

/** Why there is no merged result. */
export interface Refusal {
  /** A short sentence. */
  reason: string;
  clashes?: Clash[];
  moreClashes?: number;
}

export type MergeResult<T = Buffer> = { merged: T } | Refusal;

export function mapSides<T, U>(sides: Sides<T>, map: (version: T, side: Side) => U): Sides<U> {
  return {
    base: map(sides.base, "base"),
    theirs: map(sides.theirs, "theirs"),
    mine: map(sides.mine, "mine"),
  };
}

export function allSides<T>({ base, theirs, mine }: Sides<T>): T[] {
  return [base, theirs, mine];
}

/** The value of the side that changed it; theirs when both did. */
export function pickChanged<T>({ base, theirs, mine }: Sides<T>): T {
  return theirs === base ? mine : theirs;
}

/** As `pickChanged`, where a side that lacks the value has no say. */
export function pickPresent<T>({ base, theirs, mine }: Sides<T | undefined>): T | undefined {
  return pickChanged({ base, theirs: theirs ?? base, mine: mine ?? base });
}

export const BOTH_ADDED = "Both added it, with different content.";
