import { describeRunId, subjectOf } from "../../../model/describe.ts";
import type { Change } from "../../../model/schemas/changes.ts";

export function undoChangeMessage({ seq, message }: Change): string {
  return `Undo change ${seq}: ${subjectOf(message)}`;
}

export function undoRunMessage(run: string): string {
  return `Undo ${describeRunId(run)}`;
}

/** What a message names, if it is worded as those above. Anyone can write one. */
export function undoNamedIn(message: string): { seq: number } | { run: string } | undefined {
  const [, seq, run] = /^Undo (?:change ([1-9]\d{0,14}): |(?:run )?([\w.:-]{1,64})\s*$)/.exec(message) ?? [];
  if (seq) return { seq: Number(seq) };
  return run && message.trimEnd() === undoRunMessage(run) ? { run } : undefined;
}
