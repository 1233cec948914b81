import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { CairnError } from "../../model/errors.ts";
import type { Connection, OpenIndexes } from "./database.ts";
import { textPath } from "./text-files.ts";
import { Transaction } from "./transaction.ts";

/** Keeps one index's folder sound, and runs its updates one at a time. */
export class Writer {
  /** Whether the folder is known to hold just the texts that the index lists. */
  swept = false;
  private current?: Transaction;

  constructor(
    private readonly indexes: OpenIndexes,
    private readonly dir: string,
  ) {}

  seq(): number {
    return this.open().get<{ seq: number }>("SELECT seq FROM state")?.seq ?? 0;
  }

  keys(after: string, limit: number): [path: string, key: string][] {
    return this.open().list(
      "json_array(path, key)",
      "(SELECT * FROM files WHERE path > ? ORDER BY path LIMIT ?)",
      after,
      limit,
    );
  }

  begin(since: number): void {
    const seq = this.seq();
    if (seq !== since) throw moved(`The search index is at change ${seq}, not ${since}.`);
    this.current = new Transaction(this.dir, this.open());
  }

  get transaction(): Transaction {
    if (this.current && !this.current.database.lost) return this.current;
    throw moved("The search index was deleted during an update.");
  }

  commit(seq: number): void {
    this.transaction.commit(seq);
    this.current = undefined;
  }

  rollback(): void {
    this.swept = false;
    this.current?.database.rollback();
    this.current = undefined;
    this.open();
  }

  clear(): void {
    rmSync(this.dir, { recursive: true, force: true });
  }

  /** Opens the index, or an empty one in place of any that cannot be trusted. */
  private open(): Connection {
    let database = this.indexes.connect(this.dir);
    if (!database || !(this.swept || this.sweep(database))) {
      this.clear();
      mkdirSync(textPath(this.dir), { recursive: true });
      database = this.indexes.create(this.dir);
    }
    this.swept = true;
    return database;
  }

  /** Deletes what an interrupted update left behind, and says whether all texts are whole. */
  private sweep(database: Connection): boolean {
    // Another server on the same data folder may be in the middle of an update.
    database.exec("BEGIN IMMEDIATE");
    const stored = "(SELECT name, size FROM texts UNION ALL SELECT name, size FROM bundles)";
    const sizes = new Map(database.list<[string, number]>("json_array(name, size)", stored));
    try {
      mkdirSync(textPath(this.dir), { recursive: true });
      for (const name of readdirSync(textPath(this.dir))) {
        const file = textPath(this.dir, name);
        if (sizes.get(name) === statSync(file, { throwIfNoEntry: false })?.size) sizes.delete(name);
        else rmSync(file, { force: true });
      }
    } finally {
      database.rollback();
    }
    database.emptyLog();
    return sizes.size === 0;
  }
}

function moved(detail: string): CairnError {
  return new CairnError("stale-base", detail, { hint: "Read the index's seq and carry on from there." });
}
