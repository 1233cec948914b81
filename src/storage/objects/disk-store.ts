import { randomUUID } from "node:crypto";
import { fstatSync, type Stats, statSync } from "node:fs";
import { open, readdir, rename, rm, stat, utimes } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { eachInTurns, mapInTurns } from "../../collections/turns.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import { ignoring, makeDurableFolder, readStart, syncToDisk } from "../../system/files.ts";
import { Unflushed } from "../../system/unflushed.ts";
import { writeStream } from "../../system/write-stream.ts";
import {
  type ByteRange,
  type Bytes,
  goneError,
  type Listed,
  type ObjectStore,
  type Sized,
  verified,
  WrongSize,
} from "./object-store.ts";

const CHUNK_BYTES = 1024 ** 2;
const ifMissing = fallBackTo(undefined, "ENOENT");
const revisionOf = ({ ino, ctimeMs }: Stats) => `${ino} ${ctimeMs}`;

/**
 * Work on many files makes blocking calls, in turns. An asynchronous call costs several times as much, and on a busy
 * server each also waits for whatever else the main thread has to do.
 */
export class DiskStore implements ObjectStore {
  private readonly syncingFolders = new Set<Promise<void>>();

  constructor(private readonly dir: string) {}

  async put(key: string, bytes: Bytes, expected?: Pointer, keptDraft?: string): Promise<void> {
    const path = join(this.dir, key);
    const draft = keptDraft ?? `${path}.${randomUUID()}.part`;
    await makeDurableFolder(dirname(path), this.syncingFolders);
    try {
      const file = await open(draft, "w");
      try {
        await writeStream(file.fd, expected ? verified(bytes, expected) : bytes);
        await file.sync();
      } finally {
        await file.close();
      }
      await rename(draft, path);
    } catch (error) {
      if (!keptDraft) await rm(draft, { force: true });
      throw error;
    }
    await syncToDisk(dirname(path));
  }

  async putSmall(objects: { key: string; bytes: Buffer }[]): Promise<void> {
    for (const folder of new Set(objects.map(({ key }) => dirname(key))))
      await makeDurableFolder(join(this.dir, folder), this.syncingFolders);
    const unflushed = new Unflushed();
    await eachInTurns(objects, ({ key, bytes }) => unflushed.replace(join(this.dir, key), bytes));
    await unflushed.flush();
  }

  async size(key: string): Promise<number | undefined> {
    return (await stat(join(this.dir, key)).catch(ifMissing))?.size;
  }

  async revision(key: string): Promise<string | undefined> {
    const stats = await stat(join(this.dir, key)).catch(ifMissing);
    return stats && revisionOf(stats);
  }

  async list(folder: string): Promise<Listed[]> {
    const describe = (name: string) => {
      const stats = statSync(join(this.dir, folder, name), { throwIfNoEntry: false });
      if (!stats) return [];
      return { key: folder + name, size: stats.size, modifiedMs: stats.mtimeMs, revision: revisionOf(stats) };
    };
    const names = (await readdir(join(this.dir, folder)).catch(ifMissing)) ?? [];
    return (await mapInTurns(names, describe)).flat();
  }

  touch(key: string): Promise<void> {
    return utimes(join(this.dir, key), new Date(), new Date()).catch(ifMissing);
  }

  async read(key: string, range?: ByteRange, size?: number): Promise<Readable> {
    try {
      const file = await open(join(this.dir, key));
      const found = fstatSync(file.fd).size;
      if (found !== (size ?? found)) {
        await file.close();
        throw new WrongSize();
      }
      const end = range?.end ?? Math.max(found - 1, 0);
      return file.createReadStream({ start: range?.start ?? 0, end, highWaterMark: CHUNK_BYTES });
    } catch (cause) {
      throw hasCode(cause, "ENOENT") ? goneError() : cause;
    }
  }

  readSmall(objects: Sized[]): Promise<(Buffer | undefined)[]> {
    return mapInTurns(objects, ({ key, size }) => {
      const bytes = ignoring(["ENOENT", "EIO", "EBADMSG"], () => readStart(join(this.dir, key), size + 1));
      return bytes?.length === size ? bytes : undefined;
    });
  }

  localFile(key: string): string {
    return join(this.dir, key);
  }

  remove(key: string): Promise<void> {
    return rm(join(this.dir, key), { recursive: true, force: true, maxRetries: 3 });
  }
}
