import { readFileSync, writeFileSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { eachInTurns } from "../../collections/turns.ts";
import { Job } from "../../jobs/job.ts";
import type { Pool } from "../../jobs/pool.ts";
import { ChangeSet, type FileChange } from "../../model/schemas/changes.ts";
import {
  contentOf,
  digestOf,
  originalOf,
  type ReceivedChangeSet,
  type ReceivedFile,
} from "../../service/accept/received.ts";
import { validateJson } from "./body.ts";

/** A file without its content and its original, which take the next bytes of the spool. */
type ListedFile = FileChange & { size?: number; originalSize?: number };

const FILES_PER_MESSAGE = 1000;

/** Parses and checks the change set in a spool file, and leaves only the files' contents there, as bytes. */
export const changeSetJob = new Job(
  "request",
  async (spool: string, { list }: { list(files: ListedFile[]): Promise<unknown> }) => {
    const changeSet = validateJson(ChangeSet, readFileSync(spool));
    // Each step makes a copy of the whole request, and V8 would keep them all for as long as it has room.
    globalThis.gc?.();
    const digest = digestOf(changeSet);
    globalThis.gc?.();
    const { files, ...rest } = changeSet;
    const contents = await open(spool, "w");
    const write = (bytes?: Buffer) => {
      if (bytes) writeFileSync(contents.fd, bytes);
      return bytes?.length;
    };
    const store = (file: FileChange): ListedFile => ({
      ...file,
      size: write(contentOf(file)),
      originalSize: write(originalOf(file)),
      text: undefined,
      base64: undefined,
      append: file.append && "",
      original: file.original && { ...file.original, base64: "" },
    });
    try {
      while (files.length > 0) await list(files.splice(0, FILES_PER_MESSAGE).map(store));
    } finally {
      await contents.close();
    }
    return { ...rest, digest };
  },
);

/** The main thread never sees the JSON, and gets the list of files a part at a time. */
export async function readLargeChangeSet(spool: string, pool?: Pool): Promise<ReceivedChangeSet> {
  const files: (ListedFile & ReceivedFile)[] = [];
  const rest = await changeSetJob.runInWorker(pool, spool, { list: async (more) => files.push(...more) });
  const contents = await readFile(spool);
  let at = 0;
  const take = (size?: number) => {
    if (size === undefined) return undefined;
    at += size;
    return contents.subarray(at - size, at);
  };
  await eachInTurns(files, (file) =>
    Object.assign(file, { bytes: take(file.size), originalBytes: take(file.originalSize) }),
  );
  return { ...rest, files };
}
