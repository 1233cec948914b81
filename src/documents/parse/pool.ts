import { fileURLToPath } from "node:url";
import { OverLimit, Pool } from "../../jobs/pool.ts";
import { WorkerLost } from "../../jobs/worker-process.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import type { Parsed, ParseJob, TimedJob, WorkerResult } from "./protocol.ts";

export interface ParserOptions {
  /** How many documents are parsed at once. */
  size: number;
  /** The built worker. Without it the source runs. */
  workerFile?: string;
  /** Tesseract's codes. */
  ocrLanguages?: string[];
  /** For one document. */
  timeoutMs?: number;
  /** For one worker. */
  memoryBytes?: number;
}

const TIMEOUT_MS = 3 * 60_000;
const OCR_TIMEOUT_MS = 30 * 60_000;
const MEMORY_BYTES = 2 * 2 ** 30;
const IDLE_MS = 10_000;
/** Leaves time to finish the page in hand and send what has been read. */
const WORKING_SHARE_OF_TIMEOUT = 0.8;
/** Sent by a person or the system. A document that breaks its parser causes others. */
const OUTSIDE_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"];

/** Parses documents in a pool of its own, so that a hostile or slow one can neither see nor delay a merge. */
export class ParserPool {
  private readonly pool: Pool;
  private readonly timeoutMs?: number;

  constructor({ size, workerFile, timeoutMs, memoryBytes = MEMORY_BYTES }: ParserOptions) {
    this.timeoutMs = timeoutMs;
    this.pool = new Pool(workerFile ?? fileURLToPath(new URL("worker.ts", import.meta.url)), {
      size,
      maxWaiting: Infinity,
      memoryBytes,
      heapFactor: 2,
      maxIdleBytes: memoryBytes / 4,
      idleMs: IDLE_MS,
    });
  }

  /** A bad document gets a status and a reason. Rejects only if it is aborted, the pool is closed or no worker starts. */
  parse(job: ParseJob, signal?: AbortSignal): Promise<Parsed> {
    const timeoutMs = this.timeoutMs ?? (job.ocr ? OCR_TIMEOUT_MS : TIMEOUT_MS);
    const input: TimedJob = { ...job, budgetMs: timeoutMs * WORKING_SHARE_OF_TIMEOUT };
    const spoilsWorker = ({ isSpoiled = false }: WorkerResult) => isSpoiled;
    return this.pool
      .run("parse", input, {}, { seconds: timeoutMs / 1000, signal, spoilsWorker })
      .then(({ isSpoiled, ...parsed }) => parsed, asFailure);
  }

  close(): Promise<void> {
    return this.pool.close();
  }
}

function asFailure(error: unknown): Parsed {
  const failed = (reason: string): Parsed => ({ facts: { status: "failed", reason } });
  if (error instanceof OverLimit)
    return failed(`Parsing ${error.resource === "time" ? "took" : "needs"} more than ${error.limit}.`);
  if (!hasCode(error, "unavailable")) return failed(CairnError.from(error).message);
  // A worker that never started, or that `close` ended, says nothing about the document.
  if (!(error instanceof WorkerLost && error.exit)) throw error;
  const { signalCode, exitCode } = error.exit;
  return signalCode && OUTSIDE_SIGNALS.includes(signalCode)
    ? { ...failed(`The parser was killed (${signalCode}).`), isTransient: true }
    : failed(`The parser crashed (${signalCode ?? `exit code ${exitCode}`}).`);
}
