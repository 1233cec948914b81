import { type ComponentProps, useState } from "react";
import type { Diff } from "../../src/client/browser.ts";
import { useProjectQuery } from "../project-context.tsx";
import { pollWhile } from "../queries.ts";
import { Button, ErrorNote, plural, ShowMore } from "../ui/index.ts";
import { usePages } from "../use-pages.ts";
import { DiffView } from "./diff-view.tsx";

const PAGE = { limit: 25, maxBytes: 100_000 };
const WHOLE_FILE_BYTES = 2_000_000;

/** Where the pages of a diff come from. `key` is as for `useProjectQuery`. */
export interface DiffSource<Page extends Diff = Diff> {
  key: unknown[];
  load(query: { path?: string; after?: string; limit?: number; maxBytes: number }): Promise<Page>;
}

/** A diff of any number of files. `more` is the button for the next page, if there is one. */
export function useDiffPages<Page extends Diff>({ key, load }: DiffSource<Page>, enabled = true) {
  const {
    pages = [],
    more,
    ...rest
  } = usePages<Page>(key, (after) => load({ ...PAGE, after }), {
    enabled,
    ...pollWhile<{ pages: Page[] }>(({ pages }) =>
      pages.some(({ files }) => files.some((file) => file.pending)),
    ),
  });
  const files = pages.flatMap((page) => page.files);
  const unseen = (pages[0]?.total ?? 0) - files.length;
  const button = <ShowMore more={more}>Show more ({plural(unseen, "other file")})</ShowMore>;
  return { pages, files, more: button, ...rest };
}

/** A file of such a diff, with a way to the rest of it if its page had no room. */
export function PagedFile({
  source,
  file,
  ...rest
}: ComponentProps<typeof DiffView> & { source: DiffSource }) {
  // The head moves on, which is no reason to fetch the same earlier version again.
  const [from] = useState(rest.from);
  const [wantsAll, setWantsAll] = useState(false);
  const { data, error } = useProjectQuery(
    [...source.key, file.path, rest.from],
    () => source.load({ path: file.path, maxBytes: WHOLE_FILE_BYTES }),
    { enabled: wantsAll, gcTime: 0 },
  );
  return (
    <>
      <DiffView {...rest} from={from} file={data?.files.find(({ path }) => path === file.path) ?? file} />
      <ErrorNote error={error} />
      {!wantsAll && Boolean(file.truncated || file.moreEdits) && (
        <Button onClick={() => setWantsAll(true)}>Show more of this file</Button>
      )}
    </>
  );
}
