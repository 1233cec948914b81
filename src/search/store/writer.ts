import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { CairnError } from "../../model/errors.ts";
import type { IndexedDocument, Position } from "../types.ts";
import type { Connection, OpenIndexes } from "./database.ts";
import { exitIfOrphaned } from "./orphan.ts";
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

  position(): Position {
    const [position] = this.open().list<Position>("json_object('seq', seq, 'commit', commit_id)", "state");
    return position ?? { seq: 0 };
  }

  keys(after: string, limit: number): [path: string, key: string][] {
    const textless =
      "SELECT path, '' FROM documents WHERE path > ?1 AND path NOT IN (SELECT path FROM files)";
    return this.open().list(
      "json_array(path, key)",
      `(SELECT path, key FROM files WHERE path > ?1 UNION ALL ${textless} ORDER BY path LIMIT ?2)`,
      after,
      limit,
    );
  }

  documents(after: string, limit: number): [path: string, IndexedDocument][] {
    const rows = this.open().list<[string, string, number, string | null]>(
      "json_array(path, source, size, key)",
      "(SELECT * FROM documents LEFT JOIN files USING (path) WHERE path > ? ORDER BY path LIMIT ?)",
      after,
      limit,
    );
    return rows.map(([path, source, size, key]) => [path, { path, source, size, key: key ?? undefined }]);
  }

  begin(since: number): void {
    const { seq } = this.position();
    if (seq !== since) throw moved(`The search index is at change ${seq}, not ${since}.`);
    this.current = new Transaction(this.dir, this.open());
  }

  get transaction(): Transaction {
    if (this.current && !this.current.database.lost) return this.current;
    throw moved("The search index was deleted during an update.");
  }

  commit(position: Position): void {
    this.transaction.commit(position);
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
    exitIfOrphaned();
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
