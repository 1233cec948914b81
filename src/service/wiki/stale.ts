import type { StaleCitation, Standing } from "../../api/wiki.ts";
import { type Cited, isStale } from "../../model/wiki/marks.ts";
import type { PageFacts } from "./graph.ts";

/** The evidence as one reader may see it. */
export type Judge = (cited: Cited[]) => Promise<Standing[]>;

export async function staleCitations(pages: PageFacts[], judge: Judge): Promise<StaleCitation[]> {
  const standings = (await judge(pages.flatMap(({ citations }) => citations))).values();
  return pages.flatMap(({ path: page, citations }) =>
    citations.flatMap((cited) => {
      const { value: standing = "unknown" } = standings.next();
      return isStale({ standing }) ? { page, ...cited, standing } : [];
    }),
  );
}
