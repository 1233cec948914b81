import type { Role } from "../model/access.ts";
import type { ProjectKind } from "../model/schemas/contract.ts";
import type { CommentTables } from "./comment-tables.ts";
import type { ProposalTables } from "./proposal-tables.ts";

type Json = string;
/** Milliseconds since 1970. */
type Instant = number;

/** The columns that make a table a queue for `LeasedQueue`. */
export interface Leased {
  /** When a worker may next take the row: the end of its lease, or of its wait. Null means never. */
  due_at: Instant | null;
  /** The id of the lease that a worker holds on it. */
  lease: string | null;
}

export interface ControlTables {
  /** The projects that a knowledge project's curator follows, and its cursor in each. */
  sources: {
    id: string;
    wiki: string;
    source: string;
    step: number;
    position: Json;
    /** Who linked it, unless they have been removed from the server. */
    person: string | null;
    /** Keeps the name of each batch's run from those who may not read the source. */
    secret: string;
    due_at: Instant;
    lease: string | null;
    /** The id of the token that the curator was last given for it. */
    token: string | null;
    /** How many tries in a row have failed, and why the last did. */
    failures: number;
    failure: string | null;
  };
  /** Without `sealed`, the request is still being carried out. */
  answers: { id: string; sealed: string | null; expires_at: Instant };
  /** Where the curator was in sources that have been unlinked. */
  former_sources: Pick<ControlTables["sources"], "id" | "wiki" | "source" | "step" | "position" | "secret">;
  signing_keys: { id: number; secret: string };
  cells: { id: string; capacity: number; projects: number };
  /** The name of a file that lies among the cell's repositories, and among its objects. */
  storage_marks: { cell: string; mark: string };
  nodes: { url: string; cell: string; roles: Json; seen_at: Instant };
  audit: {
    id: string;
    time: Instant;
    project: string | null;
    actor: Json;
    token: string;
    action: string;
    subject: string;
    details: Json;
    /** 0 from just before an action in a cell until it is known to be done. */
    confirmed: 0 | 1;
  };
  people: { id: string; name: string; name_key: string; admin: 0 | 1; created_at: Instant };
  projects: {
    id: string;
    name: string;
    name_key: string;
    /** What the web app calls it, if not by its name. */
    title: string | null;
    kind: ProjectKind;
    cell: string;
    /** Shared by a project and all that were forked from it, directly or not. */
    family: string;
    /** Recognises a repeat of the request that made it. */
    request: string | null;
    /** The seq that a fork began at. */
    forked_at: number | null;
    created_at: Instant;
    /** Both are set while it is deleted and still kept. Its `name_key` then ends in a space and its id. */
    deleted_at: Instant | null;
    erase_at: Instant | null;
  };
  /** The names that projects have had. `seq` was the head's then. `is_superseded` once a later holder has been deleted. */
  former_names: { name_key: string; project: string; renamed_at: Instant; seq: number; is_superseded: 0 | 1 };
  /** Data that a cell may still hold for an erased project or an unfinished fork. */
  discards: { project: string; cell: string; state: "forking" | "deleted" | "emptied"; since: Instant };
  passwords: { person: string; hash: string };
  identities: { subject: string; person: string };
  /** With a project it is an invitation, and otherwise it signs its maker in. */
  one_time_links: {
    hash: string;
    person: string;
    token: string | null;
    project: string | null;
    role: Role | null;
    expires_at: Instant;
  };
  members: { project: string; person: string; role: Role };
  tokens: {
    id: string;
    hash: string;
    person: string;
    /** Null for a person's own token. */
    agent: string | null;
    via: string | null;
    parent: string | null;
    role: Role;
    projects: Json | null;
    paths: Json | null;
    request: string | null;
    created_at: Instant;
    expires_at: Instant | null;
  };
  /** The MCP clients that have registered themselves. `used_at` is null until a person consents. */
  oauth_clients: {
    id: string;
    name: string;
    redirect_uris: Json;
    secret_hash: string | null;
    created_at: Instant;
    used_at: Instant | null;
  };
  /** What OAuth adds to an agent's token. The last four are null until the code is exchanged. */
  oauth_grants: {
    token: string;
    /** A registered client's id, or the URL of a metadata document. */
    client: string;
    redirect_uri: string;
    code_hash: string;
    code_challenge: string;
    /** The most that the client asked for. The token has what the person gave. */
    asked_role: "read" | "write";
    /** Of the start that all its refresh tokens share. */
    family_hash: string | null;
    refresh_hash: string | null;
    /** With it, the current refresh token was derived from the one before. */
    salt: string | null;
    refreshed_at: Instant | null;
  };
}

