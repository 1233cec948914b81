import { mkdirSync } from "node:fs";
import { join } from "node:path";
import pMap from "p-map";
import { CairnError, hasCode } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import { sendableFile } from "./files/disk-file.ts";
import { fetchLargeFile } from "./files/fetch-large-file.ts";
import { sendLargeFile } from "./files/send-large-file.ts";
import { LfsLinks, type OfferedLink, type OnProgress, type Progress } from "./http/lfs-links.ts";
import { bytesOf } from "./http/transport.ts";
import type { ProjectClient } from "./project-client.ts";

export type { OnProgress, Progress };

/** Moves one file, calling `moved` with how many of its bytes are done. */
type Move<T> = (
  file: T,
  link: OfferedLink | undefined,
  links: LfsLinks,
  moved: (bytes: number) => void,
) => Promise<void>;

interface Download extends Pointer {
  /** For an error to name. */
  path?: string;
  /** A file on this machine, such as an earlier version. What it has in common with this one is not fetched. */
  similar?: string;
}

const FILES_PER_BATCH = 200;
const TRANSFERS_AT_ONCE = 8;

/** Moves large files between the disk and a project's object store, in streams and through signed links. */
export class LargeFiles {
  constructor(
    private readonly project: ProjectClient,
    private readonly onProgress?: OnProgress,
  ) {}

  /**
   * Sends only what the server lacks: with a `path`, that is what differs from the file there, or from a similar one.
   * The server checks each hash, so a file that changes meanwhile is refused.
   */
  upload(files: (Pointer & { file: string; path?: string })[]): Promise<void> {
    const sendable = files.map((file) => ({ ...sendableFile(file), path: file.path }));
    return this.moveAll("upload", sendable, (file, link, links, onSent) =>
      sendLargeFile({ project: this.project, links, file, onSent }, link),
    );
  }

  /**
   * Leaves each file in `dir`, verified and named by its hash. What an earlier try left there is continued.
   * With `onDamaged`, a damaged file does not stop the others.
   */
  download(pointers: Download[], dir: string, onDamaged?: (pointer: Pointer) => void): Promise<void> {
    if (pointers.length > 0) mkdirSync(dir, { recursive: true });
    const fetchOne: Move<Download> = (pointer, first, links, moved) => {
      const [project, file] = [this.project, join(dir, pointer.oid)];
      return links.use(pointer, first, (link) =>
        fetchLargeFile({ project, pointer, link, file, similar: pointer.similar, moved }),
      );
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
    const moveOne = async (file: T, link: OfferedLink | undefined) => {
      let counted = 0;
      const moved = (bytes: number) => {
        progress.doneBytes += bytes - counted;
        counted = bytes;
        this.onProgress?.({ ...progress });
      };
      await move(file, link, lfs, moved).catch((error) => onError(file, error));
      moved(file.size);
    };
    for (let start = 0; start < distinct.length; start += FILES_PER_BATCH) {
      const batch = distinct.slice(start, start + FILES_PER_BATCH);
      // Fewer files all move at once anyway, and from S3 without the server.
      const links = await lfs.request(batch, { inline: batch.length > TRANSFERS_AT_ONCE });
      await pMap(batch, (file, index) => moveOne(file, links[index]), { concurrency: TRANSFERS_AT_ONCE });
    }
  }
}
