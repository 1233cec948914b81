import type { Receipt } from "../model/schemas/changes.ts";
import type { CommentSummary } from "../model/schemas/comments.ts";
import type { Contract, ProjectKind } from "../model/schemas/contract.ts";
import type { Difference, ObjectType } from "../model/version.ts";

/** The media type of an update: one line of JSON, then the bytes that it announces. */
export const UPDATE_TYPE = "application/vnd.cairn.update";

/** A point in a project's history. Compaction changes `commit`, and a purge `tree` too, but nothing `seq`. */
export interface Position {
  seq: number;
  commit: string | null;
  tree: string;
  /** Tells this history from that of an earlier project of the same name, and from that before a restore. */
  lineage?: string;
}

/** A recent snapshot. A first checkout starts from its pack, and gets what has changed since on top. */
export type Starter = Pick<Position, "seq" | "tree">;

/** Everything that moves a checkout to the head, so that a submit or a sync is one round trip. */
export interface Update {
  head: Position;
  /** The commit before the head's. A checkout that lacks it marks the head as shallow. */
  parent: string | null;
  kind: ProjectKind;
  contract: Pick<Contract, "maxTextBytes" | "maxFileBytes" | "secrets">;
  /** What differs from the checkout's position. A first checkout gets none, and reads the tree. */
  files: Difference[];
  /** The server no longer has the checkout's files to compare with, so `files` lists all that the head holds. */
  isWhole?: true;
  /** A few objects follow as they are, in this order. Of one that `keeps` the ends of a blob, only the middle follows. */
  objects: {
    oid: string;
    type: ObjectType;
    size: number;
    keeps?: { start: number; end: number; of: string };
  }[];
  /** Many follow as a pack and then its index. */
  pack?: { name: string; packBytes: number; indexBytes: number };
  /** For a first checkout: the snapshot in `pack`, or without a pack the one in the client's cache. */
  starter?: Starter;
  /** Those of `files` that are documents now, with their real sizes, and whether a parser has got to them. */
  documents?: { path: string; size: number; isParsed: boolean }[];
  /** For a first checkout: there is no parsed text to ask for. */
  lacksDocuments?: boolean;
  /** Parsed text from an older version is fetched again. */
  parserVersion?: number;
  /** The project's present name. */
  project?: string;
  /** Absent while none is open. */
  comments?: CommentSummary;
  /** The answer to the submit that this update replies to. */
  receipt?: Receipt;
  /** In place of a receipt, where the submit has made or revised a proposal. */
  proposed?: { id: string; revision: number; paths: string[] };
  /** For a checkout that named its `proposer`: the revision of each of its open proposals, by id. */
  proposals?: Record<string, number>;
}
