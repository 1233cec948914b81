import { Link } from "wouter";
import type { Conflict } from "../../src/client/browser.ts";
import { clipped } from "../../src/model/describe.ts";
import { useProject } from "../project-context.tsx";
import { plural } from "../ui/index.ts";
import { changeUrl, fileUrl } from "../urls.ts";

export const SHOWN = 5;
const MAX_TEXT_LENGTH = 200;

/** The later work that stands in the way of an undo. */
export function Obstacles({ conflicts }: { conflicts: Conflict[] }) {
  return (
    <>
      <p className="notice" role="alert">
        <strong>This cannot be undone without losing later work.</strong> Nothing was changed. Undo the later
        change first, or open the file and put it right by hand.
      </p>
      {conflicts.slice(0, SHOWN).map((conflict) => (
        <Obstacle key={conflict.path} {...conflict} />
      ))}
      <Rest count={conflicts.length} noun="more file" />
    </>
  );
}

function Obstacle({ path, reason, clashes = [], blockedBy = [] }: Conflict) {
  const { name } = useProject();
  return (
    <div className="card rows">
      <div>
        <div className="grow obstacle">
          <div className="truncate">
            <Link href={fileUrl(name, path)} className="quiet-link">
              <strong>{path}</strong>
            </Link>
          </div>
          <p className="muted small">{reason}</p>
          {clashes.slice(0, SHOWN).map(({ where, theirs, mine }) => (
            <p key={`${where} ${mine}`} className="small">
              <strong>{where}</strong> is now <Words text={theirs} />, and the undo would make it{" "}
              <Words text={mine} />
            </p>
          ))}
          <Rest count={clashes.length} noun="more place" />
        </div>
      </div>
      {blockedBy.slice(0, SHOWN).map(({ seq, actor, message }) => (
        <div key={seq}>
          <span className="truncate grow">
            Changed later by <strong>{actor}</strong>: {message}
          </span>
          <Link href={changeUrl(name, seq)} className="button">
            See change {seq}
          </Link>
        </div>
      ))}
      <Rest count={blockedBy.length} noun="more change" />
    </div>
  );
}

export function Words({ text }: { text: string | null }) {
  return text ? <q>{clipped(text.trim(), MAX_TEXT_LENGTH)}</q> : "nothing";
}

export function Rest({ count, noun }: { count: number; noun: string }) {
  return count > SHOWN && <p className="muted">And {plural(count - SHOWN, noun)}.</p>;
}
