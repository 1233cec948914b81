import type { RunSummary, Summary } from "../../api/history.ts";
import { groupBy } from "../../collections/group-by.ts";
import { actorKey, type Grant } from "../../model/access.ts";
import { MAX_CHANGES_PER_PAGE } from "../../model/change.ts";
import { clipped, describeWriter, shortTime, subjectOf } from "../../model/describe.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { Project } from "../project.ts";
import { openView } from "../read/view.ts";
import { readCursor } from "./feed.ts";
import type { HistoryIndex } from "./history-index.ts";
import { mayBeUndo } from "./undo/index-rows.ts";
import { UndoRecord } from "./undo/record.ts";

const MAX_RUNS = 12;
const MESSAGES_PER_RUN = 3;
const PATHS_PER_RUN = 5;
const MAX_ITEM_LENGTH = 80;

/** What happened after a seq, by default this actor's cursor. Its size and the work have bounds: the newest changes count. */
export async function summarise(
  index: HistoryIndex,
  project: Project,
  grant: Grant,
  asked?: number,
): Promise<Summary> {
  const cursor = await readCursor(project, grant);
  const since = asked ?? cursor;
  const view = await openView({ project, grant });
  const head = view.seq;
  const total = Math.max(head - since, 0);
  const limit = Math.min(total, MAX_CHANGES_PER_PAGE);
  const changes =
    limit === 0 ? [] : await project.cell.ledger.changes(project.id, { since: head - limit, limit });
  // An undo comes after what it takes back, so without one among these the index is not needed.
  const seqs = changes.map(({ seq }) => seq);
  const record = changes.some(mayBeUndo) ? await UndoRecord.of(await index.timeline(view), seqs) : undefined;
  const groups = groupBy(changes.reverse(), ({ actor, run }) => `${run} ${actorKey(actor)}`);
  const runs = [...groups.values()]
    .slice(0, MAX_RUNS)
    .map((group) => summariseRun(group, record))
    .reverse();
  const omitted = runs.reduce((left, run) => left - run.changes, total);
  const lines = [
    total === 0 ? `No changes since ${since}.` : `Changes ${since + 1} to ${head}, by actor and run:`,
    ...runs.flatMap(describeRun),
    ...(omitted > 0 ? [`${omitted} older ones are left out: cairn changes --since ${since}`] : []),
  ];
  return { cursor, since, head, runs, omitted, text: lines.join("\n") };
}

function summariseRun(newestFirst: Change[], record?: UndoRecord): RunSummary {
  const { actor, run, seq: last, time } = newestFirst[0] as Change;
  const touches = new Map<string, number>();
  for (const { paths } of newestFirst)
    for (const path of paths) touches.set(path, (touches.get(path) ?? 0) + 1);
  const messages = new Set(newestFirst.map(({ message }) => subjectOf(message, MAX_ITEM_LENGTH)));
  const busiest = [...touches].sort(([, a], [, b]) => b - a).slice(0, PATHS_PER_RUN);
  return {
    actor,
    run,
    changes: newestFirst.length,
    undone: newestFirst.filter(({ seq }) => record?.undoneBy(seq)).length,
    first: (newestFirst.at(-1) as Change).seq,
    last,
    time,
    messages: [...messages].slice(0, MESSAGES_PER_RUN).reverse(),
    files: touches.size,
    paths: busiest.map(([path]) => path),
  };
}

function describeRun(summary: RunSummary): string[] {
  const { actor, run, changes, undone, first, last, time, messages, files, paths } = summary;
  const which = changes === 1 ? `change ${last}` : `${changes} changes, ${first} to ${last}`;
  const gone = undone === 0 ? "" : undone === changes ? " (undone)" : ` (${undone} undone)`;
  const rest = files > paths.length ? ` and ${files - paths.length} more` : "";
  return [
    `${describeWriter(actor, run)}: ${which}${gone}, ${shortTime(time)}`,
    `    ${messages.map((message) => JSON.stringify(message)).join(", ")}`,
    `    ${paths.map((path) => clipped(path, MAX_ITEM_LENGTH)).join(", ")}${rest}`,
  ];
}
