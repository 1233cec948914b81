import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Picture } from "../../api/search.ts";
import { Pool } from "../../jobs/pool.ts";
import { CairnError } from "../../model/errors.ts";
import type { ProjectView } from "../../service/read/view.ts";
import { removeFolder } from "../../system/files.ts";
import type { DrawJob } from "./draw.ts";

const MAX_SOURCE_MIB = 256;

/** Draws pictures and pages on request. Its workers are its own, so that nobody waits for a document's OCR. */
export class Pictures {
  private readonly pool: Pool;

  constructor(parseWorkerFile: string) {
    this.pool = new Pool(parseWorkerFile, { size: 2, maxWaiting: 32, seconds: 30, idleMs: 60_000 });
  }

  async of(view: ProjectView, path: string, page = 1): Promise<Picture> {
    const content = await view.content(path);
    if (content.size > MAX_SOURCE_MIB * 2 ** 20) {
      throw new CairnError("invalid", `Only a file of up to ${MAX_SOURCE_MIB} MiB can be shown.`, {
        hint: "Read its text instead.",
      });
    }
    const folder = view.project.cell.scratch.makeFolder("picture");
    try {
      const job: DrawJob = { file: join(folder, "source"), page };
      await writeFile(job.file, await content.open());
      return await this.pool.run("draw", job);
    } finally {
      await removeFolder(folder);
    }
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}
