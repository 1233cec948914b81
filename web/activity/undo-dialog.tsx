import { useState } from "react";
import { Link } from "wouter";
import { CairnError, type Diff } from "../../src/client/browser.ts";
import { describeRunId } from "../../src/model/describe.ts";
import { DiffView, hasPlaces } from "../diff/diff-view.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ConfirmFooter, Dialog, ErrorNote, plural, RelativeTime, toast, useAction } from "../ui/index.ts";
import { changeUrl } from "../urls.ts";
import { isNamed, isReadable, type Run, type UndoTarget, undoLabel } from "./runs.ts";
import { Obstacles } from "./undo-obstacles.tsx";
import { changesLeft, loadRun } from "./use-run.ts";

/** Shows what an undo would do, and does it only when told to. */
export function UndoDialog({ target, onClose }: { target: UndoTarget; onClose(): void }) {
  const { project, name, reload } = useProject();
  const preview = useProjectQuery(["undo", target], () => project.undo({ ...target, dryRun: true }), {
    gcTime: 0,
    refetchOnReconnect: false,
  });
  const [hasGrown, setGrown] = useState(false);
  const undo = useAction(async () => {
    // A run may still be writing, and what it has added since was not in the preview.
    const added =
      target.run && (await project.log({ ...target, since: preview.data?.seq, limit: 1, maxPaths: 0 }));
    if (added && added.changes.length > 0) {
      setGrown(true);
      return preview.refetch();
    }
    const { seq, paths } = await project.undo(target);
    void reload("feed");
    toast(
      paths.length > 0 ? (
        <>
          Undone. <Link href={changeUrl(name, seq)}>See the change</Link>
        </>
      ) : (
        "It was undone already."
      ),
    );
    onClose();
  });
  const error = undo.error ?? preview.error;
  const conflicts = error instanceof CairnError ? error.conflicts : undefined;
  const diff = conflicts ? undefined : preview.data?.diff;
  const footer = (
    <ConfirmFooter
      onCancel={onClose}
      disabled={!diff?.total || preview.isFetching || undo.busy}
      onClick={undo.run}
    >
      {target.run ? undoLabel(target.run) : "Undo change"}
    </ConfirmFooter>
  );
  return (
    <Dialog wide title={titleOf(target)} onClose={onClose} footer={footer}>
      {preview.isFetching && <p className="muted">Working out what would change…</p>}
      {hasGrown && (
        <p className="notice" role="alert">
          The run has made more changes. Check the preview again.
        </p>
      )}
      {conflicts ? <Obstacles conflicts={conflicts} /> : <ErrorNote error={error} />}
      {diff && <Preview diff={diff} target={target} />}
    </Dialog>
  );
}

function titleOf({ run, seq }: UndoTarget): string {
  if (run === undefined) return `Undo change ${seq}?`;
  if (isReadable(run)) return `Undo ${describeRunId(run)}?`;
  return isNamed(run) ? "Undo this run?" : "Undo all that this agent did with its token?";
}

/** A run may reach further back than the part of it that was on screen. */
function RunExtent({ run, at }: { run: Run; at: number }) {
  const { project } = useProject();
  const { data } = useProjectQuery(["run", run, at], () => loadRun(project, run, at));
  const left = changesLeft(data?.changes ?? []);
  const first = left.at(-1);
  if (!data || !first) return null;
  return (
    <>
      It takes back {data.next && "more than "}
      <strong>{plural(left.length, "change")}</strong>, starting {data.next && "over "}
      <RelativeTime time={first.time} />.{" "}
    </>
  );
}

function Preview({ diff: { total, files, from }, target }: { diff: Diff; target: UndoTarget }) {
  const { seq } = target;
  // A document keeps its later edits, so the version before the change shows it only while there are none.
  const versionOf = ({ path }: { path: string }) =>
    seq && (from === seq || !hasPlaces(path)) ? seq - 1 : undefined;
  if (total === 0) return <p>There is nothing left to undo: these edits have been taken back already.</p>;
  return (
    <>
      <p className="muted">
        {target.run !== undefined && <RunExtent run={target} at={from} />}This is what will happen to{" "}
        {plural(total, "file")}. All other edits stay, and you can undo the undo.
      </p>
      {files.map((file) => (
        <DiffView key={file.path} file={file} from={from} to={versionOf(file)} isPreview />
      ))}
      {total > files.length && <p className="muted">And {plural(total - files.length, "more file")}.</p>}
    </>
  );
}
