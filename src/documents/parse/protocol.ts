import type { DocumentFacts } from "../../model/document.ts";

export interface ParseJob {
  /** A local file that holds the source's bytes. It is only read. */
  file: string;
  /** In lower case. It may be empty or wrong, so it only decides what the content leaves open. */
  extension: string;
  ocr: boolean;
  ocrLanguages?: string[];
  /** The file holds only the source's first `SAMPLE_BYTES`. The status is `pending` if the rest is needed. */
  isSample?: boolean;
}

export interface Parsed {
  facts: DocumentFacts;
  /** Clean UTF-8. */
  text?: Buffer;
  /** Parsing again with `ocr` would find more. */
  needsOcr?: boolean;
  /** The source is UTF-8 text already, to be searched in place. */
  plainText?: boolean;
  /** It failed through no fault of the document, so another try may work. */
  isTransient?: boolean;
}

export const SOURCE_MISSING: Parsed = {
  facts: { status: "failed", reason: "The stored file is missing." },
  isTransient: true,
};

/** Mending the file queues it again. */
export const SOURCE_DAMAGED: Parsed = { facts: { status: "failed", reason: "The stored file is damaged." } };

export interface TimedJob extends ParseJob {
  /** After this long, it stops and hands over the pages read so far. */
  budgetMs: number;
}

export interface WorkerResult extends Parsed {
  /** The worker must parse nothing more. */
  isSpoiled?: boolean;
}

/** How much of a file tells its format. */
export const SAMPLE_BYTES = 4 * 2 ** 20;
