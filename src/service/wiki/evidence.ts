import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { EvidenceRequest, Standing } from "../../api/wiki.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";

/** The blobs that were cited. Only a purge alters the past, and that starts a new epoch. */
const citedBlobs = new LRUCache<string, string>({ max: 100_000 });

/** How files of this project stand now, against what they were at some seq. */
export async function standingsIn(project: Project, files: EvidenceRequest["files"]): Promise<Standing[]> {
  const now = await openView({ project });
  const { head } = now;
  const oldestSeq = await now.oldestSeq();
  const standingOf = async ({ seq, path }: (typeof files)[number]): Promise<Standing> => {
    if (seq < oldestSeq || seq > head.seq) return "lost";
    const key = `${project.id} ${head.epoch} ${seq} ${path}`;
    const cited = citedBlobs.get(key) ?? (await now.at(seq).file(path))?.oid;
    if (!cited) return "lost";
    citedBlobs.set(key, cited);
    const present = await now.file(path);
    if (!present) return "deleted";
    return present.oid === cited ? "current" : "changed";
  };
  return pMap(files, standingOf, { concurrency: 16 });
}
