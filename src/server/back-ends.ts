import { EventEmitter } from "node:events";
import { mkdirSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Logger } from "pino";
import { Scratch } from "../git/scratch.ts";
import { Caches } from "../service/caches.ts";
import type { Cell } from "../service/cell.ts";
import { LargeFileStore } from "../service/content/large-file-store.ts";
import { Events } from "../service/events.ts";
import { ProposalStore } from "../service/proposals/store.ts";
import { type Database, isPostgres, openDatabase } from "../storage/database.ts";
import type { Ledger } from "../storage/ledger/ledger.ts";
import { SqlLedger } from "../storage/ledger/sql-ledger.ts";
import { DiskStore } from "../storage/objects/disk-store.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import { type Config, FIRST_CELL } from "./config.ts";
import type { DataFolder } from "./data-folder.ts";

/** Where the control plane and this process's cell keep things. */
export type BackEnds = Awaited<ReturnType<typeof openBackEnds>>;

/** A back end's library is loaded only when it is used. */
export async function openBackEnds(config: Config, data: DataFolder) {
  const { cell, db = data.database, ledger = db, objects = data.objects, repos = data.repositories } = config;
  const isDynamo = ledger.startsWith("dynamodb://");
  const controlDatabase = await openSql(db, FIRST_CELL);
  const cellSql = isDynamo ? db : ledger;
  const cellDatabase = cellSql === db && cell === FIRST_CELL ? controlDatabase : await openSql(cellSql, cell);
  const dynamo = isDynamo
    ? await (await import("../storage/ledger/dynamo-ledger.ts")).DynamoLedger.open(new URL(ledger))
    : undefined;
  const store: ObjectStore = objects.startsWith("s3://")
    ? await (await import("../storage/objects/s3-store.ts")).S3Store.open(new URL(objects))
    : new DiskStore(privateFolder(objects));
  const openLedger: Ledger = dynamo ?? new SqlLedger(cellDatabase);
  return {
    controlDatabase,
    /** The cell's work queues and indexes, and its ledger unless that is DynamoDB. */
    cellDatabase,
    ledger: openLedger,
    store,
    largeFiles: new LargeFileStore(store, openLedger),
    repositoriesDir: privateFolder(repos),
    /** SQLite is one machine's, so with nothing but a data folder there are no other machines. */
    isShared: Boolean(config.repos ?? config.db ?? config.ledger),
    async close() {
      dynamo?.close();
      for (const database of new Set([controlDatabase, cellDatabase])) await database.destroy();
    },
  };
}

/** Cells may share a database server, but never a table: each further one has a schema, or a file, of its own. */
function openSql(location: string, cell: string): Promise<Database> {
  if (isPostgres(location)) return openDatabase(location, cell === FIRST_CELL ? "cairn" : `cairn_${cell}`);
  const folder = privateFolder(dirname(location));
  return openDatabase(cell === FIRST_CELL ? location : join(folder, `cell-${cell}.db`));
}

function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  return resolve(path);
}

/** A cell on these back ends, with no plug-ins, workers or control plane. A server adds those. */
export function cellOn(backEnds: BackEnds, data: DataFolder, log: Logger): Cell {
  const events = new Events(backEnds.cellDatabase);
  return {
    ...backEnds,
    events,
    proposals: new ProposalStore(backEnds.cellDatabase, events),
    scratch: new Scratch(data.scratch),
    caches: new Caches(),
    headMoves: new EventEmitter().setMaxListeners(0),
    plugins: {},
    statusOf: async () => ({ isDeleted: false }),
    isWorker: false,
    log,
  };
}
