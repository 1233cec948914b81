import "./history.css";
import { useState } from "react";
import { Link } from "wouter";
import type { LogPage } from "../../../src/client/browser.ts";
import { subjectOf } from "../../../src/model/describe.ts";
import { ChangeDiffs } from "../../diff/change-diffs.tsx";
import { LabelBadges } from "../../labels/labels.tsx";
import { useProject } from "../../project-context.tsx";
import { Avatar, Disclosure, ErrorNote, RelativeTime, ShowMore } from "../../ui/index.ts";
import { fileUrl } from "../../urls.ts";
import { usePages } from "../../use-pages.ts";
import { useFiles } from "../files-context.ts";
import { Waiting } from "../waiting.tsx";
import { RestoreButton } from "./restore-dialog.tsx";

type Version = LogPage["changes"][number];

/** Every change to a file or inside a folder, newest first. */
export function HistoryView({ path, seq }: { path: string; seq: number }) {
  const { project } = useProject();
  const { at } = useFiles();
  const { pages, more, error } = usePages<LogPage>(
    ["history", path, at],
    (before = seq + 1) => project.log({ path: path || undefined, before, maxPaths: 0 }),
    { seq },
  );
  if (!pages) return <Waiting error={error} />;
  const versions = pages.flatMap(({ changes }) => changes);
  return (
    <div className="pane-body">
      <ol className="versions">
        {versions.map((change, index) => (
          <Row key={change.seq} change={change} isCurrent={index === 0 && at === undefined} />
        ))}
      </ol>
      <ErrorNote error={error} />
      <ShowMore more={more}>Show older</ShowMore>
    </div>
  );
}

function Row({ change, isCurrent }: { change: Version; isCurrent: boolean }) {
  const { name } = useProject();
  const { seq, actor, time, message, path = "", acceptedBy } = change;
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <div className="version">
        <Disclosure className="grow" isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
          <Avatar actor={actor} size={28} />
          <span className="grow">
            <strong className="truncate">{subjectOf(message)}</strong>
            <span className="muted small truncate">
              {actor.name}
              {actor.for && ` for ${actor.for}`}
              {acceptedBy && `, accepted by ${acceptedBy.name}`} · <RelativeTime time={time} /> · change {seq}
            </span>
          </span>
        </Disclosure>
        <LabelBadges seq={seq} />
        {isCurrent ? (
          <span className="badge good">Current</span>
        ) : (
          <span className="row">
            <Link className="button ghost" href={fileUrl(name, path, { at: seq })}>
              Open
            </Link>
            <RestoreButton variant="ghost" label="Restore" path={path} at={seq} />
          </span>
        )}
      </div>
      {isOpen && <ChangeDiffs seq={seq} path={path || undefined} firstBytes={50_000} />}
    </li>
  );
}
