import { LRUCache } from "lru-cache";
import pMap from "p-map";
import type { EvidenceRequest, PageCitation, StaleCitation, Standing } from "../api/wiki.ts";
import { openView, type Reading } from "../service/read/view.ts";
import type { PageFacts } from "./graph.ts";
import { type Cited, isStale } from "./pages/marks.ts";

export type Finding = Pick<PageCitation, "standing" | "renamedTo">;

/** Says what became of each cited file, as far as one caller may know. */
export type LookUpCitations = (cited: Cited[]) => Promise<Finding[]>;

export async function staleCitations(pages: PageFacts[], lookUp: LookUpCitations): Promise<StaleCitation[]> {
  const findings = (await lookUp(pages.flatMap(({ citations }) => citations))).values();
  return pages.flatMap(({ path: page, citations }) =>
    citations.flatMap((cited) => {
      const { standing = "unknown" } = findings.next().value ?? {};
      return isStale({ standing }) ? { page, ...cited, standing } : [];
    }),
  );
}

/** Tells whether the files of a project are still what they were when a page cited them. */
export class CitedFiles {
  /** The blob ids of cited versions. Only a purge alters the past, and that starts a new epoch. */
  private readonly blobs = new LRUCache<string, string>({ max: 100_000 });

  async standings(reading: Reading, files: EvidenceRequest["files"]): Promise<Standing[]> {
    const view = await openView(reading);
    const oldestSeq = await view.oldestSeq();
    const archive = oldestSeq > 1 ? await view.project.archive() : [];
    const labelled = new Set(archive.flatMap(({ seq, isLabelled }) => (isLabelled ? seq : [])));
    const standingOf = async ({ seq, path }: (typeof files)[number]): Promise<Standing> => {
      if (seq > view.seq || (seq < oldestSeq && !labelled.has(seq))) return "lost";
      const key = `${view.project.id} ${view.head.epoch} ${seq} ${path}`;
      const cited = this.blobs.get(key) ?? (await view.at(seq).file(path))?.oid;
      if (!cited) return "lost";
      this.blobs.set(key, cited);
      const present = await view.file(path);
      if (!present) return "deleted";
      return present.oid === cited ? "current" : "changed";
    };
    return pMap(files, standingOf, { concurrency: 16 });
  }
}
