// Loaded into a server. Each SIGUSR2 writes the most processor time that its main thread has spent in one turn of the
// event loop since the last. Unlike a delay by the clock, that leaves out what other programs take.
const { readFileSync, writeFileSync } = require("node:fs");

if (process.argv.includes("serve") && require("node:worker_threads").isMainThread) {
  const spentMs = () => Number.parseInt(readFileSync("/proc/thread-self/schedstat", "latin1"), 10) / 1e6;
  let [last, longest] = [spentMs(), 0];
  setInterval(() => {
    const now = spentMs();
    [last, longest] = [now, Math.max(longest, now - last)];
  }, 2).unref();
  process.on("SIGUSR2", () => {
    writeFileSync(process.env.STALL_FILE, String(longest));
    longest = 0;
  });
}
