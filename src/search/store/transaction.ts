import { randomUUID } from "node:crypto";
import { rmSync, statSync, writeFileSync } from "node:fs";
import { readRange } from "../../documents/read-range.ts";
import type { Document } from "../../documents/sources.ts";
import { textTerms } from "../find/text-terms.ts";
import type { Position } from "../types.ts";
import { longTextAt, type Text, takeOver } from "./appended.ts";
import { dropBundles } from "./bundles.ts";
import type { Connection } from "./database.ts";
import { exitIfOrphaned } from "./orphan.ts";
import { loadAnalysis } from "./snapshot.ts";
import { TermTable } from "./term-table.ts";
import { formOf, OPENING_BYTES, scanPages, textPath, withoutByteOrderMark } from "./text-files.ts";

/** A path to index, whose text belongs in the file `name`. */
export interface FileToIndex {
  path: string;
  key: string;
  title?: string;
  paged: boolean;
  name: string;
  /** A new text that is short. */
  text?: string;
  /** Set if the text is new, and was spooled to its file. */
  breaks?: number[];
}

const LISTED = "IN (SELECT value FROM json_each(?))";

/** One update of texts and paths, without their terms. New texts are written before the commit, and old ones deleted after it. */
export class Transaction {
  private readonly textTerms: TermTable;
  private readonly fileTerms: TermTable;
  /** Texts that may be left without a path. */
  private readonly released = new Set<number>();
  /** By the name of each new long text, the one that its path had. */
  private readonly predecessors = new Map<string, Text>();

  constructor(
    private readonly dir: string,
    readonly database: Connection,
  ) {
    this.textTerms = new TermTable(database, "text_terms");
    this.fileTerms = new TermTable(database, "file_terms");
    database.exec("BEGIN IMMEDIATE");
  }

  missing(names: string[]): string[] {
    const source = "json_each(?) WHERE value NOT IN (SELECT name FROM texts)";
    return this.database.list("value", source, JSON.stringify(names));
  }

  /** Each path may come once. */
  put(entries: FileToIndex[]): void {
    for (const { path, name, paged, breaks } of entries) {
      const earlier = breaks && !paged && longTextAt(this.database, path);
      // One that this transaction added has no terms to hand on.
      if (earlier && !this.predecessors.has(earlier.name)) this.predecessors.set(name, earlier);
    }
    this.remove(entries.map(({ path }) => path));
    this.database.runForAll(
      `INSERT INTO texts (name, size, form, pages, breaks)
       SELECT value ->> 0, value ->> 1, value ->> 2, value -> 3, value -> 4 FROM json_each(?)`,
      entries.filter(({ text, breaks }) => text !== undefined || breaks).map((entry) => this.addText(entry)),
    );
    this.database.runForAll(
      `INSERT INTO files (path, key, title, text)
       SELECT value ->> 0, value ->> 1, value ->> 2, (SELECT id FROM texts WHERE name = value ->> 3) FROM json_each(?)`,
      entries.map(({ path, key, title, name }) => [path, key, title?.toWellFormed(), name]),
    );
  }

  remove(paths: string[]): void {
    const { database } = this;
    const [source, json] = [`files WHERE path ${LISTED}`, JSON.stringify(paths)];
    for (const text of database.list<number>("text", source, json)) this.released.add(text);
    const terms = new Map(
      database.list<[number, string]>("json_array(id, terms)", `${source} AND terms NOT NULL`, json),
    );
    database.run(`DELETE FROM ${source}`, json);
    database.run(`DELETE FROM documents WHERE path ${LISTED}`, json);
    this.fileTerms.delete([...terms.keys()], (id) => terms.get(id) ?? "");
  }

  /** Their paths have just been put or removed. */
  addDocuments(documents: Document[]): void {
    this.database.runForAll(
      "INSERT INTO documents SELECT value ->> 'path', value ->> 'source', value ->> 'size' FROM json_each(?)",
      documents,
    );
  }

  commit({ seq, commit = null }: Position): void {
    const { database } = this;
    const source = `texts WHERE id ${LISTED} AND id NOT IN (SELECT text FROM files)`;
    const json = JSON.stringify([...this.released]);
    const unused = [...this.predecessors]
      .flatMap(([name, earlier]) => (takeOver(this.dir, database, earlier, name) ? earlier.name : []))
      .concat(database.list<string>("name", source, json), dropBundles(database, source, json));
    const analysed = database.list<number>("id", `${source} AND id IN (SELECT id FROM analyses)`, json);
    this.textTerms.delete(analysed, (id) => textTerms(loadAnalysis(database, id)).join(" "));
    database.run(`DELETE FROM analyses WHERE id IN (SELECT id FROM ${source})`, json);
    database.run(`DELETE FROM ${source}`, json);
    this.textTerms.finish();
    this.fileTerms.finish();
    database.run("UPDATE state SET seq = ?, commit_id = ?, version = ?", seq, commit, randomUUID());
    database.exec("COMMIT");
    for (const name of unused) rmSync(textPath(this.dir, name), { force: true });
    database.emptyLog();
  }

  private addText({ name, paged, text, breaks = [] }: FileToIndex) {
    const file = textPath(this.dir, name);
    const bytes = text === undefined ? undefined : withoutByteOrderMark(Buffer.from(text));
    exitIfOrphaned();
    if (bytes) writeFileSync(file, bytes);
    const size = bytes?.length ?? statSync(file).size;
    if (paged) return [name, size, "parsed", scanPages(file, size), breaks];
    return [name, size, formOf(bytes ?? readRange(file, 0, OPENING_BYTES)), [], breaks];
  }
}
