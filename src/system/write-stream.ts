import { fdatasync, writev } from "node:fs";
import { promisify } from "node:util";
import { fallBackTo } from "../model/errors.ts";

const BATCH_BYTES = 4 * 1024 ** 2;
const SYNC_BYTES = 16 * 1024 ** 2;

/**
 * Writes a long stream to an open file. The disk works while more arrives, so the caller's own fsync has little left to
 * wait for. If the stream fails, what came of it has been written.
 */
export async function writeStream(
  descriptor: number,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  let [batch, batchBytes, unsyncedBytes] = [[] as Uint8Array[], 0, 0];
  let writing: Promise<void> | undefined;
  let syncing: Promise<void> | undefined;
  let isSyncing = false;
  const write = async (pieces: Uint8Array[], length: number) => {
    await writeAll(descriptor, pieces, length);
    unsyncedBytes += length;
    if (unsyncedBytes < SYNC_BYTES || isSyncing) return;
    // The system reports a failure to write only once, so the last sync's must not be lost.
    await syncing;
    [unsyncedBytes, isSyncing] = [0, true];
    syncing = awaitedLater(
      syncData(descriptor).finally(() => {
        isSyncing = false;
      }),
    );
  };
  try {
    for await (const chunk of chunks) {
      batch.push(chunk);
      batchBytes += chunk.length;
      if (batchBytes < BATCH_BYTES) continue;
      await writing;
      writing = awaitedLater(write(batch, batchBytes));
      [batch, batchBytes] = [[], 0];
    }
  } finally {
    try {
      await writing;
      await writeAll(descriptor, batch, batchBytes);
    } finally {
      await syncing;
    }
  }
}

/** Some file systems know no flush. */
function syncData(descriptor: number): Promise<void> {
  return promisify(fdatasync)(descriptor).catch(fallBackTo(undefined, "EINVAL", "ENOTSUP"));
}

/** A disk that fills up takes only a part, and fails at the next call. */
async function writeAll(descriptor: number, pieces: Uint8Array[], length: number): Promise<void> {
  if (length === 0) return;
  const written = await new Promise<number>((resolve, reject) =>
    writev(descriptor, pieces, (error, bytes) => (error ? reject(error) : resolve(bytes))),
  );
  if (written < length)
    await writeAll(descriptor, [Buffer.concat(pieces).subarray(written)], length - written);
}

/** Keeps a failure from counting as unhandled meanwhile. */
function awaitedLater<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {});
  return promise;
}
