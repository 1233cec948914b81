// A large change set is read from its spool file a piece at a time. The files' contents stay there, decoded.
import { type FileHandle, open } from "node:fs/promises";
import { z } from "zod";
import { eachInTurns, turnTaker } from "../../collections/turns.ts";
import { Job } from "../../jobs/job.ts";
import type { Pool } from "../../jobs/pool.ts";
import { ChangeSet, FileChange, MAX_FILES_PER_CHANGE } from "../../model/schemas/changes.ts";
import {
  ChangeDigest,
  contentOf,
  originalOf,
  type ReceivedChangeSet,
  type ReceivedFile,
} from "../../service/accept/received.ts";
import { limitHeapGrowth, MANY_FILES } from "../../system/heap-growth.ts";
import { FileSlice, writeAt } from "../../system/spool.ts";
import { invalid, validateJson } from "./body.ts";
import type { JsonScanner } from "./json-scanner.ts";

/** A file without its content and its original, which take the next bytes of the spool. */
type ListedFile = [file: ReceivedFile, size?: number, originalSize?: number];

interface SpooledJson extends Pick<JsonScanner, "cuts" | "itemsBefore"> {
  path: string;
  size: number;
}

const MIB = 1024 ** 2;
/** A longer piece would hold the main thread, so the whole request goes to a worker. */
const MAX_INLINE_PIECE_BYTES = MIB / 2;
/** Up to this size, a request's contents are read back into memory. */
const MAX_IN_MEMORY_BYTES = 16 * MIB;

const Piece = z.object({ files: z.array(FileChange).min(1) });
const [OPEN, CLOSE] = [Buffer.from('{"files":['), Buffer.from("]}")];

/** Parses and checks the change set in a spool file. Decoded bytes are fewer than their JSON, so they overwrite only what has been read. */
export const changeSetJob = new Job(
  "request",
  async (
    { path, size, cuts, itemsBefore }: SpooledJson,
    { list }: { list(files: ListedFile[]): Promise<unknown> },
  ) => {
    const spool = await open(path, "r+");
    try {
      const read = (start: number, end: number) => new FileSlice(spool, start, end - start).read();
      // Without the pieces between the cuts, the text is a change set with its last few files.
      const [first = size - 1, last = first] = [cuts[0], cuts.at(-1)];
      const outer = validateJson(
        ChangeSet,
        Buffer.concat([read(0, first + 1), read(last + 1, size)]),
        itemsBefore,
      );
      const { files: lastFiles, ...rest } = outer;
      const digest = new ChangeDigest(outer);
      let [count, written] = [0, 0];
      const write = (bytes?: Buffer) => {
        if (bytes) written = writeAt(spool, bytes, written);
        return bytes?.length;
      };
      const store = (files: FileChange[]) => {
        count += files.length;
        if (count > MAX_FILES_PER_CHANGE) throw invalid(`files: a change has up to ${MAX_FILES_PER_CHANGE}.`);
        for (const file of files) digest.add(file);
        return list(
          files.map((file) => [withoutContent(file), write(contentOf(file)), write(originalOf(file))]),
        );
      };
      const takeTurns = turnTaker();
      for (const [index, end] of cuts.slice(1).entries()) {
        const piece = Buffer.concat([OPEN, read((cuts[index] as number) + 1, end), CLOSE]);
        await store(validateJson(Piece, piece, count).files);
        // Each step makes a copy of the piece, and V8 would keep them all for as long as it has room.
        if (piece.length > 4 * MIB) globalThis.gc?.();
        await takeTurns();
      }
      await store(lastFiles);
      return { ...rest, digest: digest.finish(), written };
    } finally {
      await spool.close();
    }
  },
);

function withoutContent({ text, base64, ...file }: FileChange): ReceivedFile {
  if (file.append) file.append = "";
  if (file.original) file.original = { ...file.original, base64: "" };
  return file;
}

/** The result reads from `spool`, and serves only while that is open. */
export async function readLargeChangeSet(
  spool: { path: string; file: FileHandle },
  { cuts, itemsBefore, lists }: JsonScanner,
  pool?: Pool,
): Promise<ReceivedChangeSet> {
  if (lists > 1) throw invalid("request: `files` is its only list.");
  if (itemsBefore > MANY_FILES) limitHeapGrowth();
  const { size } = await spool.file.stat();
  const isLight = [...cuts, size].every(
    (end, index) => end - (cuts[index - 1] ?? 0) <= MAX_INLINE_PIECE_BYTES,
  );
  const listed: ListedFile[] = [];
  const { written, ...rest } = await changeSetJob.runInWorker(
    isLight ? undefined : pool,
    { path: spool.path, size, cuts, itemsBefore },
    { list: async (more) => listed.push(...more) },
  );
  const all = written <= MAX_IN_MEMORY_BYTES ? new FileSlice(spool.file, 0, written).read() : undefined;
  let at = 0;
  const take = (length: number) => {
    at += length;
    return all?.subarray(at - length, at) ?? new FileSlice(spool.file, at - length, length);
  };
  await eachInTurns(listed, ([file, length, originalLength]) => {
    if (length !== undefined) file.bytes = take(length);
    if (originalLength !== undefined) file.originalBytes = take(originalLength);
  });
  return { ...rest, files: listed.map(([file]) => file) };
}
