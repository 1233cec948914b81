// A parser that does what the name of its file says.
import { getPriority } from "node:os";
import { serveJobs } from "../../src/jobs/serve-jobs.ts";

function work({ file }) {
  if (file === "hang") for (;;);
  if (file === "crash") process.exit(7);
  if (file.startsWith("SIG"))
    return new Promise(() => process.removeAllListeners(file).kill(process.pid, file));
  const status = file === "partial" ? "partial" : "ready";
  return {
    facts: { status, pid: process.pid, env: { ...process.env }, priority: getPriority() },
    isSpoiled: file === "spoil",
  };
}

serveJobs([{ name: "parse", work }]);