export interface LedgerTables {
  heads: {
    project: string;
    revision: number;
    epoch: number;
    seq: number;
    commit_id: string | null;
    kind: ProjectKind;
    usage: Json;
    contract: Json;
    /** The head's `origin` and `upkeep`. */
    notes: Json;
  };
  archives: { project: string; epochs: Json };
  changes: {
    project: string;
    seq: number;
    epoch: number;
    commit_id: string;
    actor: Json;
    run: string | null;
    time: Instant;
    message: string;
    paths: Json;
    merged: Json;
    submission: string | null;
    digest: string | null;
    undoes: Json | null;
    /** For a change that was a proposal: its `proposal` and `acceptedBy`. */
    accepted: Json | null;
  };
  /** `seq` is the head's when a change last named the file. */
  large_files: { project: string; oid: string; size: number; seq: number };
  cursors: { project: string; reader: string; seq: number };
}

interface WorkTables {
  /** A few chunks' hashes for each large file that arrived whole, and when it was looked at. */
  chunk_samples: { project: string; oid: string; sample: number; time: Instant };
  parses: {
    project: string;
    source: string;
    extension: string;
    size: number;
    /** What is left to do. At `redo` the row holds the result of an older parser. */
    stage: "parse" | "ocr" | "redo" | "done";
    parser_version: number;
    facts: Json;
    text_bytes: number | null;
    /** The text's CRC-32. Version 0.1 kept none. */
    text_sum: number | null;
    plain_text: 0 | 1;
    due_at: Instant;
    lease: string | null;
    /** How often this stage has failed through no fault of the document. */
    setbacks: number;
  };

  webhooks: {
    id: string;
    project: string;
    project_name: string;
    url: string;
    /** Encrypted: see `SecretKeys`. */
    secret: string;
    /** It sends only while this person is an owner. Null if that was never recorded. */
    added_by: string | null;
    paths: Json | null;
    request: string | null;
    created_at: Instant;
    /** The last change that it is done with. */
    seq: number;
    head_seq: number;
    /** The same two for events. Null unless it was asked to send them. */
    event: number | null;
    head_event: number | null;
    attempts: number;
    /** Since the last success. */
    failures: number;
    /** Null once it has been stopped. */
    due_at: Instant | null;
    lease: string | null;
  };
  deliveries: {
    webhook: string;
    id: number;
    seq: number;
    /** Set if it carried an event, and not the change `seq`. */
    event: number | null;
    time: Instant;
    duration_ms: number;
    status: number | null;
    error: string | null;
  };
}

export type Tables = ControlTables &
  LedgerTables &
  WorkTables &
  HistoryTables &
  ProposalTables &
  CommentTables;

/** An index of the outbox, which can always be built again. Times are milliseconds since 1970. */
export interface HistoryTables {
  /** How far the index reaches. Each building has an id, so that a forgotten one can add no more. */
  history_builds: { project: string; build: string; seq: number; latest_time: number };
  /** One row for a change's actor, two for its run, and one for each file and folder that it touched. */
  history_marks: { project: string; mark: string; seq: number; time: number };
  /** A change is backdated when an earlier one has a later time, as in imported history. */
  history_times: { project: string; backdated: 0 | 1; time: number; seq: number };
  history_renames: { project: string; seq: number; old_path: string; new_path: string };
  /** Each actor, by its key, who has given a run this name, and the first change of that run. */
  history_runs: { project: string; run: string; actor: string; seq: number };
  /**
   * What the undo `seq` did. It took back each `step`, which may be an undo too. In the end that leaves
   * ordinary changes `undone`, or `redone`.
   */
  history_undos: { project: string; seq: number; effect: "step" | "undone" | "redone"; target: number };
}
