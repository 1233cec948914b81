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
  /** When to stop and return what has been read, in epoch milliseconds. */
  deadline: number;
  /** Reads a file that lies inside this one. */
  readAttachment(bytes: Buffer, extension: string): Promise<Reading>;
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

  static tooDeep(): Unreadable {
    return new Unreadable("failed", "The file is nested too deeply.");
  }

  static from(error: unknown): Unreadable {
    if (error instanceof Unreadable) return error;
    const message = error instanceof Error ? error.message : String(error);
    // Reasons go to every reader of the manifest, and the server's paths are not for them.
    const detail = message.slice(0, 200).replace(/(?<=^|[\s'"])(?:file:\/\/)?\/[^\s'"]+/g, "…");
    if (detail.includes("call stack size")) return Unreadable.tooDeep();
    return new Unreadable("failed", `The file could not be read, and may be damaged (${detail}).`);
  }
}
