import { createHash, type Hash } from "node:crypto";
import { bisect } from "../../collections/bisect.ts";
import { Job } from "../../jobs/job.ts";
import { Budget, fileBudget, ifOverBudget, OverBudget } from "../../merge/budget.ts";
import { decoderFor } from "../../merge/diff/decode.ts";
import { diffLines } from "../../merge/diff-lines.ts";
import { type Change, changesBetween } from "../../merge/large/changes.ts";
import { MAX_ENGINE_BYTES, MAX_TEXT_BYTES } from "../../merge/large/limits.ts";
import { Lines, lengthOf, type Range } from "../../merge/large/lines.ts";
import { splitLines } from "../../merge/text/lines.ts";
import { isBinary } from "../../model/content.ts";
import { utf16Of } from "../../model/encoding.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import { isTextStart } from "../../model/secrets.ts";
import { inPieces, type ReadRange } from "../content/read-in-pieces.ts";

export interface Page {
  bytes: Buffer;
  after: number;
  limit: number;
  /** The changes that touched the file, newest first. */
  seqs: number[];
}

export type History = {
  /** The file before the change at that position of `seqs`: undefined if there was none, null if it is out of reach. */
  before(position: number): Promise<Buffer | undefined | null>;
};

/** A line of the page, and where it starts in the version that the search has got to. */
interface Traced {
  start: number;
  seq?: number;
}

const MAX_STEPS = 400_000_000;
const BYTES_READ_PER_STEP = 8;
/** A shorter text gets a shortest diff, from its first change to its last. */
const LONG_BYTES = 1024 ** 2;
const START_BYTES = 8000;
const HASH_EVERY_BYTES = 256 * 1024;
const EMPTY = Buffer.alloc(0);

/** A page of a text's lines, each with the change that last wrote it, if the search got that far. */
export const blameJob = new Job(
  "blame",
  async ({ bytes, after, limit, seqs }: Page, { before, readLarge }: History & { readLarge: ReadRange }) => {
    const versions = new VersionReader(inPieces(readLarge));
    const newest = await versions.textOf(bytes);
    if (!newest) return undefined;
    const start = newest.skip(0, after);
    const page = { start, end: newest.skip(start, limit) };
    const traced = startsIn(newest, page).map((at): Traced => ({ start: at }));
    const decode = decoderFor(newest.bytes);
    const texts = linesIn(newest, page, new Budget(Infinity)).map((line) =>
      decode(Buffer.from(line, "latin1")),
    );
    const total = after + traced.length + Number(page.end < newest.size);
    const stoppedAt = await trace({ before }, versions, seqs, newest, traced);
    return { lines: texts.map((text, offset) => ({ seq: traced[offset]?.seq, text })), total, stoppedAt };
  },
  { isReader: true },
);

/** Reads a file's versions, newest first. */
class VersionReader {
  readonly budget = new Budget(MAX_STEPS);
  /** The last large file that was read, with the state of its hash at regular offsets. */
  private last?: { bytes: Buffer; hashes: Hash[] };

  constructor(private readonly readLarge: ReadRange) {}

  /** UTF-16 comes as UTF-8. A binary has no lines, and a file that cannot be read is undefined. */
  async textOf(blob: Buffer): Promise<Lines | undefined> {
    const pointer = parsePointer(blob);
    if (!pointer) this.budget.spend(blob.length / BYTES_READ_PER_STEP);
    const bytes = pointer ? (this.startOfLast(pointer) ?? (await this.read(pointer))) : blob;
    const wide = bytes && utf16Of(bytes);
    if (wide) return Lines.of(Buffer.from(new TextDecoder(wide).decode(bytes)));
    return bytes && Lines.of(isBinary(pointer ? bytes.subarray(0, START_BYTES) : bytes) ? EMPTY : bytes);
  }

  private async read(pointer: Pointer): Promise<Buffer | undefined> {
    const start = await this.readLarge(pointer, Math.min(pointer.size, START_BYTES));
    if (start && !isTextStart(start)) return EMPTY;
    if (pointer.size > MAX_TEXT_BYTES) return undefined;
    this.budget.spend(pointer.size / BYTES_READ_PER_STEP);
    const bytes = await this.readLarge(pointer);
    this.last = bytes && { bytes, hashes: [createHash("sha256")] };
    return bytes;
  }

