import { watchOwnProcess } from "../../system/watchdog.ts";
import { parseFile } from "./parse-file.ts";
import type { WorkerReply, WorkerRequest } from "./protocol.ts";

const memoryBytes = Number(process.argv[2]);
watchOwnProcess(memoryBytes);

process.on("message", async ({ job, deadline }: WorkerRequest) => {
  const parsed = await parseFile(job, deadline);
  const spent = parsed.facts.status === "failed" || process.memoryUsage.rss() > memoryBytes / 4;
  process.send?.({ parsed, spent } satisfies WorkerReply);
});
process.send?.("ready");
