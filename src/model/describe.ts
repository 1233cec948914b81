// Wording that the CLI, MCP, the web app and the server's messages share.
import type { Actor } from "./access.ts";
import { firstFew } from "./errors.ts";

export function describeActor(actor: Actor): string {
  return actor.for ? `${actor.name} (for ${actor.for}${actor.via ? `, via ${actor.via}` : ""})` : actor.name;
}

export function describeWriter(actor: Actor, run: string | null): string {
  return run ? `${describeActor(actor)}, ${describeRunId(run)}` : describeActor(actor);
}

/** The id stays whole, for `undo --run`. A checkout's own ids say "run" already. */
export function describeRunId(run: string): string {
  return /^run\b/i.test(run) ? run : `run ${run}`;
}

export function describeSeqs(seqs: number[]): string {
  return `${seqs.length === 1 ? "change" : "changes"} ${firstFew(seqs.map(String), 10)}`;
}

export function shortTime(time: string): string {
  return `${time.slice(0, 16).replace("T", " ")}Z`;
}

export function subjectOf(message: string, maxLength = 200): string {
  return clipped(message.trim().split(/[\r\n]/, 1)[0] ?? "", maxLength);
}

/** What `subjectOf` leaves out. */
export function bodyOf(message: string): string {
  return message.trim().replace(subjectOf(message), "").trim();
}

export function clipped(text: string, maxLength: number): string {
  return text.length > maxLength ? `${text.slice(0, maxLength - 1).toWellFormed()}…` : text;
}
