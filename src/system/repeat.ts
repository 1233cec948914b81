/** Runs `job` now and then every `everyMs`, never twice at once. What it returns stops that, and waits for the last run. */
export function repeat(
  job: () => Promise<void>,
  everyMs: number,
  report: (error: unknown) => void,
): () => Promise<void> {
  let running: Promise<void> | undefined;
  const run = () => {
    running ??= job()
      .catch(report)
      .finally(() => {
        running = undefined;
      });
  };
  const timer = setInterval(run, everyMs).unref();
  run();
  return async () => {
    clearInterval(timer);
    await running;
  };
}
