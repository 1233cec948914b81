import { hash } from "node:crypto";
import type { CellEdit } from "./records.ts";

/** A version of a large file, and a stretch of it that is read back by range. */
export interface LargeVersion {
  path: string;
  sha256: string;
  range: { start: number; end: number; sha256: string };
}

/** One change that a writer tried. Its id is its message, and a line that it adds to each of its logs. */
export interface Attempt {
  id: string;
  door: "api" | "cli" | "git" | "proposal";
  logs: string[];
  /** A binary file that it adds, whose bytes are `binaryOf(id)`. */
  binary?: string;
  /** A large file that it edits. */
  large?: LargeVersion;
  /** A file of records that it creates, or in which it sets a cell. */
  records?: { path: string; edit?: CellEdit };
  /** The change whose line it takes out of its logs, in place of adding one. */
  undoes?: string;
  /** Whether it is going to be undone. */
  isTemporary?: boolean;
  /** Whether it adds 1 to the counter. */
  counts?: boolean;
  /** A writer that never heard back may have landed or not. */
  outcome: "acknowledged" | "refused" | "unknown";
  seq?: number;
}

/** A read that began after `after` was acknowledged. */
export interface Read {
  after: Attempt;
  seq: number;
  showsIt: boolean;
}

export const COUNTER = "counter.txt";
export const SHARED_LOGS = "everyone";
/** Logs are started afresh so often, or a long run would spend its time hashing them. */
export const LINES_PER_LOG = 100;
const CHANGES_PER_SHARED_LOG = 5000;

/** The log that an actor has to itself. */
export const ownLog = (name: string, turn: number) => `${name}/${Math.floor(turn / LINES_PER_LOG)}.log`;

export const binaryOf = (id: string) => Buffer.from(`\0${id}`);

/** The range lies around `editedAt`, where old and new chunks meet. */
export function largeVersionOf(path: string, bytes: Buffer, editedAt: number): LargeVersion {
  const [start, end] = [Math.max(editedAt - 100_000, 0), Math.min(editedAt + 300_000, bytes.length)];
  const range = { start, end, sha256: hash("sha256", bytes.subarray(start, end)) };
  return { path, sha256: hash("sha256", bytes), range };
}

/** What the clients were told, for the checker to hold against what the server kept. */
export class History {
  readonly attempts: Attempt[] = [];
  readonly reads: Read[] = [];
  /** Answers that no client should ever get. */
  readonly surprises: string[] = [];
  readonly counts: Record<string, number> = {};
  /** Of every version of a large file that a writer has made. */
  readonly largeHashes = new Set<string>();
  acknowledged = 0;
  /** Among those whose lines stay in their logs. */
  newest?: Attempt;

  /** The log that all kinds of writers now add to. */
  get sharedLog(): string {
    return `${SHARED_LOGS}/${Math.floor(this.acknowledged / CHANGES_PER_SHARED_LOG)}.log`;
  }

  record(attempt: Attempt): void {
    this.attempts.push(attempt);
    this.count(`${attempt.door} ${attempt.outcome}`);
    if (attempt.outcome !== "acknowledged") return;
    this.acknowledged++;
    const leavesLines = attempt.logs.length > 0 && !attempt.undoes && !attempt.isTemporary;
    if (leavesLines && (attempt.seq ?? 0) > (this.newest?.seq ?? 0)) this.newest = attempt;
  }

  count(event: string): void {
    this.counts[event] = (this.counts[event] ?? 0) + 1;
  }
}
