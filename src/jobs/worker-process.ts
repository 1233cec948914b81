import { type ChildProcess, type ForkOptions, fork } from "node:child_process";
import { constants, getPriority, setPriority } from "node:os";
import { type BirpcReturn, createBirpc } from "birpc";
import { CairnError, type Problem } from "../model/errors.ts";
import { quietly } from "../system/files.ts";

export interface ProcessOptions extends ForkOptions {
  args?: string[];
  /** It gives way to the server when cores are short. */
  hasLowPriority?: boolean;
}

/** A worker ended before it answered. */
export class WorkerLost extends CairnError {
  /** `exit` says how it ended, unless the server stopped it. */
  constructor(readonly exit?: Pick<ChildProcess, "exitCode" | "signalCode">) {
    super("unavailable", "The server's worker was stopped.", { hint: "Try again." });
  }
}

/**
 * A child process whose functions the server calls, and which may call the server's `callbacks`. It is no thread,
 * because a thread that runs out of memory can end the whole server, whatever its `resourceLimits`.
 */
export class WorkerProcess<Functions extends object> {
  readonly remote: BirpcReturn<Functions, object>;
  /** Settles once the process is gone and its memory is free. */
  readonly ended: Promise<unknown>;
  private readonly child: ChildProcess;
  private stopped?: { reason: unknown };

  /** `file` is a program that calls `serveParent`. A TypeScript source runs through tsx. */
  constructor(
    file: string,
    { args, hasLowPriority, execArgv = [], ...options }: ProcessOptions,
    callbacks = {},
  ) {
    const loader = file.endsWith(".ts") ? ["--import", import.meta.resolve("tsx")] : [];
    const child = fork(file, args, { ...options, execArgv: [...loader, ...execArgv] });
    this.child = child;
    this.remote = createBirpc<Functions, object>(callbacks, {
      // Sending fails only to a process that is gone, which its exit reports.
      post: (message) => child.send(message, () => {}),
      on: (receive) => child.on("message", receive),
      deserialize: (message) => (message.e ? { ...message, e: errorOf(message.e) } : message),
      onRequest: (_request, send) => (this.stopped ? Promise.reject(this.stopped.reason) : send()),
      timeout: -1,
    });
    this.ended = new Promise((resolve) => child.on("error", resolve).on("exit", resolve)).then(
      () => void this.stop(new WorkerLost({ exitCode: child.exitCode, signalCode: child.signalCode })),
    );
    const { pid } = child;
    if (pid && hasLowPriority)
      quietly(() => setPriority(pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL)));
  }

  get isRunning(): boolean {
    return !this.stopped;
  }

  /** Kills the process. Calls under way, and later ones, reject with the first `reason` that was given. */
  stop(reason: unknown = new WorkerLost()): Promise<unknown> {
    this.stopped ??= { reason };
    this.child.kill("SIGKILL");
    this.remote.$rejectPendingCalls(({ reject }) => reject(reason));
    return this.ended;
  }
}

/** The child's side of a `WorkerProcess`. Returns the server's callbacks. */
export function serveParent<Callbacks extends object>(functions: object): BirpcReturn<Callbacks, object> {
  process.on("disconnect", () => process.exit());
  return createBirpc<Callbacks, object>(functions, {
    // Sending fails only to a server that is gone, and the disconnect follows.
    post: (message) => process.send?.(message, () => {}),
    on: (receive) => process.on("message", receive),
    // Sent as it is, an error would lose its code.
    serialize: (message) => (message.e ? { ...message, e: CairnError.from(message.e).toJSON() } : message),
    timeout: -1,
  });
}

const errorOf = (problem: Problem) => new CairnError(problem.code, problem.detail, problem);
