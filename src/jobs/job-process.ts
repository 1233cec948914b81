import { type ChildProcess, fork } from "node:child_process";
import { type BirpcReturn, createBirpc } from "birpc";
import { CairnError } from "../model/errors.ts";
import { OUT_OF_MEMORY_SIGNAL } from "../system/watchdog.ts";
import type { Answer, Helpers, ServerSide, WorkerSide } from "./protocol.ts";

export interface Limits {
  memoryBytes: number;
  /** For one job. */
  seconds: number;
}

/** A job needed more than a worker may have. Trying again would not help. */
export class OverLimit extends CairnError {
  constructor(job: string, limit: string) {
    const detail = `${job} needs more than ${limit}`;
    super("contract", `The ${detail}.`, {
      hint: "Ask for less at once: fewer files, or smaller ones.",
      violations: [{ path: "", rule: "work", detail: `the ${detail}` }],
    });
  }
}

/** V8 keeps what it once needed, so a worker that has grown past this is replaced. */
const MAX_IDLE_BYTES = 256 * 1024 ** 2;

/**
 * One worker, which runs one job at a time. It is a process, since a thread that runs out of memory
 * can take the whole server with it, whatever its `resourceLimits`.
 */
export class JobProcess {
  /** Settles once its memory is free. */
  readonly ended: Promise<unknown>;
  private readonly child: ChildProcess;
  private readonly worker: BirpcReturn<WorkerSide, ServerSide>;
  private readonly limits: Limits;
  private current?: { job: string; helpers: Helpers; fail(error: unknown): void };
  isUsable = true;

  constructor(workerFile: string, limits: Limits) {
    const memoryMib = Math.ceil(limits.memoryBytes / 1024 ** 2);
    const loader = workerFile.endsWith(".ts") ? ["--import", import.meta.resolve("tsx")] : [];
    this.limits = limits;
    this.child = fork(workerFile, [String(limits.memoryBytes)], {
      execArgv: [...loader, `--max-old-space-size=${memoryMib}`, "--expose-gc"],
      env: { TZ: "UTC" },
      serialization: "advanced",
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    this.worker = createBirpc<WorkerSide, ServerSide>(
      { help: (name, args) => this.help(name, args) },
      {
        // Sending fails only to a process that is gone, which its exit reports.
        post: (message) => this.child.send(message, () => {}),
        on: (hear) => this.child.on("message", hear),
        timeout: -1,
      },
    );
    this.ended = new Promise((resolve) => this.child.on("error", resolve).on("exit", resolve)).then(() => {
      this.isUsable = false;
      // V8 aborts when its heap is full.
      const isFull = [OUT_OF_MEMORY_SIGNAL, "SIGABRT"].includes(this.child.signalCode ?? "");
      this.current?.fail(isFull ? new OverLimit(this.current.job, `${memoryMib} MiB of memory`) : lost());
    });
  }

  async run(job: string, input: unknown, helpers: Helpers): Promise<unknown> {
    const { seconds } = this.limits;
    const names = Object.keys(helpers);
    const timer = setTimeout(() => this.current?.fail(new OverLimit(job, `${seconds} s`)), seconds * 1000);
    const answer = await new Promise<Answer>((resolve, fail) => {
      this.current = { job, helpers, fail };
      this.worker.run(job, input, names).then(resolve, fail);
    })
      .finally(() => {
        clearTimeout(timer);
        this.current = undefined;
      })
      .catch(async (error) => {
        await this.stop();
        throw error;
      });
    // A part of a failed job may still be running, and must not reach the next job's helpers.
    if (answer.heldBytes > MAX_IDLE_BYTES || ("problem" in answer && names.length > 0)) await this.stop();
    if ("result" in answer) return answer.result;
    throw new CairnError(answer.problem.code, answer.problem.detail, answer.problem);
  }

  stop(): Promise<unknown> {
    this.isUsable = false;
    this.child.kill("SIGKILL");
    return this.ended;
  }

  /** A helper's error ends the job just as it was thrown, with its class and cause. */
  private async help(name: string, args: unknown[]): Promise<unknown> {
    const { current } = this;
    return current?.helpers[name]?.(...args).catch(current.fail);
  }
}

export function lost(): CairnError {
  return new CairnError("unavailable", "The server's worker was stopped.", { hint: "Try again." });
}
