import { sql } from "kysely";
import type { DocumentFacts } from "../model/document.ts";
import { extensionOf } from "../model/paths.ts";
import { type Database, inBatches } from "../storage/database.ts";
import { insert, insertIfAbsent } from "../storage/inserts.ts";
import { copyObjects } from "../storage/objects/copy-objects.ts";
import type { ObjectStore } from "../storage/objects/object-store.ts";
import type { Tables } from "../storage/tables.ts";
import { nameHint } from "./parse/name-hint.ts";
import { LANGUAGES_PLACE, PARSER_VERSION } from "./parse/version.ts";
import type { Document } from "./sources.ts";
import type { StoredText } from "./stored-text.ts";

export type ParseRow = Tables["parses"];
export type Stage = Exclude<ParseRow["stage"], "done">;

/** What is known of one source. */
export interface ParseResult {
  facts: DocumentFacts;
  text?: StoredText;
  /** The source is text already, and is searched in place. */
  isPlainText: boolean;
}

export const PENDING: ParseResult = { facts: { status: "pending" }, isPlainText: false };

const WITH_RESULT: ParseRow["stage"][] = ["done", "redo"];

export function textFolder(project: string): string {
  return `${project}/text/`;
}

/** Where a source's text lies: `early` while it lacks what OCR will add, then `final`. */
export function textKeys(project: string, source: string, parserVersion: number) {
  const final = `${textFolder(project)}${source}.${parserVersion}`;
  return { early: `${final}.early`, final };
}

/** A document with the row that its name leads to. `result` is absent until that row has been queued. */
export type Located = Document & { row: string; result?: ParseResult };

/** The hash of the bytes that a row is about. */
export function sourceOf(row: string): string {
  return row.replace(/-.*/, "");
}

/**
 * One row for each source of a project: first its place in the queue, then its result.
 * If the same bytes later appear under an extension of another format, they get a second row, `SOURCE-HINT`.
 */
export class Parses {
  constructor(
    readonly database: Database,
    readonly version = PARSER_VERSION,
  ) {}

  /** Sources that were seen before keep their result, so a rename or a copy costs nothing. */
  async enqueue(project: string, documents: Located[]): Promise<void> {
    const waiting = {
      stage: "parse",
      parser_version: this.version,
      facts: "{}",
      text_bytes: null,
      text_sum: null,
      plain_text: 0,
      due_at: Date.now(),
      setbacks: 0,
    } as const;
    for (const batch of inBatches(documents)) {
      const rows = batch.map(({ path, row, size }) => ({
        project,
        source: row,
        size,
        extension: extensionOf(path),
        ...waiting,
      }));
      await insertIfAbsent(this.database, "parses", rows);
    }
  }

  /** Results of another version stay in use until they have been made again. Those of a later release stay. */
  async requeueOutdated(): Promise<void> {
    await this.database
      .updateTable("parses")
      .set({ stage: "redo", setbacks: 0 })
      .where("stage", "=", "done")
      .where("parser_version", "!=", this.version)
      .where(sql`parser_version % ${sql.lit(LANGUAGES_PLACE)}`, "<=", sql.lit(PARSER_VERSION))
      .execute();
  }

  async requeueIfFailed(project: string, source: string): Promise<void> {
    const rows = (await this.sources(project)).filter((row) => sourceOf(row) === source);
    for (const [row, { facts }] of await this.results(project, rows))
      if (facts.status === "failed") await this.requeue(project, row);
  }

  /** Has a row that has a result parsed again, and pending meanwhile. */
  async requeue(project: string, row: string): Promise<void> {
    await this.database
      .updateTable("parses")
      .set({ stage: "parse", setbacks: 0 })
      .where(({ and }) => and({ project, source: row }))
      .where("stage", "in", WITH_RESULT)
      .execute();
  }

  async locate(project: string, documents: Document[]): Promise<Located[]> {
    const sources = documents.map(({ source }) => source);
    const firsts = await this.rows(project, sources);
    const hints = new Map(firsts.map(({ source, extension }) => [source, nameHint(extension)]));
    const located = documents.map((document) => {
      const { path, source } = document;
      const hint = nameHint(extensionOf(path));
      if (!hints.has(source)) hints.set(source, hint);
      return { ...document, row: hints.get(source) === hint ? source : `${source}-${hint}` };
    });
    const further = located.flatMap(({ row, source }) => (row === source ? [] : [row]));
    const results = resultsOf(firsts.concat(await this.rows(project, further)));
    return located.map((document) => ({ ...document, result: results.get(document.row) }));
  }

