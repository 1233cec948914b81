import { firstFew } from "../../src/model/errors.ts";
import { ChangeDiffs } from "../diff/change-diffs.tsx";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ErrorNote, Page, plural, ShowMore, useLimit } from "../ui/index.ts";
import { useSearchParams } from "../urls.ts";
import { Byline } from "./byline.tsx";
import { type Run, undoLabel } from "./runs.ts";
import { UndoButton, UndoScope } from "./undo-button.tsx";

const MAX_CHANGES = 1000;
const FIRST_FILES = 20;

/** All that a run did, as one diff: each file from before the run first touched it until it last did. */
export default function RunScreen() {
  const { project, head } = useProject();
  const params = useSearchParams();
  const run: Run = { run: params.get("run") ?? "", actor: params.get("actor") ?? "" };
  const { data, error } = useProjectQuery(["whole run", run, head], () =>
    project.log({ ...run, limit: MAX_CHANGES }),
  );
  const { limit, more } = useLimit(FIRST_FILES);
  const changes = data?.changes ?? [];
  const touches = changes.flatMap(({ seq, paths }) => paths.map((path) => ({ seq, path })));
  const files = [...Map.groupBy(touches, ({ path }) => path)].sort(([a], [b]) => a.localeCompare(b));
  return (
    <Page
      title="What this run changed"
      lead={
        data &&
        `${data.next ? "Its last " : ""}${plural(changes.length, "change")}, in ${plural(files.length, "file")}`
      }
    >
      <ErrorNote error={error} />
      {changes[0] && (
        <div className="heading">
          <div className="grow">
            <Byline {...changes[0]} />
          </div>
          <UndoScope>
            <UndoButton target={run}>{undoLabel(run.run)}</UndoButton>
          </UndoScope>
        </div>
      )}
      <div>
        {files.slice(0, limit).map(([path, touches]) => (
          <RunFile key={path} path={path} seqs={touches.map(({ seq }) => seq)} />
        ))}
      </div>
      <ShowMore more={limit < files.length && more}>Show more files</ShowMore>
    </Page>
  );
}

/** `seqs` run newest first. */
function RunFile({ path, seqs }: { path: string; seqs: number[] }) {
  const { project } = useProject();
  const [first = 0, last = 0] = [seqs.at(-1), seqs[0]];
  const { data } = useProjectQuery(
    ["between", path, first, last],
    () => project.log({ path, since: first, before: last, limit: MAX_CHANGES, maxPaths: 0 }),
    { enabled: last - first >= seqs.length },
  );
  const others = new Set(data?.changes.flatMap(({ seq, actor }) => (seqs.includes(seq) ? [] : actor.name)));
  return (
    <>
      {others.size > 0 && (
        <p className="notice small">
          {path} was also edited by {firstFew([...others])} during the run. Those edits show here too.
        </p>
      )}
      <ChangeDiffs from={first - 1} seq={last} path={path} firstBytes={20_000} />
    </>
  );
}
