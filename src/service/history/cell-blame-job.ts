import { Job } from "../../jobs/job.ts";
import { officeBytes } from "../../merge/diff/office-edits.ts";
import type { ContentSource } from "../../merge/files/blobs.ts";
import type { History, Page } from "./blame-job.ts";

type Source = History & Required<Pick<ContentSource, "readLarge">>;

interface BlamedCell {
  cell: string;
  text: string;
  seq?: number;
}

/** The search stops after this many cells of all versions together, which is well within a job's time. */
const MAX_CELLS = 2_000_000;
/** What opening a version costs, in cells. */
const CELLS_PER_VERSION = 2000;

/** A page of a workbook's filled cells, each with the change that last wrote it. Undefined if it cannot be read. */
export const cellBlameJob = new Job(
  "blame of a workbook",
  async ({ bytes: blob, after, limit, seqs }: Page, source: Source) => {
    const { traceCells } = await import("../../merge/drivers/office/index.ts");
    const newest = await officeBytes(blob, source);
    const trace = newest && (await traceCells(newest, after, limit));
    if (!trace) return undefined;
    const lines: BlamedCell[] = trace.cells;
    const page = { lines, total: trace.total };
    let open = lines;
    let cellsLeft = MAX_CELLS;
    for (const [position, seq] of seqs.entries()) {
      const before = open.length === 0 || cellsLeft <= 0 ? null : await source.before(position);
      if (before === undefined || before?.length === 0) {
        for (const line of open) line.seq = seq;
        break;
      }
      const earlier = before && (await officeBytes(before, source));
      const step = earlier && trace.backTo(earlier);
      if (!step) return { ...page, stoppedAt: seq };
      for (const [at, line] of open.entries()) if (!step.areOlder[at]) line.seq = seq;
      open = open.filter((_, at) => step.areOlder[at]);
      cellsLeft -= step.cellCount + CELLS_PER_VERSION;
    }
    return { ...page, stoppedAt: seqs.at(-1) };
  },
  { isReader: true },
);
