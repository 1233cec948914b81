import "./history.css";
import { Trash2 } from "lucide-react";
import { Link } from "wouter";
import type { LogPage } from "../../../src/client/browser.ts";
import { useProject } from "../../project-context.tsx";
import { ErrorNote, plural, RelativeTime, ShowMore } from "../../ui/index.ts";
import { changeUrl, fileUrl } from "../../urls.ts";
import { usePages } from "../../use-pages.ts";
import { Waiting } from "../waiting.tsx";
import { RestoreButton } from "./restore-dialog.tsx";

const PAGE = { limit: 20, maxPaths: 50 };

/** The files that were deleted inside a folder and are still gone, the latest first. */
export function DeletedView({ path, seq }: { path: string; seq: number }) {
  const { project } = useProject();
  const { pages, more, error } = usePages<LogPage>(
    ["deleted", path],
    async (before, signal) => {
      let page = await project.deleted({ ...PAGE, path, before });
      while (page.changes.length === 0 && page.next && !signal.aborted)
        page = await project.deleted({ ...PAGE, path, before: page.next });
      return page;
    },
    { seq },
  );
  if (!pages) return <Waiting error={error} />;
  const deletions = pages.flatMap(({ changes }) => changes);
  return (
    <div className="pane-body">
      {deletions.length === 0 && (
        <div className="blank">
          <Trash2 />
          <h2>No deleted files</h2>
        </div>
      )}
      {deletions.map((change) => (
        <Deletion key={change.seq} {...change} />
      ))}
      <ErrorNote error={error} />
      <ShowMore more={more}>Show older</ShowMore>
    </div>
  );
}

function Deletion({ seq, actor, time, paths, files }: LogPage["changes"][number]) {
  const { name } = useProject();
  return (
    <section className="deletion">
      <h2 className="muted small">
        Deleted by {actor.name}, <RelativeTime time={time} />, in{" "}
        <Link href={changeUrl(name, seq)}>change {seq}</Link>
      </h2>
      {paths.map((path) => (
        <div key={path} className="row">
          <Link className="quiet-link truncate grow" href={fileUrl(name, path, { at: seq - 1 })}>
            <bdi>{path}</bdi>
          </Link>
          <RestoreButton variant="ghost" label="Restore" path={path} at={seq - 1} isDeleted />
        </div>
      ))}
      {paths.length < files && <Link href={changeUrl(name, seq)}>See all {plural(files, "file")}</Link>}
    </section>
  );
}
