import { CairnError, hasCode } from "../../model/errors.ts";
import type { Analysis } from "../find/analyse.ts";
import type { IndexedFile } from "../types.ts";
import type { Connection, OpenIndexes } from "./database.ts";
import { listFiles } from "./listing.ts";
import type { Layout } from "./text-files.ts";

/** An index as one update left it. */
export interface Snapshot {
  dir: string;
  database: Connection;
  /** In path order. */
  files: IndexedFile[];
}

/** Runs `read` in one transaction, if there is an index. */
export function readSnapshot<T>(
  indexes: OpenIndexes,
  dir: string,
  read: (snapshot: Snapshot) => T,
): T | undefined {
  const database = indexes.connect(dir);
  if (!database) return undefined;
  database.exec("BEGIN");
  try {
    const listing = listFiles(database, indexes.listings.get(database));
    indexes.listings.set(database, listing);
    return read({ dir, database, files: listing.files });
  } finally {
    database.rollback();
  }
}

/** Starts a query again if an update deleted a text under it. */
export async function retryOnChange<T>(query: () => T | Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await query();
    } catch (cause) {
      if (!hasCode(cause, "ENOENT")) throw cause;
      if (attempt === 5)
        throw new CairnError("stale-base", "The search index has lost a text.", {
          hint: "Clear the index.",
          cause,
        });
    }
  }
}

export function loadAnalysis(database: Connection, text: number): Analysis {
  const sql = "SELECT parts, opening, words FROM analyses WHERE id = ?";
  const row = database.get(sql, text) as { parts: string; opening: string; words: Buffer };
  const words = new Int32Array(row.words.buffer, row.words.byteOffset, row.words.length / 4);
  return { parts: JSON.parse(row.parts), opening: row.opening, words };
}

export function loadLayout(database: Connection | undefined, name: string): Layout {
  const sql = "SELECT pages, breaks FROM texts WHERE name = ?";
  const row = database?.get<{ pages: string; breaks: string }>(sql, name);
  if (!row) throw vanished();
  return { pages: JSON.parse(row.pages), breaks: JSON.parse(row.breaks) };
}

export function vanished(): Error {
  return Object.assign(new Error("A text was deleted during the search."), { code: "ENOENT" });
}
