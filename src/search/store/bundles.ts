// Opening a short text costs far more than searching it. A bundle is a second copy of several in one file, and `grep`
// opens only the texts of the bundles that match. A bundle never changes, and is deleted with any of its texts.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import type { Connection } from "./database.ts";
import { exitIfOrphaned } from "./orphan.ts";
import { BUNDLED_BYTES, textPath } from "./text-files.ts";

const BUNDLE_TEXTS = 64;
const STEP_BUNDLES = 32;
/** After a text that ends in a carriage return, a bare line feed would change where its last line ends. */
const SEPARATOR = Buffer.from("\r\n");

/** The name of each text's bundle, by the text's id. That bundle may have been deleted since. */
export type Bundles = Map<number, string>;

/** Bundles some of the short texts that are in none. False if there are too few. */
export function addBundles(dir: string, database: Connection): boolean {
  let added = 0;
  // Each form has a pattern of its own. In parsed text a match may span lines.
  for (const form of ["plain", "json"])
    while (added < STEP_BUNDLES && addBundle(dir, database, form)) added++;
  return added > 0;
}

function addBundle(dir: string, database: Connection, form: string): boolean {
  const texts = database.list<[id: number, name: string]>(
    "json_array(id, name)",
    `(SELECT id, name FROM texts WHERE size <= ${BUNDLED_BYTES} AND bundle IS NULL AND form = ? LIMIT ${BUNDLE_TEXTS})`,
    form,
  );
  if (texts.length < BUNDLE_TEXTS) return false;
  const bytes = Buffer.concat(texts.flatMap(([, name]) => [readFileSync(textPath(dir, name)), SEPARATOR]));
  const name = randomUUID().replaceAll("-", "");
  exitIfOrphaned();
  writeFileSync(textPath(dir, name), bytes);
  database.run("INSERT INTO bundles (name, size) VALUES (?, ?)", name, bytes.length);
  database.runForAll(
    "UPDATE texts SET bundle = last_insert_rowid() WHERE id IN (SELECT value FROM json_each(?))",
    texts.map(([id]) => id),
  );
  return true;
}

/** Drops the bundles that hold any text of `source`, and returns their files' names. The other texts are bundled again later. */
export function dropBundles(database: Connection, source: string, value: string): string[] {
  const doomed = `bundles WHERE id IN (SELECT bundle FROM ${source})`;
  const names = database.list<string>("name", doomed, value);
  const ids = database.list<number>("id", doomed, value);
  const listed = "IN (SELECT value FROM json_each(?))";
  database.runForAll(
    `UPDATE texts SET bundle = NULL WHERE size <= ${BUNDLED_BYTES} AND bundle ${listed}`,
    ids,
  );
  database.runForAll(`DELETE FROM bundles WHERE id ${listed}`, ids);
  return names;
}

const known = new WeakMap<Connection, { bundles: Bundles; lastId: number }>();

/** Reads only the bundles that are new since the last call. */
export function listBundles(database: Connection): Bundles {
  const list = known.get(database) ?? { bundles: new Map(), lastId: 0 };
  known.set(database, list);
  const members = `SELECT json_group_array(id) FROM texts WHERE size <= ${BUNDLED_BYTES} AND bundle = bundles.id`;
  const fresh = database.list<[number, string, number[]]>(
    `json_array(id, name, json((${members})))`,
    "bundles WHERE id > ?",
    list.lastId,
  );
  for (const [id, name, texts] of fresh) {
    for (const text of texts) list.bundles.set(text, name);
    list.lastId = Math.max(list.lastId, id);
  }
  return list.bundles;
}
