import type { StaleCitation, Standing } from "../api/wiki.ts";
import type { PageFacts } from "./graph.ts";
import { type Cited, isStale } from "./pages/marks.ts";

/** Says what became of each cited file, as far as one caller may know. */
export type LookUpCitations = (cited: Cited[]) => Promise<Standing[]>;

export async function staleCitations(pages: PageFacts[], lookUp: LookUpCitations): Promise<StaleCitation[]> {
  const standings = (await lookUp(pages.flatMap(({ citations }) => citations))).values();
  return pages.flatMap(({ path: page, citations }) =>
    citations.flatMap((cited) => {
      const { value: standing = "unknown" } = standings.next();
      return isStale({ standing }) ? { page, ...cited, standing } : [];
    }),
  );
}
