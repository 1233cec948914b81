import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { GrepRequest } from "../api/search.ts";
import type { Project } from "../service/project.ts";
import { searchableText } from "./contents.ts";
import { lineAround, TIMEOUT_SECONDS } from "./grep.ts";
import { ripgrep } from "./ripgrep.ts";
import { checkedGrep } from "./search-index.ts";
import type { GrepResult } from "./types.ts";

/** Searches texts that came with the request. A client has no ripgrep, and its patterns must mean the same. */
export async function grepDrafts(
  project: Project,
  { drafts = [], ...asked }: GrepRequest,
): Promise<GrepResult> {
  const query = checkedGrep(asked);
  const cwd = project.cell.scratch.makeFolder("drafts");
  try {
    const paths = new Map(drafts.map(({ path }, index) => [String(index), path]));
    for (const [index, { base64 }] of drafts.entries())
      await writeFile(join(cwd, String(index)), await searchableText(Buffer.from(base64, "base64")));
    const where = { cwd, names: [...paths.keys()], signal: AbortSignal.timeout(TIMEOUT_SECONDS * 1000) };
    const hits = await ripgrep({ ...query, limit: query.limit + 1 }, where);
    const matches = hits.slice(0, query.limit).map((hit) => ({
      path: paths.get(hit.name) as string,
      line: hit.line,
      text: lineAround(join(cwd, hit.name), hit),
    }));
    return { matches, truncated: hits.length > query.limit };
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
