import { Worker } from "node:worker_threads";

/** What a child process ends itself with when it holds more than it may. */
export const OUT_OF_MEMORY_SIGNAL = "SIGALRM";

/** Makes this child process end with its parent, or when it holds more than `memoryBytes`, and only then. */
export function watchOwnProcess(memoryBytes: number): void {
  // Work can hold the main thread for good, so another thread watches.
  const watchdog = `setInterval(() => {
    if (process.ppid !== ${process.ppid}) process.kill(process.pid, "SIGKILL");
    if (process.memoryUsage.rss() > ${memoryBytes}) process.kill(process.pid, "${OUT_OF_MEMORY_SIGNAL}");
  }, 50)`;
  new Worker(watchdog, { eval: true, execArgv: [] }).unref();
  // These reach the server's whole process group, and must not pass for a crash caused by the work.
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});
}
