const MAX_WAIT_MS = 3600_000;

/** The milliseconds that a `Retry-After` header asks for, in seconds or as a date; at most an hour. */
export function parseRetryAfter(header = ""): number {
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms > 0 ? Math.min(ms, MAX_WAIT_MS) : 0;
}
