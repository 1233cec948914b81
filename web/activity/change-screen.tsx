import { Link } from "wouter";
import { bodyOf, subjectOf } from "../../src/model/describe.ts";
import { AddLabelButton, LabelBadges } from "../labels/labels.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ErrorNote, Page, plural, RelativeTime } from "../ui/index.ts";
import { fileUrl, proposalUrl } from "../urls.ts";
import { Byline } from "./byline.tsx";
import { ChangeFiles } from "./change-files.tsx";
import { runOf, undoLabel } from "./runs.ts";
import { UndoButton, UndoneBadge, UndoScope } from "./undo-button.tsx";
import type { LoggedChange } from "./use-feed.ts";
import { useIsRunUndone } from "./use-run.ts";

export function ChangeScreen({ seq }: { seq: number }) {
  const { project, name, head } = useProject();
  const { data, error, isLoading, isPaused } = useProjectQuery(
    ["change", seq, head],
    () => project.log({ since: seq - 1, before: seq + 1 }),
    { enabled: seq >= 1 },
  );
  const change = data?.changes[0];
  if (!data && (isLoading || isPaused)) return null;
  if (!change)
    return (
      <Page title={error ? `Change ${seq}` : "There is no such change"}>
        <ErrorNote error={error} />
      </Page>
    );
  const { actor, run, time, files, message, proposal, acceptedBy } = change;
  const title = subjectOf(message);
  const rest = bodyOf(message);
  return (
    <Page
      title={title}
      lead={
        <>
          Change {seq} · {plural(files, "file")} · <RelativeTime time={time} />
          {proposal && (
            <>
              {" "}
              · <Link href={proposalUrl(name, proposal)}>Accepted by {acceptedBy?.name}</Link>
            </>
          )}
        </>
      }
      actions={<LabelBadges seq={seq} />}
    >
      <div className="heading">
        <div className="grow">
          <Byline actor={actor} run={run} />
        </div>
        <Link href={fileUrl(name, "", { at: seq })} className="button">
          Files as they were
        </Link>
        <AddLabelButton seq={seq} />
        <UndoScope>
          <UndoButtons change={change} />
        </UndoScope>
      </div>
      {rest && <p className="change-message">{rest}</p>}
      <ChangeFiles change={change} firstBytes={50_000} />
    </Page>
  );
}

function UndoButtons({ change }: { change: LoggedChange }) {
  const { seq, undoneBy } = change;
  const run = runOf(change);
  const isRunUndone = useIsRunUndone(run, [change]);
  return (
    <>
      {run && !isRunUndone && <UndoButton target={run}>{undoLabel(run.run)}</UndoButton>}
      {undoneBy ? <UndoneBadge by={undoneBy} /> : <UndoButton target={{ seq }}>Undo</UndoButton>}
    </>
  );
}
