import type { Snapshot } from "../store/snapshot.ts";

/** Looks terms up, giving positions in the snapshot's list of files. */
export class Postings {
  readonly count: number;
  private readonly database: Snapshot["database"];
  private readonly byFile = new Map<number, number>();
  /** Copies share a text: its last file, and for each file the one before it or -1. */
  private readonly byText = new Map<number, number>();
  private readonly previousCopy: number[] = [];

  constructor({ database, files }: Snapshot) {
    this.count = files.length;
    this.database = database;
    for (const [at, { id, text }] of files.entries()) {
      this.byFile.set(id, at);
      this.previousCopy.push(this.byText.get(text) ?? -1);
      this.byText.set(text, at);
    }
  }

  named(term: string): number[] {
    return this.database
      .list<number>("rowid", "file_terms(?)", term)
      .map((id) => this.byFile.get(id) as number);
  }

  holding(term: string): number[] {
    const found: number[] = [];
    for (const id of this.database.list<number>("rowid", "text_terms(?)", term)) {
      for (let at = this.byText.get(id) ?? -1; at >= 0; at = this.previousCopy[at] ?? -1) found.push(at);
    }
    return found;
  }
}
