import { MAX_QUOTE_LENGTH } from "../../model/comments.ts";
import { clipped } from "../../model/describe.ts";
import { CairnError } from "../../model/errors.ts";

/** A stretch of a text. */
export interface Range {
  start: number;
  end: number;
}

/** What a comment is on, in one version of a file. */
export interface Place {
  kind: "file" | "quote" | "line" | "page" | "cell";
  /** For a quote, a line, or the row of a cell in a CSV file. Line endings count as one character. */
  range?: Range;
  line?: number;
  page?: number;
  cell?: string;
  /** What a quote, a line or a cell reads. */
  text?: string;
  /** Someone has changed what it reads. */
  isEdited?: boolean;
}

export function shortText(text: string): string {
  return clipped(text, MAX_QUOTE_LENGTH);
}

export function withPlainSpaces(text: string): string {
  return text.replace(/\s+/g, " ").trim();
}

export function noSuchPlace(detail: string, hint: string): CairnError {
  return new CairnError("invalid", detail, { hint });
}
