import type { ObjectType } from "../model/version.ts";
import { ByteReader } from "../system/byte-reader.ts";
import { type GitContext, type GitProcess, startGit } from "./run.ts";

export interface ObjectInfo {
  type: ObjectType;
  size: number;
}

export class MissingObject extends Error {}

const IDLE_MS = 20_000;
/** The parts of packs that Git has mapped count as its memory, and it stays for as long as it is asked. */
const SMALL_CACHES = {
  "core.packedGitWindowSize": "4m",
  "core.packedGitLimit": "16m",
  "core.deltaBaseCacheLimit": "32m",
};

interface Running extends GitProcess {
  replies: ByteReader;
  lastReply: Promise<unknown>;
  idle: NodeJS.Timeout;
}

/** Reads objects through one `git cat-file`, which starts on demand and ends when idle. */
export class ObjectReader {
  private running?: Running;

  constructor(private readonly context: GitContext) {}

  info(oid: string): Promise<ObjectInfo> {
    return this.ask("info", oid, readInfo);
  }

  read(oid: string): Promise<Buffer> {
    return this.ask("contents", oid, async (replies) => {
      const info = await readInfo(replies);
      return info && (await replies.bytes(info.size + 1)).subarray(0, -1);
    });
  }

  /** Lets requests under way finish. A later request starts a new process. */
  async stopReader(): Promise<void> {
    if (this.running) await this.end(this.running);
  }

  /** Requests are sent at once, and their replies are read in the same order. */
  private async ask<T>(
    command: string,
    oid: string,
    readReply: (replies: ByteReader) => Promise<T | undefined>,
  ) {
    const running = this.running ?? this.start();
    const { stdin } = running.child;
    running.idle.refresh();
    stdin.cork();
    stdin.write(`${command} ${oid}\n`);
    process.nextTick(() => stdin.uncork());
    const reply = running.lastReply
      .then(() => readReply(running.replies))
      .catch(async (error) => {
        await this.end(running);
        await running.finished;
        throw error;
      });
    running.lastReply = reply.catch(() => {});
    const value = await reply;
    if (value === undefined) throw new MissingObject(`The Git object ${oid} is missing.`);
    return value;
  }

  private start(): Running {
    const context = { ...this.context, config: { ...this.context.config, ...SMALL_CACHES } };
    const git = startGit(context, ["cat-file", "--batch-command"]);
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

async function readInfo(replies: ByteReader): Promise<ObjectInfo | undefined> {
  const [, type, size] = (await replies.line()).split(" ");
  return size === undefined ? undefined : { type: type as ObjectType, size: Number(size) };
}
