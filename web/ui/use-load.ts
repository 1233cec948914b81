import { type DependencyList, useCallback, useEffect, useState } from "react";

const POLL_MS = 1500;

interface Loaded<T> {
  /** The last result. It stays while the next one loads, so that nothing flickers. */
  data?: T;
  error?: unknown;
  loading: boolean;
  reload(): void;
}

/** Runs `load` whenever `inputs` change, and drops the result of any earlier run. */
export function useLoad<T>(load: (signal: AbortSignal) => Promise<T>, inputs: DependencyList): Loaded<T> {
  const [reloads, setReloads] = useState(0);
  const [result, setResult] = useState<{ data?: T; error?: unknown; asked?: DependencyList }>({});
  const asked = [...inputs, reloads];
  useEffect(() => {
    const run = new AbortController();
    const settle = (outcome: object) => run.signal.aborted || setResult({ ...outcome, asked });
    load(run.signal).then(
      (data) => settle({ data }),
      (error) => settle({ error }),
    );
    return () => run.abort();
    // biome-ignore lint/correctness/useExhaustiveDependencies: the caller lists them
  }, asked);
  const loading = !result.asked?.every((input, index) => Object.is(input, asked[index]));
  const reload = useCallback(() => setReloads((count) => count + 1), []);
  return { data: result.data, error: loading ? undefined : result.error, loading, reload };
}

/** Loads again every so often, for as long as the result says that the server is still at work. */
export function useReloadWhile<T>({ data, reload }: Loaded<T>, isPending: (data: T) => boolean): void {
  const pending = data !== undefined && isPending(data) ? data : undefined;
  useEffect(() => {
    if (pending === undefined) return;
    const timer = setTimeout(reload, POLL_MS);
    return () => clearTimeout(timer);
  }, [pending, reload]);
}
