import type { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { Histogram } from "prom-client";
import type { Scratch } from "../git/scratch.ts";
import type { Pool } from "../jobs/pool.ts";
import type { ProjectKind } from "../model/schemas/contract.ts";
import type { Ledger } from "../storage/ledger/ledger.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import type { Caches } from "./caches.ts";
import type { LargeFileStore } from "./content/large-file-store.ts";
import type { Events } from "./events.ts";
import type { Plugin } from "./plugin.ts";
import type { ProposalStore } from "./proposals/store.ts";

/** What a replica of the Git service works with. The first three are shared by the cell's replicas. */
export interface Cell {
  ledger: Ledger;
  store: ObjectStore;
  repositoriesDir: string;
  /** The only way to the large files in `store`. */
  largeFiles: LargeFileStore;
  events: Events;
  proposals: ProposalStore;
  /** Whether other machines write to `repositoriesDir` too, so that their packs can show up late. */
  isShared: boolean;
  scratch: Scratch;
  caches: Caches;
  /** The worker processes for work that would hold the main thread. */
  pool?: Pool;
  /** Emits a project's id, as the event and under `ANY_PROJECT`, when this process moves its head. Only a hint. */
  headMoves: EventEmitter;
  /** Whether this process has the role `worker`, and so does the cell's background work. */
  isWorker: boolean;
  plugins: Partial<Record<ProjectKind, Plugin>>;
  /** A deleted project may be brought back, so it is left exactly as it is. */
  statusOf(projectId: string): Promise<{ name?: string; isDeleted: boolean }>;
  log: Logger;
  /** Set once the metrics have started. */
  acceptances?: Histogram<"door" | "outcome">;
}

export const ANY_PROJECT = "*";
/** An event of `headMoves`, with a project's id and the large files that its new changes name. */
export const LARGE_FILES_NAMED = "*large-files";
