import { createHash, randomUUID } from "node:crypto";
import { imageDimensionsFromData } from "image-dimensions";
import { firstFew, hasCode } from "../../model/errors.ts";
import { extensionOf } from "../../model/paths.ts";
import { bitmapSize } from "./bitmap.ts";
import { hasUnknownSymbols } from "./prose/symbols.ts";
import { SAMPLE_BYTES } from "./protocol.ts";
import { READERS } from "./readers.ts";
import { type InnerFile, maxUnpackedBytes, type ReadContext, type Reading, Unreadable } from "./reading.ts";
import { type Format, sniff } from "./sniff.ts";
import { joinLines, labelled, oneLine } from "./text.ts";

const MIB = 2 ** 20;
const MAX_DEPTH = 8;
const MAX_FILES = 10_000;
const MAX_PICTURES = 500;
const MAX_INNER_TEXT = 128 * MIB;
/** In pixels. Smaller pictures are icons, bullets and rules. */
const LEGIBLE = { shortSide: 24, longSide: 150 };
const OFFICE_FORMATS: Format[] = ["zip", "compound", "rtf", "flat-xml"];

/** What a document and all the files inside it share. The counts are what is left to spend. */
interface Budget extends Pick<ReadContext, "ocr" | "ocrLanguages" | "deadline"> {
  files: number;
  bytes: number;
  characters: number;
  /** The hashes of the pictures met so far. */
  pictures: Set<string>;
}

/** Reads a document, and the files and pictures inside it. */
export function readDocument(
  format: Format,
  bytes: Buffer,
  job: Pick<Budget, "ocr" | "ocrLanguages" | "deadline">,
) {
  const budget = {
    files: MAX_FILES,
    bytes: maxUnpackedBytes(bytes.length),
    characters: MAX_INNER_TEXT,
    pictures: new Set<string>(),
  };
  return readWithin({ ...job, ...budget }, format, bytes, []);
}

/** `outer` holds the files around this one. */
async function readWithin(
  budget: Budget,
  format: Format,
  bytes: Buffer,
  outer: Buffer[],
  isIllustration = false,
): Promise<Reading> {
  const omitted = new Set<string>();
  const queue: (() => Promise<Reading>)[] = [];
  // Random, so that no document's text can pose as a placeholder.
  const token = randomUUID();
  const enqueue = (file: InnerFile, read: () => Promise<Reading>) =>
    `${token}:${queue.push(() => namingGaps(file, read)) - 1};`;
  const around = [...outer, bytes];
  const reading = await READERS[format](bytes, {
    ocr: budget.ocr,
    ocrLanguages: budget.ocrLanguages,
    deadline: budget.deadline,
    isIllustration,
    omit: (what) => void omitted.add(what),
    embed: (file, label = "Attachment") =>
      joinLines([
        label && labelled(label, oneLine(file.name)),
        enqueue(file, () => readInner(budget, file, around)),
      ]),
    unwrap: (file) =>
      readInner(budget, file, around).catch((error) => {
        // What was unpacked in vain counts too, or an archive of many bombs would take long.
        if (Unreadable.from(error).message === Unreadable.tooLarge().message) budget.bytes = 0;
        throw error;
      }),
    picture: (file) => enqueue(file, () => readPicture(budget, file, around)),
  });
  if (OFFICE_FORMATS.includes(format) && reading.parts.some(hasUnknownSymbols))
    omitted.add("the characters of a symbol font");

  const placeholder = new RegExp(`${token}:(\\d+);(\n?)`, "g");
  const inner: Reading[] = [];
  for (const read of queue) inner.push(await read());
  const fill = (_: string, index: string, end: string) => {
    const text = innerText(inner[Number(index)]);
    return text && text + end;
  };
  const omissions = omitted.size > 0 ? [`Not read: ${firstFew([...omitted], 8)}.`] : [];
  return {
    ...reading,
    parts: queue.length > 0 ? reading.parts.map((part) => part.replace(placeholder, fill)) : reading.parts,
    gaps: [...(reading.gaps ?? []), ...omissions, ...inner.flatMap(({ gaps }) => gaps ?? [])],
    needsOcr: [reading, ...inner].some(({ needsOcr }) => needsOcr),
  };
}

