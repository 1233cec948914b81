import { LRUCache } from "lru-cache";
import { CairnError, hasCode } from "../../model/errors.ts";
import { byPath, withinAny } from "../../model/paths.ts";
import type { Analysis } from "../find/analyse.ts";
import { type Connection, connect } from "./database.ts";
import type { PageStart } from "./text-files.ts";

export interface IndexedFile {
  id: number;
  path: string;
  /** Its text's id, file name and size in bytes. */
  text: number;
  name: string;
  size: number;
  /** Its length in words, and the year it is about or 0. Both are known once the index has all its terms. */
  length: number;
  year: number;
}

/** An index as one update left it. */
export interface Snapshot {
  dir: string;
  database: Connection;
  /** In path order. */
  files: IndexedFile[];
}

type Row = [number, string, number, string, number, number, number];

const listings = new LRUCache<string, { version: string; files: IndexedFile[] }>({
  maxSize: 300_000,
  sizeCalculation: ({ files }) => files.length + 100,
});

/** Runs `read` in one transaction, if there is an index. */
export function readSnapshot<T>(dir: string, read: (snapshot: Snapshot) => T): T | undefined {
  const database = connect(dir);
  if (!database) return undefined;
  database.exec("BEGIN");
  try {
    const version = database.get<{ version: string }>("SELECT version FROM state")?.version ?? "";
    let listing = listings.get(dir);
    if (listing?.version !== version) listing = { version, files: listFiles(database) };
    listings.set(dir, listing);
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

function listFiles(database: Connection): IndexedFile[] {
  const columns =
    "json_array(files.id, path, text, name, size, length, iif(files.year, files.year, texts.year))";
  return database
    .list<Row>(columns, "files JOIN texts ON texts.id = text")
    .map(([id, path, text, name, size, length, year]) => ({ id, path, text, name, size, length, year }))
    .sort(byPath);
}

/** A test for being one of `paths` or inside one. With no paths, all files pass. */
export function within(paths: string[] = []): (file: { path: string }) => boolean {
  if (paths.length === 0) return () => true;
  const isInside = withinAny(paths.map((path) => path.replace(/^\.\/*$|\/+$/, "")));
  return ({ path }) => isInside(path);
}

export function loadAnalysis(database: Connection, text: number): Omit<Analysis, "year"> {
  const sql = "SELECT parts, opening, words FROM analyses WHERE id = ?";
  const row = database.get(sql, text) as { parts: string; opening: string; words: Buffer };
  const words = new Int32Array(row.words.buffer, row.words.byteOffset, row.words.length / 4);
  return { parts: JSON.parse(row.parts), opening: row.opening, words };
}

/** Where a text's pages start and its long lines were broken. */
export function loadLayout(dir: string, name: string): { pages: PageStart[]; breaks: number[] } {
  const sql = "SELECT pages, breaks FROM texts WHERE name = ?";
  const row = connect(dir)?.get<{ pages: string; breaks: string }>(sql, name);
  if (!row) throw vanished();
  return { pages: JSON.parse(row.pages), breaks: JSON.parse(row.breaks) };
}

export function vanished(): Error {
  return Object.assign(new Error("A text was deleted during the search."), { code: "ENOENT" });
}
