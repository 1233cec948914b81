import assert from "node:assert/strict";
import { time } from "./measure.ts";

const PROBE_MS = 25;

/** Asks at a steady rate, answered or not, so that a stall counts for every request that it holds up. The project holds `still.md`. */
export async function probeDuring(project, work: () => Promise<unknown>) {
  const [reads, writes]: Promise<number>[][] = [[], []];
  const timer = setInterval(() => {
    const files = [{ path: "note.md", text: `${writes.length}\n`, overwrite: true }];
    reads.push(time(async () => assert.equal((await project.readText("still.md")).text, "Still\n")));
    writes.push(time(() => project.commit({ message: "Note", files })));
  }, PROBE_MS);
  const ms = await time(work).finally(() => clearInterval(timer));
  return { ms, reads: await Promise.all(reads), writes: await Promise.all(writes) };
}
