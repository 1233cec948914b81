import { diff } from "@codemirror/merge";
import { ChangeSet, Text } from "@codemirror/state";
import type { Versions } from "../../src/merge/merge-text.ts";

/** Past these bounds a comparison gets coarser rather than slower. */
export const DIFF_BOUNDS = { scanLimit: 5000, timeout: 300 };

export function changesBetween(before: string, after: string): ChangeSet {
  const changes = diff(before, after, DIFF_BOUNDS).map(({ fromA, toA, fromB, toB }) => ({
    from: fromA,
    to: toA,
    insert: after.slice(fromB, toB),
  }));
  return ChangeSet.of(changes, before.length);
}

/** What the server made of `sent`, together with whatever has been typed since it was sent. */
export function withTyping(sent: string, saved: string, typed: string): string {
  if (typed === sent) return saved;
  if (saved === sent) return typed;
  const theirs = changesBetween(sent, saved).map(changesBetween(sent, typed), true);
  return theirs.apply(Text.of(typed.split("\n"))).toString();
}

/** Two versions that both hold every edit on which nobody clashes, so that they differ only where a choice is due. */
export async function choices(
  path: string,
  sides: Versions<string>,
): Promise<{ theirs: string; mine: string }> {
  const { mergeText } = await import("../../src/merge/merge-text.ts");
  const wonBy = async (winner: "theirs" | "mine") =>
    ((await mergeText(path, sides, { winner })) as { merged: string }).merged;
  return { theirs: await wonBy("theirs"), mine: await wonBy("mine") };
}