  /** Rows that were never queued are left out. */
  async results(project: string, rows: string[]): Promise<Map<string, ParseResult>> {
    return resultsOf(await this.rows(project, rows));
  }

  /** The stage of each source that is not done. It costs a fraction of reading their results. */
  async stages(project: string): Promise<Map<string, Stage>> {
    const stages = new Map<string, Stage>();
    for (const stage of ["parse", "ocr", "redo"] as const) {
      const { sources } = await this.rowsOf(project)
        .select(sql<string | null>`string_agg(source, ' ')`.as("sources"))
        .where("stage", "=", stage)
        .executeTakeFirstOrThrow();
      for (const source of sources?.split(" ") ?? []) stages.set(source, stage);
    }
    return stages;
  }

  /** The next row that is due at a stage. Projects take turns: the search starts after the one served last. */
  async nextDue(stage: Stage, lastProject: string): Promise<ParseRow | undefined> {
    const next = this.database
      .selectFrom("parses")
      .selectAll()
      .where("stage", "=", stage)
      .where("due_at", "<=", Date.now())
      .orderBy("project")
      .orderBy("due_at")
      .limit(1);
    return (await next.where("project", ">", lastProject).executeTakeFirst()) ?? next.executeTakeFirst();
  }

  async sources(project: string): Promise<string[]> {
    return (await this.rowsOf(project).select("source").execute()).map(({ source }) => source);
  }

  /** Without `rows`, all of the project's. */
  async forget(project: string, rows?: string[]): Promise<void> {
    const all = this.database.deleteFrom("parses").where("project", "=", project);
    if (!rows) await all.execute();
    for (const batch of inBatches(rows ?? [])) await all.where("source", "in", batch).execute();
  }

  /** Forgets these documents' rows, and returns the texts that are left to remove. */
  async drop(project: string, documents: Located[]): Promise<StoredText[]> {
    const all = this.database.deleteFrom("parses").where("project", "=", project).returningAll();
    const dropped: ParseRow[] = [];
    for (const batch of inBatches(documents.map(({ row }) => row)))
      dropped.push(...(await all.where("source", "in", batch).execute()));
    return dropped.filter((row) => row.text_bytes !== null).map(storedTextOf);
  }

  /** Gives another project the finished results of these sources, each once its text is stored there. */
  async copy(from: string, to: string, sources: string[], store: ObjectStore): Promise<void> {
    for (const batch of inBatches(sources)) {
      const rows = (await this.rows(from, batch)).filter(({ stage }) => WITH_RESULT.includes(stage));
      const copyOf = (row: ParseRow) => ({ ...row, project: to, lease: null });
      const texts = rows
        .filter((row) => row.text_bytes !== null)
        .map((row) => ({ ...storedTextOf(row), to: storedTextOf(copyOf(row)).key }));
      // A text that has been dropped or replaced meanwhile is made again.
      const gone = await copyObjects(store, store, texts);
      const copies = rows.filter((row) => !gone.has(storedTextOf(row).key)).map(copyOf);
      if (copies.length > 0) await insert(this.database, "parses", copies);
    }
  }

  private rowsOf(project: string) {
    return this.database.selectFrom("parses").where("project", "=", project);
  }

  private async rows(project: string, sources: string[]): Promise<ParseRow[]> {
    const all = this.rowsOf(project).selectAll();
    const rows: ParseRow[] = [];
    for (const batch of inBatches(sources)) rows.push(...(await all.where("source", "in", batch).execute()));
    return rows;
  }
}

function resultsOf(rows: ParseRow[]): Map<string, ParseResult> {
  return new Map(rows.map((row) => [row.source, toResult(row)]));
}

function toResult(row: ParseRow): ParseResult {
  if (row.stage === "parse") return PENDING;
  const progress = { ocr: PENDING.facts, redo: { outdated: true }, done: {} }[row.stage];
  return {
    facts: { ...JSON.parse(row.facts), ...progress },
    text: row.text_bytes === null ? undefined : storedTextOf(row),
    isPlainText: row.plain_text === 1,
  };
}

/** For a row that has a text. */
export function storedTextOf(row: ParseRow): StoredText {
  const key = textKeys(row.project, row.source, row.parser_version)[row.stage === "ocr" ? "early" : "final"];
  return { key, size: row.text_bytes ?? 0, sum: row.text_sum ?? undefined };
}
