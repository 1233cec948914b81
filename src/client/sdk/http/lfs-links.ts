import pMap from "p-map";
import type { Link, PartialUpload, PatchBase } from "../../../api/lfs.ts";
import { CairnError } from "../../../model/errors.ts";
import { firstSamples, MIN_SHARED_BYTES } from "../../../model/parts.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { ApiClient } from "../api-client.ts";
import type { Sendable } from "./transport.ts";

export interface Progress {
  action: "upload" | "download";
  doneBytes: number;
  totalBytes: number;
}

export type OnProgress = (progress: Progress) => void;

/** A link, with what the server has already that an upload can build on. */
export type OfferedLink = Link & { base?: PatchBase; partial?: PartialUpload[] };

type Wanted = Pointer & Pick<Sendable, "listChunks"> & { path?: string };

const MAX_RENEWALS = 3;

/** Thrown to give up a move that goes straight to the object store. */
export class TooSlow extends Error {}

/** Signed links that move a project's large files in one direction. */
export class LfsLinks {
  constructor(
    private readonly project: ApiClient & { name: string },
    private readonly operation: Progress["action"],
    private readonly signal?: AbortSignal,
  ) {}

  /** There is no link for an upload that the server holds already. With `isWhole`, none comes with a base. */
  async request(
    files: Wanted[],
    { direct, inline, isWhole }: { direct?: false; inline?: boolean; isWhole?: boolean } = {},
  ): Promise<(OfferedLink | undefined)[]> {
    const { project, operation, signal } = this;
    const describe = async ({ oid, size, path, listChunks }: Wanted) =>
      isWhole || path === undefined || !listChunks || size < MIN_SHARED_BYTES
        ? { oid, size }
        : { oid, size, path, samples: firstSamples(await listChunks(MIN_SHARED_BYTES)) };
    const body = {
      operation,
      direct,
      inline,
      resume: true,
      objects: await pMap(files, describe, { concurrency: 8 }),
    };
    const params = { repository: `${project.name}.git` };
    const { objects } = await project.call("lfsBatch", { params, body, signal });
    return objects.map(({ oid, error, actions, base, partial }) => {
      const link = actions?.[operation];
      if (!error) return link && { ...link, base, partial };
      throw error.code === 404
        ? new CairnError("not-found", `This project holds no large file ${oid}.`, {
            hint: "A pointer works only in the project that it came from.",
          })
        : new CairnError("contract", error.message, { hint: "Run `cairn contract` to see the limits." });
    });
  }

  /**
   * A link may expire while others are being used, and is then renewed. A file that the object store lacks, or gives
   * wrongly, is asked of the server instead, which then knows of the damage and says what it is. A move that
   * throws `TooSlow` goes to the server too.
   */
  async use(
    file: Pointer,
    first: OfferedLink | undefined,
    move: (link: OfferedLink, isDirect: boolean) => Promise<unknown>,
  ): Promise<void> {
    const { connection } = this.project;
    for (let link = first, renewals = 0; link; renewals++) {
      const current = link;
      const objectStore = link.href.startsWith(`${connection.url}/`) ? undefined : new URL(link.href).origin;
      let needsServer = !objectStore;
      try {
        await connection.withRetries(() => move(current, !!objectStore), {
          signal: this.signal,
          objectStore,
        });
        return;
      } catch (error) {
        const isExpired = error instanceof CairnError && error.status === 403;
        if (error instanceof TooSlow) needsServer = true;
        else if (renewals >= MAX_RENEWALS) throw error;
        else if (objectStore && this.isBadInStore(error)) needsServer = true;
        else if (!isExpired) throw error;
      }
      [link] = await this.request([file], { direct: needsServer ? false : undefined, isWhole: true });
    }
  }

  private isBadInStore(error: unknown): boolean {
    if (!(error instanceof CairnError)) return false;
    const isLost = this.operation === "download" && (error.status === 404 || error.code === "damaged");
    // S3 answers 400 once the keys that signed a link have expired, and the server then reads its keys again.
    return isLost || error.status === 400;
  }
}
