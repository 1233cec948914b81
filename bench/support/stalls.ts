import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { unlessMissing } from "../../src/system/files.ts";
import { scratch, startCairn } from "./programs.ts";

/** `longestTurn` gives the most processor time that one turn of the server's event loop took since the last call. */
export async function startWatchedCairn() {
  const STALL_FILE = join(scratch().dir, "stall");
  const monitor = `--require "${join(import.meta.dirname, "stall-monitor.cjs")}"`;
  const server = await startCairn([], { NODE_OPTIONS: monitor, STALL_FILE });
  const longestTurn = async () => {
    rmSync(STALL_FILE, { force: true });
    server.signal("SIGUSR2");
    for (;;) {
      await sleep(20);
      const text = unlessMissing(() => readFileSync(STALL_FILE, "utf8"));
      if (text) return Number(text);
    }
  };
  return { server, longestTurn };
}
