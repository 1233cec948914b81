import type { Readable } from "node:stream";
import type { FindReply, FindRequest, GrepReply, Unsearched } from "../api/search.ts";
import type { Document } from "../documents/sources.ts";

export type { GrepMatch, GrepRequest as GrepQuery, Passage } from "../api/search.ts";

/** With `isWiki`, a page's front matter gives its title and description, and is not shown. */
export type FindQuery = FindRequest & { isWiki?: boolean };

/** One searchable text: a note, or the parsed text of a document (then `path` names the source document). */
export interface Searchable {
  path: string;
  /** Changes when the text does; equal keys mean equal text. */
  key: string;
  /** In bytes. A note has none here: its key is its blob's id. */
  size?: number;
  title?: string;
  /** Whether it has `[page N]`, `[slide N]` or `[sheet N]` marker lines. */
  paged: boolean;
  /** The text, whole or as a stream of UTF-8. Called only if the index lacks this key. */
  open(): Promise<string | Readable>;
}

export interface Update {
  /** The `seq` that this update builds on, 0 for an empty index. It is refused if the index is elsewhere. */
  since: number;
  seq: number;
  /** The commit of that change, by which a later process knows the history that the index follows. */
  commit?: string | null;
  /** Each is stored before the next is asked for, so that a large change is never in memory at once. */
  batches: Iterable<Batch> | AsyncIterable<Batch>;
}

export interface Batch {
  put: Searchable[];
  /** Paths to drop. One that is also in `put` stays. */
  remove: string[];
  /** Which of these paths are parsed, whether or not they have a text. */
  documents?: Document[];
}

export type IndexedDocument = Document & { key?: string };

/** The change that an index was last brought to. */
export type Position = Pick<Update, "seq" | "commit">;

export type GrepResult = Pick<GrepReply, "matches" | "files" | "truncated">;
export type FindResult = Pick<FindReply, "results"> & { gaps?: Unsearched[] };

/** How a text spells what it says, which `grep` allows for. */
export type TextForm = "plain" | "json" | "parsed";

export interface IndexedFile {
  id: number;
  path: string;
  /** Its text's id, file name and size in bytes. */
  text: number;
  name: string;
  size: number;
  form: TextForm;
  /** Its length in words, and the year it is about or 0. Both are known once the index has all its terms. */
  length: number;
  year: number;
}

/** The files of an index, as of one version of it. */
export interface Listing {
  version: string;
  /** In path order. */
  files: IndexedFile[];
  /** Rows from this id on are new, or still lack their terms. A row with terms never changes, and no id comes twice. */
  firstUnsettled: number;
}
