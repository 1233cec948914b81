import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { EvidenceRequest, Standing } from "../api/wiki.ts";
import type { Project } from "../service/project.ts";

/** Tells whether the files of a project are still what they were when a page cited them. */
export class CitedFiles {
  /** The blob ids of cited versions. Only a purge alters the past, and that starts a new epoch. */
  private readonly blobs = new LRUCache<string, string>({ max: 100_000 });

  async standings(project: Project, files: EvidenceRequest["files"]): Promise<Standing[]> {
    const head = await project.head();
    const [now, oldestSeq] = await Promise.all([project.snapshot(head), project.oldestSeq(head)]);
    const standingOf = async ({ seq, path }: (typeof files)[number]): Promise<Standing> => {
      if (seq < oldestSeq || seq > head.seq) return "lost";
      const key = `${project.id} ${head.epoch} ${seq} ${path}`;
      const cited = this.blobs.get(key) ?? (await (await project.snapshot(head, seq)).file(path))?.oid;
      if (!cited) return "lost";
      this.blobs.set(key, cited);
      const present = await now.file(path);
      if (!present) return "deleted";
      return present.oid === cited ? "current" : "changed";
    };
    return pMap(files, standingOf, { concurrency: 16 });
  }
}