  /** The versions of a log that has only been appended to need no reading. */
  private startOfLast({ oid, size }: Pointer): Buffer | undefined {
    if (!this.last || size > this.last.bytes.length) return undefined;
    const { bytes, hashes } = this.last;
    const from = (index: number) =>
      (hashes[index] as Hash)
        .copy()
        .update(bytes.subarray(index * HASH_EVERY_BYTES, Math.min((index + 1) * HASH_EVERY_BYTES, size)));
    const index = Math.floor(size / HASH_EVERY_BYTES);
    while (hashes.length <= index) hashes.push(from(hashes.length - 1));
    if (from(index).digest("hex") !== oid) return undefined;
    if (utf16Of(bytes)) this.budget.spend(size / BYTES_READ_PER_STEP);
    return bytes.subarray(0, size);
  }
}

/** Goes back a version at a time, until every line is placed or the bounds are met. Returns how far it got. */
async function trace(
  history: History,
  versions: VersionReader,
  seqs: number[],
  newest: Lines,
  traced: Traced[],
) {
  let [lines, open] = [newest, traced];
  for (const [position, seq] of seqs.entries()) {
    const blob = open.length === 0 ? null : await history.before(position);
    try {
      const earlier = blob === null ? undefined : await versions.textOf(blob ?? EMPTY);
      if (!earlier) return seq;
      open = passBack(open, earlier, lines, seq, versions.budget);
      lines = earlier;
    } catch (error) {
      return ifOverBudget(error, seq);
    }
  }
  return seqs.at(-1);
}

/** Gives `seq` the lines that it wrote, and returns the others, placed in the version before. */
function passBack(open: Traced[], before: Lines, after: Lines, seq: number, budget: Budget): Traced[] {
  const changes = changesOf(before, after);
  const origins = new Map<Change, Map<number, number>>();
  const starts = open.map(({ start }) => {
    const index = bisect(changes.length, (at) => (changes[at] as Change).fresh.end <= start);
    const [last, change] = [changes[index - 1], changes[index]];
    if (!change || start < change.fresh.start) return start + (last ? last.old.end - last.fresh.end : 0);
    if (!origins.has(change)) origins.set(change, keptLines(before, after, change, budget));
    return origins.get(change)?.get(start);
  });
  return open.filter((line, index) => {
    const start = starts[index];
    Object.assign(line, start === undefined ? { seq } : { start });
    return start !== undefined;
  });
}

function changesOf(before: Lines, after: Lines): Change[] {
  const whole = { old: { start: 0, end: before.size }, fresh: { start: 0, end: after.size } };
  if (before.ending !== after.ending) return [whole];
  const changes = changesBetween(before, after);
  const [first, last] = [changes[0], changes.at(-1)];
  if (!first || !last || after.size > LONG_BYTES) return changes;
  return [{ old: { ...first.old, end: last.old.end }, fresh: { ...first.fresh, end: last.fresh.end } }];
}

/** For each line of a change that only looks changed, where it started before. */
function keptLines(before: Lines, after: Lines, { old, fresh }: Change, budget: Budget): Map<number, number> {
  const kept = new Map<number, number>();
  if (lengthOf(old) === 0) return kept;
  if (Math.max(lengthOf(old), lengthOf(fresh)) > MAX_ENGINE_BYTES)
    throw new OverBudget("The change is too long.");
  const [oldStarts, newStarts] = [startsIn(before, old), startsIn(after, fresh)];
  const hunks = diffLines(
    linesIn(before, old, budget),
    linesIn(after, fresh, new Budget(Infinity)),
    fileBudget(budget),
  );
  let [from, to] = [0, 0];
  for (const { oldEnd, newStart, newEnd } of [
    ...hunks,
    { oldEnd: 0, newStart: newStarts.length, newEnd: 0 },
  ]) {
    while (to < newStart) kept.set(newStarts[to++] as number, oldStarts[from++] as number);
    [from, to] = [oldEnd, newEnd];
  }
  return kept;
}

function startsIn(lines: Lines, range: Range): number[] {
  const starts: number[] = [];
  lines.each(range, (_, start) => starts.push(start));
  return starts;
}

function linesIn({ bytes }: Lines, { start, end }: Range, budget: Budget): string[] {
  return splitLines(bytes.subarray(start, end), budget);
}
