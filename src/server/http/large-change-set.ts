import { readFileSync, writeFileSync } from "node:fs";
import { open, readFile } from "node:fs/promises";
import { eachInTurns } from "../../collections/turns.ts";
import { Job } from "../../jobs/job.ts";
import { ChangeSet, type FileChange } from "../../model/schemas/changes.ts";
import {
  contentOf,
  digestOf,
  type ReceivedChangeSet,
  type ReceivedFile,
} from "../../service/accept/received.ts";
import { validateJson } from "./body.ts";

/** A file without its content, which takes the next `size` bytes of the spool. */
type ListedFile = FileChange & { size?: number };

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
    const store = (file: FileChange): ListedFile => {
      const bytes = contentOf(file);
      if (!bytes) return file;
      writeFileSync(contents.fd, bytes);
      const { text: _text, base64: _base64, ...listed } = file;
      return { ...listed, size: bytes.length };
    };
    try {
      while (files.length > 0) await list(files.splice(0, FILES_PER_MESSAGE).map(store));
    } finally {
      await contents.close();
    }
    return { ...rest, digest };
  },
);

/** The main thread never sees the JSON, and gets the list of files a part at a time. */
export async function readLargeChangeSet(spool: string): Promise<ReceivedChangeSet> {
  const files: (ListedFile & ReceivedFile)[] = [];
  const rest = await changeSetJob.runInWorker(spool, { list: async (more) => files.push(...more) });
  const contents = await readFile(spool);
  let at = 0;
  await eachInTurns(files, (file) => {
    if (file.size === undefined) return;
    file.bytes = contents.subarray(at, at + file.size);
    at += file.size;
  });
  return { ...rest, files };
}
