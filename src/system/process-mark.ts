import { readFileSync } from "node:fs";
import { hasCode } from "../model/errors.ts";
import { quietly } from "./files.ts";

/** A file name that is unique, and by which others can tell whether this process still runs. */
export function ownProcessMark(): string {
  return `${process.pid}-${linuxStatus(process.pid)?.started ?? 0}-${Math.random().toString(36).slice(2)}`;
}

/** Differs after each start of the machine. Only Linux has one. */
export function bootId(): string | undefined {
  return quietly(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8"));
}

export function isRunning(mark: string): boolean {
  const [pid = "", started] = mark.split("-");
  // Ids are reused, above all in containers, and a killed process lingers until its parent asks after it.
  const status = linuxStatus(Number(pid));
  if (status) return status.started === started && status.state !== "Z";
  try {
    return Number(pid) > 0 && process.kill(Number(pid), 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
}

function linuxStatus(pid: number): { state?: string; started?: string } | undefined {
  const stat = quietly(() => readFileSync(`/proc/${pid}/stat`, "utf8"));
  const fields = stat?.slice(stat.lastIndexOf(")") + 2).split(" ");
  return fields && { state: fields[0], started: fields[19] };
}
