/** What stays the same when a caller sends a request again with its `Idempotency-Key`. */
export interface Repeatable {
  /** Safe to store. */
  id: string;
  /** Never stored: only the same caller, with the same key and body, arrives at it again. */
  seed: string;
}
