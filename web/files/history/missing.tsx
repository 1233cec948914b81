import { FileQuestion } from "lucide-react";
import { Link } from "wouter";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { RelativeTime } from "../../ui/index.ts";
import { changeUrl, fileUrl } from "../../urls.ts";
import { useFiles } from "../files-context.ts";
import { kindOf } from "../kinds.ts";
import { Waiting } from "../waiting.tsx";
import { RestoreButton } from "./restore-dialog.tsx";

/** A path with nothing at it: who took it away, and how to get it back. */
export function Missing({ path, seq }: { path: string; seq: number }) {
  const { project, name } = useProject();
  const { at, canEdit, urlOf } = useFiles();
  const { data, error } = useProjectQuery(["missing", path, at, seq], async () => {
    const [last] = (await project.log({ path, before: (at ?? seq) + 1, limit: 1, maxPaths: 0 })).changes;
    const moved =
      last &&
      (await project.diff({ to: last.seq, maxBytes: 2000, edits: false })).files.find(
        ({ from }) => from === path,
      );
    return { last, movedTo: moved?.path };
  });
  if (!data) return <Waiting error={error} />;
  const { last, movedTo } = data;
  return (
    <div className="blank">
      <FileQuestion />
      <h2>{last ? (movedTo ? "This was moved" : "This was deleted or moved") : "Nothing is here"}</h2>
      {last ? (
        <>
          <p className="muted">
            By {last.actor.name}, <RelativeTime time={last.time} />, in{" "}
            <Link href={changeUrl(name, last.seq)}>change {last.seq}</Link>.
          </p>
          <div className="row">
            <Link className="button" href={fileUrl(name, path, { at: last.seq - 1 })}>
              Open the last version
            </Link>
            {movedTo ? (
              <Link className="button primary" href={urlOf(movedTo)}>
                Go to its new place
              </Link>
            ) : (
              <RestoreButton variant="primary" label="Restore" path={path} at={last.seq - 1} isDeleted />
            )}
          </div>
        </>
      ) : (
        <p className="muted">No file or folder {at === undefined ? "has" : "had"} this name.</p>
      )}
      {!last && canEdit && kindOf(path) === "markdown" && (
        <Link className="button primary" href={urlOf(path, { view: "edit" })}>
          Write this page
        </Link>
      )}
    </div>
  );
}
