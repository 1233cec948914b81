import { type ChildProcess, fork } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import { CairnError } from "../../model/errors.ts";
import { quietly } from "../../system/files.ts";
import { OUT_OF_MEMORY_SIGNAL } from "../../system/watchdog.ts";
import type { Parsed, ParseJob, WorkerReply, WorkerRequest } from "./protocol.ts";

const START_TIMEOUT_MS = 60_000;
/** Leaves time to finish the page in hand and send what has been read. */
const WORKING_SHARE_OF_TIMEOUT = 0.8;
/** Sent by a person or the system. A document that breaks its parser causes others. */
const OUTSIDE_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT"];

/** Why a process gave no answer. */
type Silence = { silence: string; isSetback?: true };

/** One worker process, which parses one document at a time. */
export class ParserProcess {
  /** Settles once the process is gone. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #started: Promise<"ready" | Silence>;
  #silence?: Silence;
  #hear?: (message: unknown) => void;

  constructor(workerFile: string, memoryBytes: number) {
    const memoryMib = Math.ceil(memoryBytes / 2 ** 20);
    const loader = workerFile.endsWith(".ts") ? ["--import", import.meta.resolve("tsx")] : [];
    this.#child = fork(workerFile, [String(memoryBytes)], {
      // The heap's own limit lies above the cap, so that running out has one outcome.
      execArgv: [...loader, `--max-old-space-size=${memoryMib * 2}`],
      env: { TZ: "UTC" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.#child.on("message", (message) => this.#hear?.(message));
    this.ended = new Promise((resolve) => {
      const end = (reason: string) => {
        this.stop(reason);
        resolve();
      };
      this.#child.on("error", (error) => end(`The parser could not run: ${error.message}.`));
      this.#child.on("exit", (code, signal) => {
        // Where `stop` sent the signal, its reason is set already.
        if (signal && OUTSIDE_SIGNALS.includes(signal))
          this.#silence ??= { silence: `The parser was killed (${signal}).`, isSetback: true };
        end(
          signal === OUT_OF_MEMORY_SIGNAL
            ? `Parsing needs more than ${memoryMib} MiB of memory.`
            : `The parser crashed (${signal ?? `exit code ${code}`}).`,
        );
      });
    });
    this.#started = this.#answer(START_TIMEOUT_MS);
    const { pid } = this.#child;
    if (pid)
      quietly(() => setPriority(pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL)));
  }

  get usable(): boolean {
    return this.#silence === undefined;
  }

  async parse(job: ParseJob, timeoutMs: number): Promise<Parsed> {
    const started = await this.#started;
    if (started !== "ready") {
      const hint = "Check that Cairn is fully installed and that the machine has memory to spare.";
      throw new CairnError("unavailable", `A parser did not start. ${started.silence}`, { hint });
    }
    const request: WorkerRequest = { job, deadline: Date.now() + timeoutMs * WORKING_SHARE_OF_TIMEOUT };
    // Sending fails only to a process that is gone, which its exit reports.
    this.#child.send(request, () => {});
    const reply = await this.#answer<WorkerReply>(timeoutMs);
    if ("silence" in reply)
      return { facts: { status: "failed", reason: reply.silence }, isSetback: reply.isSetback };
    if (reply.spent) this.stop();
    return reply.parsed;
  }

  stop(reason = "The parser was stopped."): void {
    this.#silence ??= { silence: reason };
    this.#child.kill("SIGKILL");
    this.#hear?.(this.#silence);
  }

  #answer<Message>(timeoutMs: number): Promise<Message | Silence> {
    if (this.#silence) return Promise.resolve(this.#silence);
    const timer = setTimeout(() => this.stop(`Parsing took more than ${timeoutMs / 1000} s.`), timeoutMs);
    return new Promise((resolve) => {
      this.#hear = (message) => {
        clearTimeout(timer);
        resolve(message as Message | Silence);
      };
    });
  }
}
