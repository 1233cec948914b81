import "./history.css";
import { useState } from "react";
import { Link } from "wouter";
import type { LogPage } from "../../../src/client/browser.ts";
import { subjectOf } from "../../../src/model/describe.ts";
import { ChangeDiffs } from "../../diff/change-diffs.tsx";
import { LabelBadges } from "../../labels/labels.tsx";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { Avatar, Disclosure, RelativeTime } from "../../ui/index.ts";
import { fileUrl } from "../../urls.ts";
import { useFiles } from "../files-context.ts";
import { Waiting } from "../waiting.tsx";
import { More } from "./more.tsx";
import { RestoreButton } from "./restore-dialog.tsx";

type Version = LogPage["changes"][number];

/** Every change to a file or inside a folder, newest first. */
export function HistoryView({ path, seq }: { path: string; seq: number }) {
  return (
    <div className="pane-body">
      <Versions path={path} before={seq + 1} isNewest />
    </div>
  );
}

function Versions({ path, before, isNewest = false }: { path: string; before: number; isNewest?: boolean }) {
  const { project } = useProject();
  const { at } = useFiles();
  const { data, error } = useProjectQuery(["history", path, before], () =>
    project.log({ path: path || undefined, before, maxPaths: 0 }),
  );
  if (!data) return <Waiting error={error} />;
  return (
    <>
      <ol className="versions">
        {data.changes.map((change, index) => (
          <Row key={change.seq} change={change} isCurrent={isNewest && index === 0 && at === undefined} />
        ))}
      </ol>
      {data.next !== undefined && (
        <More label="Show older">
          <Versions path={path} before={data.next} />
        </More>
      )}
    </>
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
