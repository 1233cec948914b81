// A long text that only grew takes over the row of its earlier version, so only its end needs new terms.
import { readRange } from "../../documents/read-range.ts";
import { unlessMissing } from "../../system/files.ts";
import { INDEXED_BYTES } from "../find/analyse.ts";
import type { Connection } from "./database.ts";
import { textPath } from "./text-files.ts";

/** A shorter text is analysed whole in a few milliseconds. */
const LONG_BYTES = 64 * 1024;

export interface Text {
  id: number;
  name: string;
  size: number;
}

/** The long text that a path has now, if any. Parsed text is left out, since its pages may move. */
export function longTextAt(database: Connection, path: string): Text | undefined {
  const sql = `SELECT texts.id, name, size FROM files JOIN texts ON texts.id = text
    WHERE path = ? AND size >= ${LONG_BYTES} AND form != 'parsed'`;
  return database.get(sql, path);
}

/**
 * Gives `earlier`'s row to the text `name`, which this transaction has added, if no path holds `earlier` any more and all
 * that `find` knows of it is still there. Then nothing lists `earlier`'s file.
 */
export function takeOver(dir: string, database: Connection, earlier: Text, name: string): boolean {
  const later = database.get<Text & { breaks: string }>(
    "SELECT id, size, breaks FROM texts WHERE name = ?",
    name,
  );
  if (!later || database.get("SELECT 1 FROM files WHERE text = ?", earlier.id)) return false;
  const startOf = (file: string) => readRange(textPath(dir, file), 0, Math.min(earlier.size, INDEXED_BYTES));
  // The earlier file may have been lost, which must not stop an update.
  if (!unlessMissing(() => startOf(earlier.name))?.equals(startOf(name))) return false;
  database.run("UPDATE files SET text = ? WHERE text = ?", earlier.id, later.id);
  database.run("DELETE FROM texts WHERE id = ?", later.id);
  const sql = "UPDATE texts SET name = ?, size = ?, breaks = ?, length = NULL WHERE id = ?";
  database.run(sql, name, later.size, later.breaks, earlier.id);
  return true;
}
