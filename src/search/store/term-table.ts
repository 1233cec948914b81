import type { Connection } from "./database.ts";

/** Past this many deleted rows, rewriting the table once is quicker than erasing each row's terms in place. */
const ERASED_IN_PLACE = 200;

/** One transaction's changes to an FTS5 table, which leave no trace of deleted terms. */
export class TermTable {
  private deleted = 0;

  constructor(
    private readonly database: Connection,
    private readonly name: "text_terms" | "file_terms",
  ) {}

  /** In the order of their ids. */
  add(rows: [id: number, terms: string][]): void {
    const sql = `INSERT INTO ${this.name} (rowid, terms) VALUES (?, ?)`;
    for (const row of rows) this.database.run(sql, ...row);
  }

  /** `termsOf` must give terms that were added. Any that it leaves out stay. */
  delete(ids: number[], termsOf: (id: number) => string): void {
    this.deleted += ids.length;
    if (this.deleted > ERASED_IN_PLACE) this.eraseInPlace(false);
    const sql = `INSERT INTO ${this.name} (${this.name}, rowid, terms) VALUES ('delete', ?, ?)`;
    // FTS5 writes to disk whenever an id is lower than the last.
    for (const id of ids.toSorted((a, b) => a - b)) this.database.run(sql, id, termsOf(id));
  }

  finish(): void {
    if (this.deleted <= ERASED_IN_PLACE) return;
    this.database.exec(`INSERT INTO ${this.name} (${this.name}) VALUES ('optimize')`);
    this.eraseInPlace(true);
  }

  private eraseInPlace(on: boolean): void {
    this.database.exec(
      `INSERT INTO ${this.name} (${this.name}, rank) VALUES ('secure-delete', ${Number(on)})`,
    );
  }
}
