import { randomUUID } from "node:crypto";
import { readRange } from "../../documents/read-range.ts";
import { analyse, INDEXED_BYTES, settledStart } from "../find/analyse.ts";
import { describeName } from "../find/names.ts";
import { changedTerms, mainYear, textTerms } from "../find/text-terms.ts";
import type { TextForm } from "../types.ts";
import { addBundles } from "./bundles.ts";
import type { Connection, OpenIndexes } from "./database.ts";
import { loadAnalysis } from "./snapshot.ts";
import { TermTable } from "./term-table.ts";
import { type PageStart, textPath } from "./text-files.ts";

// Updates, of this project and others, get their turn between steps.
const STEP_ROWS = 1000;
const STEP_BYTES = 2 * 2 ** 20;

/** Bundles some texts, or else gives some texts or paths the terms that `find` needs, in one transaction. False if all is done. */
export function addTerms(indexes: OpenIndexes, dir: string): boolean {
  const database = indexes.connect(dir);
  if (!database) return false;
  database.exec("BEGIN IMMEDIATE");
  try {
    // A path's terms depend on how its text opens.
    const added = addBundles(dir, database) || addTextTerms(dir, database) || addFileTerms(database);
    database.exec("COMMIT");
    // The log is as large as the largest step. A query that holds it now leaves that to the next update.
    if (!added) database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    return added;
  } finally {
    database.rollback();
  }
}

function addTextTerms(dir: string, database: Connection): boolean {
  const texts = database.list<[number, string, number, TextForm, PageStart[], hasGrown: 0 | 1]>(
    "json_array(id, name, size, form, json(pages), id IN (SELECT id FROM analyses))",
    `(SELECT * FROM texts WHERE length IS NULL ORDER BY id LIMIT ${STEP_ROWS})`,
  );
  const table = new TermTable(database, "text_terms");
  const terms: [number, string][] = [];
  const facts: number[][] = [];
  let bytes = 0;
  for (const [id, name, size, form, pages, hasGrown] of texts) {
    const earlier = hasGrown ? loadAnalysis(database, id) : undefined;
    const known = earlier && settledStart(earlier);
    const text = readRange(textPath(dir, name), 0, Math.min(size, INDEXED_BYTES));
    const analysis = analyse(text, pages, form === "json", known);
    const { words, parts, opening } = analysis;
    // Unlike a replacement, this frees the old pages first, so they are used again.
    if (earlier) database.run("DELETE FROM analyses WHERE id = ?", id);
    const sql = "INSERT INTO analyses VALUES (?, ?, ?, ?)";
    database.run(sql, id, JSON.stringify(parts), opening, Buffer.from(words.buffer));
    const change = earlier && changedTerms(earlier, analysis, known?.words.length ?? 0);
    if (change) table.delete([id], () => change.lost.join(" "));
    terms.push([id, (change?.gained ?? textTerms(analysis)).join(" ")]);
    facts.push([id, words.length, mainYear(analysis)]);
    bytes += size;
    if (bytes >= STEP_BYTES) break;
  }
  database.runForAll(
    "UPDATE texts SET length = value ->> 1, year = value ->> 2 FROM json_each(?) WHERE texts.id = value ->> 0",
    facts,
  );
  table.add(terms);
  table.finish();
  return texts.length > 0;
}

function addFileTerms(database: Connection): boolean {
  const lacking = "SELECT * FROM files WHERE terms IS NULL";
  const files = database.list<[number, string, string | null, string]>(
    "json_array(id, path, title, (SELECT opening FROM analyses WHERE analyses.id = text))",
    `(${lacking} ORDER BY id LIMIT ${STEP_ROWS})`,
  );
  if (files.length === 0) return false;
  const names = files.map(([id, path, title, opening]) => ({
    id,
    ...describeName(path, title ?? "", opening),
  }));
  database.runForAll(
    "UPDATE files SET year = value ->> 1, terms = value ->> 2 FROM json_each(?) WHERE files.id = value ->> 0",
    names.map(({ id, year, terms }) => [id, year, terms]),
  );
  new TermTable(database, "file_terms").add(names.map(({ id, terms }) => [id, terms]));
  // Readers list the files again for each version, and only `find` sees a difference.
  database.run(`UPDATE state SET version = ? WHERE NOT EXISTS (${lacking})`, randomUUID());
  return true;
}
