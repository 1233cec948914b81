import { Link } from "wouter";
import { subjectOf } from "../../src/model/describe.ts";
import { LabelBadges } from "../labels/labels.tsx";
import { useProject } from "../project-context.tsx";
import { useKeptState } from "../shell/going-back.ts";
import { Button, Disclosure, plural, RelativeTime } from "../ui/index.ts";
import { changeUrl, projectUrl, withQuery } from "../urls.ts";
import { Byline } from "./byline.tsx";
import { ChangeFiles } from "./change-files.tsx";
import { dayOf, type Group } from "./grouping.ts";
import { runOf, undoLabel } from "./runs.ts";
import { UndoButton, UndoneBadge } from "./undo-button.tsx";
import type { LoggedChange } from "./use-feed.ts";
import { useIsRunUndone } from "./use-run.ts";

const SHOWN_AT_FIRST = 4;

interface Props {
  group: Group<LoggedChange>;
  /** The seqs of the changes whose diff is open. */
  opened: number[];
  onToggle(seq: number): void;
}

export function GroupCard({ group: { key, actor, run, changes }, opened, onToggle }: Props) {
  const { name } = useProject();
  const [showsAll, setShowsAll] = useKeptState(`all of ${key} ${dayOf(changes[0]?.time ?? "")}`, () => false);
  const shown = changes.filter(
    ({ seq }, index) => showsAll || index < SHOWN_AT_FIRST || opened.includes(seq),
  );
  const target = runOf({ actor, run });
  const isUndone = useIsRunUndone(target, changes);
  return (
    <article className="card activity-group">
      <header className="row">
        <h3 className="grow">
          <Byline actor={actor} run={run} />
        </h3>
        {target && changes.length > 1 && (
          <Link className="button ghost" href={withQuery(projectUrl(name, "/run"), { ...target })}>
            See as one
          </Link>
        )}
        {isUndone && <UndoneBadge />}
        {target && !isUndone && (
          <UndoButton variant="ghost" target={target}>
            {undoLabel(target.run)}
          </UndoButton>
        )}
      </header>
      {shown.map((change) => (
        <Row
          key={change.seq}
          change={change}
          isOpen={opened.includes(change.seq)}
          isRunUndone={isUndone}
          onToggle={onToggle}
        />
      ))}
      {shown.length < changes.length && (
        <Button variant="ghost" onClick={() => setShowsAll(true)}>
          Show {changes.length - shown.length} more
        </Button>
      )}
    </article>
  );
}

interface RowProps extends Pick<Props, "onToggle"> {
  change: LoggedChange;
  isOpen: boolean;
  isRunUndone: boolean;
}

function Row({ change, isOpen, isRunUndone, onToggle }: RowProps) {
  const { name } = useProject();
  const { seq, message, paths, files, time, undoneBy, acceptedBy } = change;
  const touched = files === 1 ? paths[0] : plural(files, "file");
  return (
    <div className="change">
      <div className="row">
        <Disclosure className="grow" isOpen={isOpen} onToggle={() => onToggle(seq)}>
          <span className="truncate">{subjectOf(message)}</span>
          <span className="muted small truncate touched">
            {subjectOf(message).endsWith(` ${touched}`) ? "" : touched}
          </span>
        </Disclosure>
        {acceptedBy && <span className="badge good">Accepted by {acceptedBy.name}</span>}
        <LabelBadges seq={seq} />
        <Link href={changeUrl(name, seq)} className="quiet-link when">
          <RelativeTime time={time} />
        </Link>
        {undoneBy && !isRunUndone && <UndoneBadge by={undoneBy} />}
        {!undoneBy && <UndoButton variant="ghost" aria-label={`Undo change ${seq}`} target={{ seq }} />}
      </div>
      {isOpen && <ChangeFiles change={change} />}
    </div>
  );
}
