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
    const { cellTracer } = await import("../../merge/drivers/office/index.ts");
    const traceTo = await cellTracer();
    const newest = await officeBytes(blob, source);
    const cells = newest && traceTo(newest);
    if (!cells) return undefined;
    const lines = cells
      .slice(after, after + limit)
      .map(({ name, content }): BlamedCell => ({ cell: name, text: content }));
    const page = { lines, total: cells.length };
    // By their names in the version that the search has got to.
    let open = new Map(lines.map((line) => [line.cell, line]));
    let cellsLeft = MAX_CELLS;
    for (const [position, seq] of seqs.entries()) {
      const before = open.size === 0 || cellsLeft <= 0 ? null : await source.before(position);
      if (before === undefined || before?.length === 0) {
        for (const line of open.values()) line.seq = seq;
        break;
      }
      const earlier = before && (await officeBytes(before, source));
      const origins = earlier && traceTo(earlier);
      if (!origins) return { ...page, stoppedAt: seq };
      const stillOpen: typeof open = new Map();
      for (const { name, origin } of origins) {
        const line = open.get(name);
        if (line && origin) stillOpen.set(origin, line);
        else if (line) line.seq = seq;
      }
      open = stillOpen;
      cellsLeft -= origins.length + CELLS_PER_VERSION;
    }
    return { ...page, stoppedAt: seqs.at(-1) };
  },
  { isReader: true },
);
