import { Link } from "wouter";
import type { Conflict } from "../../src/client/browser.ts";
import { subjectOf } from "../../src/model/history/words.ts";
import { useProject } from "../project-context.tsx";
import { plural, useLoad } from "../ui/index.ts";
import { changeUrl, fileUrl } from "../urls.ts";
import type { UndoTarget } from "./runs.ts";

const EXPLAINED_FILES = 5;
const LATER_CHANGES = 3;

/** The later work that stands in the way of an undo. */
export function Obstacles({ target, conflicts }: { target: UndoTarget; conflicts: Conflict[] }) {
  return (
    <>
      <p className="notice" role="alert">
        <strong>This cannot be undone without losing later work.</strong> Nothing was changed. Undo the later
        change first, or open the file and put it right by hand.
      </p>
      {conflicts.slice(0, EXPLAINED_FILES).map((conflict) => (
        <Obstacle key={conflict.path} target={target} {...conflict} />
      ))}
      {conflicts.length > EXPLAINED_FILES && (
        <p className="muted">And {plural(conflicts.length - EXPLAINED_FILES, "more file")}.</p>
      )}
    </>
  );
}

function Obstacle({ target, path, reason }: Conflict & { target: UndoTarget }) {
  const { project, name } = useProject();
  const { data: later } = useLoad(async () => {
    const { changes } = await project.log({ path, since: target.seq, maxPaths: 0 });
    const start = target.run ? changes.findLastIndex(({ run }) => run === target.run) : -1;
    return changes.slice(0, start < 0 ? undefined : start).filter(({ run }) => run !== target.run);
  }, [project, path, target]);
  return (
    <div className="card rows">
      <div>
        <div className="grow">
          <div className="truncate">
            <Link href={fileUrl(name, path)} className="quiet-link">
              <strong>{path}</strong>
            </Link>
          </div>
          <p className="muted small">{reason}</p>
        </div>
      </div>
      {later?.slice(0, LATER_CHANGES).map(({ seq, actor, message }) => (
        <div key={seq}>
          <span className="truncate grow">
            Changed later by <strong>{actor.name}</strong>: {subjectOf(message)}
          </span>
          <Link href={changeUrl(name, seq)} className="button">
            See change {seq}
          </Link>
        </div>
      ))}
    </div>
  );
}
