import { statSync } from "node:fs";
import type { DocumentFacts } from "../../model/document.ts";
import { hasCode } from "../../model/errors.ts";
import { readRange } from "../read-range.ts";
import { DEFAULT_OCR_LANGUAGES } from "./ocr/languages.ts";
import { type Parsed, type ParseJob, SAMPLE_BYTES, SOURCE_MISSING } from "./protocol.ts";
import { readDocument } from "./read-document.ts";
import { type Metadata, type Reading, Unreadable } from "./reading.ts";
import { sniff } from "./sniff.ts";
import { cleanText, oneLine, renderText } from "./text.ts";

const MIB = 2 ** 20;
const MAX_SOURCE_BYTES = 1024 * MIB;
/** Of text in another encoding than UTF-8, this much is converted. */
const MAX_DECODED_BYTES = 128 * MIB;
const MAX_FACT_LENGTH = 500;

/** Parses one file in this process. Whatever is wrong with it becomes a status. */
export async function parseFile(job: ParseJob, deadline: number): Promise<Parsed> {
  const { file, extension, ocr, ocrLanguages = DEFAULT_OCR_LANGUAGES } = job;
  try {
    const { size } = statSync(file);
    if (size === 0) return finish({ parts: [] });
    const format = await sniff(readRange(file, 0, Math.min(size, SAMPLE_BYTES)), extension);
    if (format === "utf-8") return { facts: { status: "ready" }, plainText: true };
    if (job.isSample) return { facts: { status: "pending" } };

    const length = format === "encoded-text" ? Math.min(size, MAX_DECODED_BYTES) : size;
    if (length > MAX_SOURCE_BYTES) throw new Unreadable("failed", "The file is larger than 1 GiB.");
    const reading = await readDocument(format, readRange(file, 0, length), { ocr, ocrLanguages, deadline });
    if (length < size) reading.gaps = [`Only the first ${length / MIB} MiB were read. Save it as UTF-8.`];
    return finish(reading);
  } catch (error) {
    if (hasCode(error, "ENOENT", "ESTALE")) return SOURCE_MISSING;
    const { status, message } = Unreadable.from(error);
    return { facts: { status, reason: shortFact(message) } };
  }
}

function finish(reading: Reading): Parsed {
  const text = renderText(reading);
  const pages = reading.count ?? (reading.unit && reading.parts.length);
  const facts = { ...verdict(reading, text !== undefined), ...describe(reading.metadata ?? {}), pages };
  return withoutBlanks({ facts: withoutBlanks(facts), text, needsOcr: reading.needsOcr });
}

function verdict({ gaps = [], needsOcr }: Reading, hasText: boolean): DocumentFacts {
  const reason = shortFact([...gaps, needsOcr ? "Text in images awaits OCR." : ""].join(" "));
  if (hasText) return { status: reason ? "partial" : "ready", reason };
  if (needsOcr) return { status: "pending", reason };
  return reason ? { status: "failed", reason } : { status: "empty", reason: "The file holds no text." };
}

function describe({ title, author, created, modified }: Metadata) {
  return {
    title: shortFact(title),
    author: shortFact(author),
    created: isoTime(created),
    modified: isoTime(modified),
  };
}

function shortFact(text = ""): string {
  return oneLine(cleanText(text)).slice(0, MAX_FACT_LENGTH).toWellFormed();
}

function isoTime(time: string | Date = ""): string | undefined {
  const date = new Date(time);
  // Programs write the start of their epoch for "never".
  return date.getTime() > 0 ? date.toISOString().replace(/\.\d+Z$/, "Z") : undefined;
}

function withoutBlanks<Fields extends object>(fields: Fields): Fields {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value)) as Fields;
}
