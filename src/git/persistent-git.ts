import { ByteReader } from "../system/byte-reader.ts";
import { type GitContext, type GitProcess, startGit } from "./run.ts";

const IDLE_MS = 20_000;

interface Running extends GitProcess {
  replies: ByteReader;
  lastReply: Promise<unknown>;
  idle: NodeJS.Timeout;
}

/** A Git command that stays alive between requests. It starts on demand and ends when idle. */
export class PersistentGit {
  private running?: Running;

  constructor(
    private readonly context: GitContext,
    private readonly args: string[],
  ) {}

  /** Requests are sent at once, and their replies are read in turn. */
  ask<T>(request: (string | Buffer)[], readReply: (replies: ByteReader) => Promise<T>): Promise<T> {
    const running = this.running ?? this.start();
    const { stdin } = running.child;
    running.idle.refresh();
    stdin.cork();
    for (const part of request) stdin.write(part);
    process.nextTick(() => stdin.uncork());
    const reply = running.lastReply
      .then(() => readReply(running.replies))
      .catch(async (error) => {
        await this.end(running);
        await running.finished;
        throw error;
      });
    running.lastReply = reply.catch(() => {});
    return reply;
  }

  /** Lets requests under way finish. A later request starts a new process. */
  async stop(): Promise<void> {
    if (this.running) await this.end(this.running);
  }

  private start(): Running {
    const git = startGit(this.context, this.args);
    const running: Running = {
      ...git,
      replies: new ByteReader(git.child.stdout),
      lastReply: Promise.resolve(),
      idle: setTimeout(() => this.end(running), IDLE_MS).unref(),
    };
    git.finished.catch(() => this.end(running));
    this.running = running;
    return running;
  }

  private async end(running: Running): Promise<void> {
    if (this.running === running) this.running = undefined;
    clearTimeout(running.idle);
    running.child.stdin.end();
    await running.finished.catch(() => {});
  }
}
