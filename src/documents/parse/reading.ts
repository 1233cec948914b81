import { firstFew, hasCode } from "../../model/errors.ts";
import { spoilWorker } from "./spoiled.ts";

/** What a document says about itself, as it spells it. */
export interface Metadata {
  title?: string;
  author?: string;
  created?: string | Date;
  modified?: string | Date;
}

/** What a format's reader found, before it is cleaned and given markers. */
export interface Reading {
  /** What each part is, if the format has such a thing. */
  unit?: "page" | "slide" | "sheet";
  parts: string[];
  /** How many pages there are, where that is not the number of parts. */
  count?: number;
  metadata?: Metadata;
  /** A sentence for each thing that could not be read. */
  gaps?: string[];
  needsOcr?: boolean;
}

export interface ReadContext {
  ocr: boolean;
  /** Tesseract's codes. */
  ocrLanguages: string[];
  /** The file is a picture among another's content, and so may be a logo. */
  isIllustration: boolean;
  /** When to stop and return what has been read, in epoch milliseconds. */
  deadline: number;
  /** Names content that the text leaves out, such as "ink". The status becomes `partial`. */
  omit(what: string): void;
  /**
   * Returns a placeholder, to be put on a line of its own. Once the reader has returned, the file's label, name and
   * text take its place. What cannot be read makes the status `partial`.
   */
  embed(file: InnerFile, label?: string): string;
  /** As `embed`, for a picture among the content. One that is small, repeated or without text leaves no line. */
  picture(file: InnerFile): string;
  /** Reads the one file that this file only wraps, as gzip does. */
  unwrap(file: InnerFile): Promise<Reading>;
}

/** A file that lies inside another. */
export interface InnerFile {
  name: string;
  /** By default, that of the name. */
  extension?: string;
  /** A function is called only within the limits, and is told how many bytes it may unpack. */
  content: Buffer | ((maxBytes: number) => Buffer | Promise<Buffer>);
}

/** What a file may unpack to. Real files come nowhere near it, and a bomb is past it. */
export function maxUnpackedBytes(packedBytes: number): number {
  return Math.min(Math.max(200 * packedBytes, 64 * 2 ** 20), 2 ** 30);
}

/** Reads a part that the rest of a document can do without. If it is damaged, the status names it. */
export function orOmit<Value>(context: ReadContext, what: string, read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof Unreadable) throw error;
    context.omit(`damaged ${what}`);
    return undefined;
  }
}

export type Reader = (bytes: Buffer, context: ReadContext) => Reading | Promise<Reading>;

/** Ends a reading with a status for the manifest. It never leaves the worker. */
export class Unreadable extends Error {
  constructor(
    readonly status: "encrypted" | "failed" | "unsupported",
    reason: string,
  ) {
    super(reason);
  }

  static encrypted(): Unreadable {
    return new Unreadable("encrypted", "The file is protected by a password or by rights management.");
  }

  static damaged(): Unreadable {
    return new Unreadable("failed", "The file is damaged or cut short.");
  }

  static tooDeep(): Unreadable {
    return new Unreadable("failed", "The file is nested too deeply.");
  }

  static tooLarge(): Unreadable {
    return new Unreadable("failed", "The file unpacks to more than the limit.");
  }

  static from(error: unknown): Unreadable {
    if (error instanceof Unreadable) return error;
    if (hasCode(error, "ERR_BUFFER_TOO_LARGE")) return Unreadable.tooLarge();
    spoilWorker();
    const message = error instanceof Error ? error.message : String(error);
    // Reasons go to every reader of the manifest, and the server's paths are not for them.
    const detail = message.slice(0, 200).replace(/(?<=^|[\s'"])(?:file:\/\/)?\/[^\s'"]+/g, "…");
    if (detail.includes("call stack size")) return Unreadable.tooDeep();
    return new Unreadable("failed", `The file could not be read, and may be damaged (${detail}).`);
  }
}

const MAX_PAGES = 100_000;

export interface PageReading {
  text: string;
  needsOcr?: boolean;
  /** What kept the page from being read in full. */
  fault?: string;
}

/** Reads pages in turn until the time is up, and says which ones were not read. */
export async function readPages(
  count: number,
  context: ReadContext,
  readPage: (index: number) => Promise<PageReading>,
): Promise<Reading> {
  if (count > MAX_PAGES) throw new Unreadable("failed", `The file has more than ${MAX_PAGES} pages.`);
  const pages: PageReading[] = [];
  while (pages.length < count && Date.now() < context.deadline) pages.push(await readPage(pages.length));
  const gaps = [...new Set(pages.flatMap((page) => page.fault ?? []))].map((fault) => {
    const numbers = pages.flatMap((page, index) => (page.fault === fault ? [String(index + 1)] : []));
    return `${fault}: page ${firstFew(numbers, 10)}.`;
  });
  if (pages.length < count) gaps.push(`Time ran out after ${pages.length} of ${count} pages.`);
  const needsOcr = pages.some((page) => page.needsOcr);
  return { unit: "page", parts: pages.map((page) => page.text), count, gaps, needsOcr };
}