async function namingGaps({ name }: InnerFile, read: () => Promise<Reading>): Promise<Reading> {
  const reading = await read().catch(
    (error): Reading => ({ parts: [], gaps: [Unreadable.from(error).message] }),
  );
  return { ...reading, gaps: [...new Set(reading.gaps)].map((gap) => `${name}: ${gap}`) };
}

/** Markers are kept for the outermost document, whose pages they count. */
function innerText({ unit, parts }: Reading = { parts: [] }): string {
  const isNumbered = unit && parts.length > 1;
  return joinLines(parts.map((part, at) => (isNumbered && part ? `(${unit} ${at + 1})\n${part}` : part)));
}

async function readInner(budget: Budget, file: InnerFile, outer: Buffer[]): Promise<Reading> {
  if (budget.files-- <= 0) throw new Unreadable("failed", `Only ${MAX_FILES} inner files are read.`);
  if (outer.length > MAX_DEPTH) throw Unreadable.tooDeep();
  const bytes = await unpack(budget, file);
  if (outer.some((other) => other.equals(bytes))) throw new Unreadable("failed", "The file contains itself.");
  if (bytes.length === 0) return { parts: [] };
  const format = await sniff(bytes.subarray(0, SAMPLE_BYTES), file.extension ?? extensionOf(file.name));
  if (format === "image" && !isLegible(bytes)) return { parts: [] };
  const left = budget.characters;
  if (format === "utf-8" && bytes.length > left) {
    budget.characters = 0;
    return {
      parts: [bytes.toString("utf8", 0, left)],
      gaps: [`Only ${MAX_INNER_TEXT / MIB} MiB of text are read.`],
    };
  }
  const reading = await readWithin(budget, format, bytes, outer);
  const length = reading.parts.reduce((sum, part) => sum + part.length, 0);
  if (length > left) throw Unreadable.tooLarge();
  budget.characters = left - length;
  return reading;
}

async function readPicture(budget: Budget, file: InnerFile, outer: Buffer[]): Promise<Reading> {
  const bytes = await unpack(budget, file);
  const hash = createHash("sha256").update(bytes).digest("hex");
  if (bytes.length === 0 || budget.pictures.has(hash) || !isLegible(bytes)) return { parts: [] };
  if (budget.pictures.add(hash).size > MAX_PICTURES)
    throw new Unreadable("failed", `Only ${MAX_PICTURES} pictures are read.`);
  const sniffed = await sniff(bytes.subarray(0, SAMPLE_BYTES), "");
  // A picture that is text is SVG.
  const format = sniffed === "utf-8" || sniffed === "encoded-text" ? "svg" : sniffed;
  const reading = await readWithin(budget, format, bytes, outer, true);
  const text = joinLines(reading.parts).replace(/^Picture: /, "");
  return { parts: [labelled("Picture", text)], gaps: reading.gaps, needsOcr: reading.needsOcr };
}

async function unpack(budget: Budget, { content }: InnerFile): Promise<Buffer> {
  if (Date.now() > budget.deadline) throw new Unreadable("failed", "Time ran out.");
  if (budget.bytes <= 0) throw Unreadable.tooLarge();
  try {
    const bytes = typeof content === "function" ? await content(budget.bytes) : content;
    budget.bytes -= bytes.length;
    if (budget.bytes < 0) throw Unreadable.tooLarge();
    return bytes;
  } catch (error) {
    if (hasCode(error, "ERR_BUFFER_TOO_LARGE")) budget.bytes = 0;
    throw error;
  }
}

function isLegible(picture: Buffer): boolean {
  const { width = Infinity, height = Infinity } =
    imageDimensionsFromData(picture) ?? bitmapSize(picture) ?? {};
  return Math.min(width, height) >= LEGIBLE.shortSide && Math.max(width, height) >= LEGIBLE.longSide;
}
