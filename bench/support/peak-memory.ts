import { readdirSync, readFileSync } from "node:fs";
import { quietly } from "../../src/system/files.ts";
import { sum } from "./measure.ts";

const POLL_MS = 50;

const read = (path: string) => quietly(() => readFileSync(`/proc/${path}`, "utf8")) ?? "";
const bytesOf = (pid: number, field: string) =>
  1024 * Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(`${pid}/status`))?.[1] ?? 0);

/** What a process and its descendants hold now. Pages that they share count for each. */
function familyBytes(pid: number): number {
  const threads = quietly(() => readdirSync(`/proc/${pid}/task`)) ?? [];
  const children = threads.flatMap((thread) => read(`${pid}/task/${thread}/children`).match(/\d+/g) ?? []);
  // A child that has not yet started its own program shows its parent's pages.
  const started = children.filter((child) => read(`${child}/cmdline`) !== read(`${pid}/cmdline`));
  return bytesOf(pid, "VmRSS") + sum(started.map((child) => familyBytes(Number(child))));
}

/** Samples until the result is called. The kernel forgets a process's own peak when it ends, so its last moments go unseen. */
export function watchMemory(pids: number[]): () => { own: number; withChildren: number }[] {
  const peaks = pids.map(() => ({ own: 0, withChildren: 0 }));
  const timer = setInterval(() => {
    for (const [index, peak] of peaks.entries()) {
      peak.own = Math.max(peak.own, bytesOf(pids[index], "VmHWM"));
      peak.withChildren = Math.max(peak.withChildren, familyBytes(pids[index]));
    }
  }, POLL_MS);
  return () => {
    clearInterval(timer);
    return peaks;
  };
}
