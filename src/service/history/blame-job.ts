import { Job } from "../../jobs/job.ts";
import { Budget, fileBudget, ifOverBudget } from "../../merge/budget.ts";
import { diffLines, type Hunk } from "../../merge/diff-lines.ts";
import { isText, splitLines } from "../../merge/text/lines.ts";
import { isMostlyUtf8 } from "../../model/encoding.ts";

export interface Page {
  bytes: Buffer;
  after: number;
  limit: number;
  /** The changes that touched the file, newest first. */
  seqs: number[];
}

export type History = {
  /** The file before the change at that position of `seqs`: undefined if there was none, null if it is out of reach. */
  before(position: number): Promise<Buffer | undefined | null>;
};

/** A line of the page, and where it stands in the version that the search has got to. */
interface Traced {
  index: number;
  seq?: number;
}

const MAX_STEPS = 400_000_000;

/** A page of a text's lines, each with the change that last wrote it, if the search got that far. */
export const blameJob = new Job(
  "blame",
  async ({ bytes, after, limit, seqs }: Page, history: History) => {
    const lines = splitLines(bytes, new Budget(Infinity));
    const page = lines.slice(after, after + limit);
    const traced = page.map((_, offset): Traced => ({ index: after + offset }));
    const stoppedAt = await trace(history, seqs, lines, traced);
    const encoding = isMostlyUtf8(bytes) ? "utf8" : "latin1";
    const textAt = (offset: number) => Buffer.from(page[offset] as string, "latin1").toString(encoding);
    return {
      lines: traced.map(({ seq }, offset) => ({ seq, text: textAt(offset) })),
      total: lines.length,
      stoppedAt,
    };
  },
  { isReader: true },
);

/** Goes back a version at a time, until every line is placed or the bounds are met. Returns how far it got. */
async function trace(history: History, seqs: number[], newest: string[], traced: Traced[]) {
  const budget = new Budget(MAX_STEPS);
  let [lines, open] = [newest, traced];
  for (const [position, seq] of seqs.entries()) {
    const bytes = open.length === 0 ? null : await history.before(position);
    if (bytes === null) return seq;
    try {
      const earlier = bytes && isText(bytes) ? splitLines(bytes, budget) : [];
      open = passBack(open, diffLines(earlier, lines, fileBudget(budget)), seq);
      lines = earlier;
    } catch (error) {
      return ifOverBudget(error, seq);
    }
  }
  return seqs.at(-1);
}

/** Gives `seq` the lines that its hunks wrote, and returns the others, placed in the version before. */
function passBack(open: Traced[], hunks: Hunk[], seq: number): Traced[] {
  let [next, shift] = [0, 0];
  for (const line of open) {
    for (let hunk = hunks[next]; hunk && hunk.newEnd <= line.index; hunk = hunks[++next])
      shift = hunk.oldEnd - hunk.newEnd;
    if (line.index >= (hunks[next]?.newStart ?? Infinity)) line.seq = seq;
    else line.index += shift;
  }
  return open.filter((line) => line.seq === undefined);
}
