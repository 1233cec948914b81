import type { Usage } from "../../model/contract.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { Contract, ProjectKind } from "../../model/schemas/contract.ts";
import type { ArchivedEpoch, Epoch, MaintenanceState } from "./epoch.ts";

/** All that acceptance must know about a project, and that one compare-and-swap guards. */
export interface Head extends Epoch {
  /** Grows whenever anything else here changes. */
  revision: number;
  kind: ProjectKind;
  usage: Usage;
  contract: Contract;
  maintenance?: MaintenanceState;
}

/** A writer's id for a change, and a hash of what was asked, by which a retry is recognised. */
export interface SubmissionId {
  key: string;
  digest: string;
}

/** One outbox row. */
export interface ChangeRecord {
  change: Change;
  merged: string[];
  submission?: SubmissionId;
}

/** A record as it is kept, with the epoch in which it was accepted. */
export interface StoredRecord extends ChangeRecord {
  epoch: number;
}

export interface Advance {
  from: Head;
  to: Partial<Omit<Head, "revision">>;
  records?: ChangeRecord[];
  /** The large files that the records name. */
  largeFiles?: Pointer[];
  /** Replaces the list of archived epochs. */
  archive?: ArchivedEpoch[];
}

/**
 * The only truth about each project's history.
 * A write is durable when it returns, and every later read sees it.
 */
export interface Ledger {
  /** Leaves a project that exists as it is. */
  create(project: string, head: Head): Promise<void>;
  remove(project: string): Promise<void>;
  head(project: string): Promise<Head | undefined>;
  projects(): Promise<string[]>;
  /** The epochs before the live one, oldest first. They are apart from the head, which every request reads. */
  archive(project: string): Promise<ArchivedEpoch[]>;
  /** Moves the head and appends the rows, all or nothing. Undefined when the head is no longer `from`. */
  advance(project: string, advance: Advance): Promise<Head | undefined>;
  /** The rows after `since`, oldest first. */
  changes(project: string, range: { since: number; limit: number }): Promise<Change[]>;
  /** The same rows, whole. */
  rows(project: string, range: { since: number; limit: number }): Promise<StoredRecord[]>;
  /** The epoch and commit in which `seq` was accepted. */
  locate(project: string, seq: number): Promise<{ epoch: number; commit: string } | undefined>;
  /** The rows that were written under these submission keys. */
  submitted(project: string, keys: string[]): Promise<Map<string, ChangeRecord>>;
  /** The sizes of those of `oids` that a change after `since` names. No other upload may be read. */
  largeFiles(project: string, oids: string[], since?: number): Promise<Map<string, number>>;
  /** The hash of every large file that a change names. */
  allLargeFiles(project: string): Promise<string[]>;
  /** Forgets those of `oids` that no change after `since` names. */
  releaseLargeFiles(project: string, oids: string[], since: number): Promise<void>;
  /** How far a reader has got; 0 before it starts. */
  cursor(project: string, reader: string): Promise<number>;
  /** Every reader that has started. */
  cursors(project: string): Promise<Map<string, number>>;
  /** Never moves a cursor back. */
  moveCursor(project: string, reader: string, seq: number): Promise<void>;
  /** The projects that have rows past this reader's cursor. */
  projectsAheadOf(reader: string): Promise<string[]>;
}

/** The head of a project that has no changes yet. */
export function firstHead(kind: ProjectKind, contract: Contract): Head {
  const usage = { files: 0, treeBytes: 0, lfsBytes: 0 };
  return { revision: 0, epoch: 1, seq: 0, commit: null, kind, usage, contract };
}
