import { extensionOf } from "./paths.ts";

export type ParseStatus = "ready" | "pending" | "partial" | "empty" | "encrypted" | "failed" | "unsupported";

/** What parsing found out about a document, apart from its text. */
export interface DocumentFacts {
  status: ParseStatus;
  /** Why the status is not `ready`. */
  reason?: string;
  pages?: number;
  title?: string;
  author?: string;
  /** ISO 8601. */
  created?: string;
  modified?: string;
  /** All this comes from an earlier parser, and is being made again. */
  outdated?: boolean;
}

/** Whether a parser has yet to give a document its lasting text. */
export function isAwaited({ status, outdated }: DocumentFacts): boolean {
  return status === "pending" || outdated === true;
}

/** One line of `_parsed/manifest.jsonl`. */
export interface ManifestEntry extends DocumentFacts {
  path: string;
  size: number;
  /** Where the text lies, relative to the project root. */
  text?: string;
}

const MARKUP_EXTENSIONS = new Set(
  "html htm xhtml mht mhtml eml emlx mbox rtf ipynb fodt fods fodp fodg".split(" "),
);

/** Documents that are text, so stay in Git, yet need parsing to be read. Every LFS file is a document too. */
export function isMarkupDocument(path: string): boolean {
  return MARKUP_EXTENSIONS.has(extensionOf(path));
}

/** Also the names that say nothing, such as a Maildir's, or too little, such as `.xml`. Their content decides. */
export function mayBeMarkupDocument(path: string): boolean {
  return isMarkupDocument(path) || /^(?:|xml|msg|mbx|mime|\d+|.*[,:].*)$/.test(extensionOf(path));
}

/** The media type of parsed texts on their way to a checkout: for each document a `TextHeader` line, then its text. */
export const TEXTS_TYPE = "application/vnd.cairn.texts";

export interface TextHeader extends Omit<ManifestEntry, "text"> {
  /** Absent when no text follows. */
  textBytes?: number;
  /** Names the text, if there is one. It does not follow when the client has it in its cache. */
  textId?: string;
}
