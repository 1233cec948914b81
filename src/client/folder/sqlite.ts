import { join } from "node:path";
import { quietly, readStart } from "../../system/files.ts";
import { statOf } from "./disk.ts";

export const SIDE_FILE = "a side file of a SQLite database";

const SUFFIX = /-(wal|shm|journal|mj[0-9A-F]{9})$/;
const DATABASE_NAME = /\.(db3?|sqlite3?)$/i;

/** How each kind of file begins, in hex: https://www.sqlite.org/fileformat.html */
const DATABASE = Buffer.from("SQLite format 3\0").toString("hex");
/** A log holds rows only past its header of 32 bytes. */
const FILLED_LOG = /^377f068[23].{58}/;
/** Once its transaction has ended, a journal is deleted, emptied or zeroed. */
const LIVE_JOURNAL = /^d9d505f920a163d7/;
const LOG_INDEX = /^(18e22d00|002de218)/;

/** The database that a path would be the side file of. */
export function databaseOf(path: string): string {
  return path.replace(SUFFIX, "");
}

export function isSideFile(root: string, path: string): boolean {
  if (!SUFFIX.test(path)) return false;
  const database = databaseOf(path);
  if (DATABASE_NAME.test(database) || startOf(join(root, database)).startsWith(DATABASE)) return true;
  const start = startOf(join(root, path));
  return [FILLED_LOG, LIVE_JOURNAL, LOG_INDEX].some((pattern) => pattern.test(start));
}

/** Whether a database lacks rows that are in its log, or holds half a transaction that its journal would take back. */
export function needsSideFile(file: string): boolean {
  return FILLED_LOG.test(startOf(`${file}-wal`)) || LIVE_JOURNAL.test(startOf(`${file}-journal`));
}

function startOf(file: string): string {
  return (statOf(file)?.isFile() && quietly(() => readStart(file, 33).toString("hex"))) || "";
}
