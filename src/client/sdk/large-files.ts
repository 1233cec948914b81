import { createHash, type Hash } from "node:crypto";
import { createReadStream, createWriteStream, mkdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import pMap from "p-map";
import type { Link } from "../../api/lfs.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import { LfsLinks, type OnProgress, type Progress } from "./http/lfs-links.ts";
import { bytesOf } from "./http/transport.ts";
import type { ProjectClient } from "./project-client.ts";

export type { OnProgress, Progress };

/** Moves one file, calling `moved` with how many of its bytes are done. */
type Move<T> = (file: T, link: Link, moved: (bytes: number) => void) => Promise<void>;

const FILES_PER_BATCH = 200;
const TRANSFERS_AT_ONCE = 8;
const CHUNK_BYTES = 1024 ** 2;

export function readChunks(file: string, size = Number.POSITIVE_INFINITY): AsyncIterable<Buffer> {
  return createReadStream(file, { end: size - 1, highWaterMark: CHUNK_BYTES });
}

/** Moves large files between the disk and a project's object store, in streams and through signed links. */
export class LargeFiles {
  constructor(
    private readonly project: ProjectClient,
    private readonly onProgress?: OnProgress,
  ) {}

  /** Skips what the server holds. The server checks each hash, so a file that changes meanwhile is refused. */
  upload(files: (Pointer & { file: string })[]): Promise<void> {
    return this.moveAll("upload", files, async ({ file, size }, { href, header }, moved) => {
      async function* body() {
        let sent = 0;
        for await (const chunk of readChunks(file, size)) {
          yield chunk;
          sent += chunk.length;
          moved(sent);
        }
        if (sent < size)
          throw new CairnError("invalid", `${file} shrank while it was uploaded.`, { hint: "Submit again." });
      }
      const headers = { ...header, "content-length": String(size) };
      await bytesOf(await this.project.connection.send({ method: "PUT", url: href, headers, body: body() }));
    });
  }

  /**
   * Leaves each file in `dir`, verified and named by its hash. What an earlier try left there is continued.
   * With `onDamaged`, a damaged file does not stop the others.
   */
  download(
    pointers: (Pointer & { path?: string })[],
    dir: string,
    onDamaged?: (pointer: Pointer) => void,
  ): Promise<void> {
    if (pointers.length > 0) mkdirSync(dir, { recursive: true });
    const fetchOne: Move<Pointer> = async (pointer, link, moved) => {
      const file = join(dir, pointer.oid);
      // A partial file from an earlier try may be damaged, so a wrong hash is retried once from the start.
      for (let tries = 0; tries < 2; tries++) {
        if ((await this.fetchRest(file, pointer, link, moved)).digest("hex") === pointer.oid) return;
        rmSync(file);
      }
      throw new CairnError("damaged", `The download of the large file ${pointer.oid} has the wrong hash.`, {
        hint: "Give a sound copy to `cairn mend FILE`, and have the operator run `cairn verify`.",
      });
    };
    return this.moveAll("download", pointers, fetchOne, (pointer, error) => {
      if (!hasCode(error, "damaged")) throw error;
      if (onDamaged) return onDamaged(pointer);
      const { message, hint } = error as CairnError;
      // The server knows a link's file only by its hash.
      const named = (byHash: string) => (pointer.path === undefined ? byHash : JSON.stringify(pointer.path));
      throw new CairnError("damaged", message.replace(`the large file ${pointer.oid}`, named), { hint });
    });
  }

  /** The first bytes of a file. */
  async start(pointer: Pointer, length: number): Promise<Buffer> {
    const lfs = new LfsLinks(this.project, "download");
    let start = Buffer.alloc(0);
    await lfs.use(pointer, (await lfs.request([pointer]))[0], async ({ href, header }) => {
      const headers = { ...header, range: `bytes=0-${length - 1}` };
      start = Buffer.from(
        await bytesOf(await this.project.connection.send({ method: "GET", url: href, headers })),
      );
    });
    return start;
  }

  private async fetchRest(
    file: string,
    { size }: Pointer,
    { href, header }: Link,
    moved: (bytes: number) => void,
  ): Promise<Hash> {
    const hash = createHash("sha256");
    let held = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (held > 0) for await (const chunk of readChunks(file)) hash.update(chunk);
    if (held >= size) return hash;
    const headers = held > 0 ? { ...header, range: `bytes=${held}-` } : { ...header };
    const { body } = await this.project.connection.send({ method: "GET", url: href, headers });
    async function* counted() {
      for await (const chunk of body) {
        hash.update(chunk);
        held += chunk.length;
        moved(held);
        yield chunk;
      }
    }
    await pipeline(counted(), createWriteStream(file, { flags: "a", highWaterMark: 4 * CHUNK_BYTES }));
    return hash;
  }

  private async moveAll<T extends Pointer>(
    action: Progress["action"],
    files: T[],
    move: Move<T>,
    onError = (_file: T, error: unknown): void => {
      throw error;
    },
  ): Promise<void> {
    const distinct = [...new Map(files.map((file) => [file.oid, file])).values()];
    const progress = {
      action,
      doneBytes: 0,
      totalBytes: distinct.reduce((total, { size }) => total + size, 0),
    };
    const lfs = new LfsLinks(this.project, action);
    const moveOne = async (file: T, link: Link | undefined) => {
      let counted = 0;
      const moved = (bytes: number) => {
        progress.doneBytes += bytes - counted;
        counted = bytes;
        this.onProgress?.({ ...progress });
      };
      await lfs.use(file, link, (live) => move(file, live, moved)).catch((error) => onError(file, error));
      moved(file.size);
    };
    for (let start = 0; start < distinct.length; start += FILES_PER_BATCH) {
      const batch = distinct.slice(start, start + FILES_PER_BATCH);
      const links = await lfs.request(batch);
      await pMap(batch, (file, index) => moveOne(file, links[index]), { concurrency: TRANSFERS_AT_ONCE });
    }
  }
}
