import { Link } from "wouter";
import type { Diff } from "../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { pollWhile } from "../queries.ts";
import { ErrorNote, plural, ShowMore, useLimit } from "../ui/index.ts";
import { changeUrl } from "../urls.ts";
import { DiffView, hasPlaces } from "./diff-view.tsx";

const MAX_FILES = 20;
const MAX_BYTES = 2_000_000;

interface Props {
  seq: number;
  /** The earlier side, if it is not the change before. */
  from?: number;
  path?: string;
  /** The files in question, if `path` is not the only one. */
  paths?: string[];
  /** How much text to show before being asked for more. */
  firstBytes: number;
}

/** What one change did at or inside `path`. */
export function ChangeDiffs({ seq, from: since, path, paths = [path ?? ""], firstBytes }: Props) {
  const edits = paths.some(hasPlaces);
  const { project, name } = useProject();
  const { limit: maxBytes, more } = useLimit(firstBytes, { factor: 10, most: MAX_BYTES });
  const loaded = useProjectQuery(
    ["diff", since, seq, path, maxBytes],
    () => project.diff({ from: since, to: seq, path, maxBytes, limit: MAX_FILES, edits }),
    pollWhile<Diff>(({ files }) => files.some(({ compared }) => compared === "pending")),
  );
  const { files = [], total = 0, from, to } = loaded.data ?? {};
  const unseen = total - files.length;
  const canGrow =
    more !== undefined &&
    ((unseen > 0 && files.length < MAX_FILES) || files.some((file) => file.truncated || file.moreEdits));
  return (
    <div className="change-diffs">
      <ErrorNote error={loaded.error} />
      {files.map((file) => (
        <DiffView key={file.path} file={file} from={from} to={to} />
      ))}
      <ShowMore more={canGrow && more}>
        Show more{unseen > 0 && ` (${plural(unseen, "other file")})`}
      </ShowMore>
      {!canGrow && unseen > 0 && <Link href={changeUrl(name, seq)}>See all {plural(total, "file")}</Link>}
    </div>
  );
}
