import "./history.css";
import { Trash2 } from "lucide-react";
import { Link } from "wouter";
import type { LogPage } from "../../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { plural, RelativeTime } from "../../ui/index.ts";
import { changeUrl, fileUrl } from "../../urls.ts";
import { Waiting } from "../waiting.tsx";
import { More } from "./more.tsx";
import { RestoreButton } from "./restore-dialog.tsx";

const PAGE = { limit: 20, maxPaths: 50 };

/** The files that were deleted inside a folder and are still gone, the latest first. */
export function DeletedView({ path, seq }: { path: string; seq: number }) {
  return (
    <div className="pane-body">
      <Deletions path={path} seq={seq} />
    </div>
  );
}

function Deletions({ path, seq, before }: { path: string; seq: number; before?: number }) {
  const { project } = useProject();
  const { data, error } = useProjectQuery(["deleted", path, seq, before], async (signal) => {
    let page = await project.deleted({ ...PAGE, path, before });
    while (page.changes.length === 0 && page.next && !signal.aborted)
      page = await project.deleted({ ...PAGE, path, before: page.next });
    return page;
  });
  if (!data) return <Waiting error={error} />;
  if (data.changes.length === 0)
    return (
      <div className="blank">
        <Trash2 />
        <h2>{before ? "No more deleted files" : "No deleted files"}</h2>
      </div>
    );
  return (
    <>
      {data.changes.map((change) => (
        <Deletion key={change.seq} {...change} />
      ))}
      {data.next !== undefined && (
        <More label="Show older">
          <Deletions path={path} seq={seq} before={data.next} />
        </More>
      )}
    </>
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
