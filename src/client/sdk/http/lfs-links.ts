import type { Link } from "../../../api/lfs.ts";
import { CairnError } from "../../../model/errors.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { ApiClient } from "../api-client.ts";

export interface Progress {
  action: "upload" | "download";
  doneBytes: number;
  totalBytes: number;
}

export type OnProgress = (progress: Progress) => void;

const MAX_RENEWALS = 3;

/** Signed links that move a project's large files in one direction. */
export class LfsLinks {
  constructor(
    private readonly project: ApiClient & { name: string },
    private readonly operation: Progress["action"],
    private readonly signal?: AbortSignal,
  ) {}

  /** There is no link for an upload that the server holds already. */
  async request(files: Pointer[], direct?: false): Promise<(Link | undefined)[]> {
    const { project, operation, signal } = this;
    const body = { operation, direct, objects: files.map(({ oid, size }) => ({ oid, size })) };
    const params = { repository: `${project.name}.git` };
    const { objects } = await project.call("lfsBatch", { params, body, signal });
    return objects.map(({ oid, error, actions }) => {
      if (!error) return actions?.[operation];
      throw error.code === 404
        ? new CairnError("not-found", `This project holds no large file ${oid}.`, {
            hint: "A pointer works only in the project that it came from.",
          })
        : new CairnError("contract", error.message, { hint: "Run `cairn contract` to see the limits." });
    });
  }

  /**
   * A link may expire while others are being used, and is then renewed. A file that the object store lacks, or gives
   * wrongly, is asked of the server instead, which then knows of the damage and says what it is.
   */
  async use(file: Pointer, first: Link | undefined, move: (link: Link) => Promise<unknown>): Promise<void> {
    const { connection } = this.project;
    for (let link = first, renewals = 0; link; renewals++) {
      const current = link;
      const objectStore = link.href.startsWith(`${connection.url}/`) ? undefined : new URL(link.href).origin;
      let isBadInStore = false;
      try {
        await connection.withRetries(() => move(current), { signal: this.signal, objectStore });
        return;
      } catch (error) {
        if (!(error instanceof CairnError) || renewals === MAX_RENEWALS) throw error;
        const isLost = this.operation === "download" && (error.status === 404 || error.code === "damaged");
        // S3 answers 400 once the keys that signed a link have expired, and the server then reads its keys again.
        isBadInStore = objectStore !== undefined && (isLost || error.status === 400);
        if (error.status !== 403 && !isBadInStore) throw error;
      }
      [link] = await this.request([file], isBadInStore ? false : undefined);
    }
  }
}
