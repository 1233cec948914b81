import { hash } from "node:crypto";
import { closeSync, mkdirSync, openSync, readdirSync, readlinkSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CairnError, hasCode } from "../model/errors.ts";
import { quietly, removeFile } from "./files.ts";
import { bootId, isRunning, ownProcessMark } from "./process-mark.ts";

const MAX_WAIT_MS = 30 * 60_000;
const RENEW_MS = 2000;
const LAPSE_MS = 30_000;
const SOCKET = ".socket";

/**
 * Waits for the lock that `dir` stands for, and returns the function that releases it. Each contender writes a mark
 * there, and holds the lock if it finds no other live one. Dead processes' marks are removed, so a kill blocks nobody.
 */
export async function lockFolder(dir: string): Promise<() => void> {
  mkdirSync(dir, { recursive: true });
  for (const deadline = Date.now() + MAX_WAIT_MS; Date.now() < deadline; ) {
    const mark = new ProcessMark(dir);
    let isHeld = false;
    try {
      isHeld = await mark.isAlone();
      if (isHeld) return () => mark.remove();
    } finally {
      if (!isHeld) mark.remove();
    }
    await new Promise((resolve) => setTimeout(resolve, 5 + Math.random() * 40));
  }
  throw new CairnError(
    "unavailable",
    "Another cairn command has been running in this checkout for half an hour.",
    {
      hint: "Let it finish, or end it, then try again.",
    },
  );
}

/**
 * A file by which others can tell whether this process still runs. They use the best sign that they can see:
 * - in the same pid namespace, its process id;
 * - from another container, a socket that the kernel closes when it dies;
 * - from another machine or boot, or where sockets are forbidden, that it keeps renewing the mark.
 */
class ProcessMark {
  private readonly dir: string;
  private readonly descriptor: number;
  private readonly scope: { processes: string; kernel: string };
  private readonly mark: string;
  private readonly renewal: NodeJS.Timeout;
  private readonly listener?: import("node:net").Server;

  constructor(dir: string) {
    this.dir = dir;
    this.descriptor = openSync(dir, "r");
    this.scope = scopeOf(dir);
    this.mark = `${ownProcessMark()}-${this.scope.processes}-${this.scope.kernel}`;
    // It listens before the mark shows, so a refusal always means death.
    if (process.platform === "linux") {
      this.listener = net().createServer((socket) => socket.destroy());
      this.listener.on("error", () => {}).unref();
      quietly(() =>
        this.listener?.listen({ path: this.socketOf(this.mark), exclusive: true, writableAll: true }),
      );
    }
    // A write is dated by the file system's clock, which all who share the folder have in common.
    const renew = () => quietly(() => writeFileSync(join(dir, this.mark), ".", { flag: "r+" }));
    this.renewal = setInterval(renew, RENEW_MS).unref();
    try {
      writeFileSync(join(dir, this.mark), "");
    } catch (error) {
      this.remove();
      throw error;
    }
  }

  /** Whether no other mark is a live process's. Those of the dead are removed. */
  async isAlone(): Promise<boolean> {
    for (const mark of readdirSync(this.dir)) {
      if (mark === this.mark || mark.endsWith(SOCKET)) continue;
      if (await this.isAlive(mark)) return false;
      for (const name of [mark, mark + SOCKET]) removeFile(join(this.dir, name));
    }
    return true;
  }

  remove(): void {
    clearInterval(this.renewal);
    removeFile(join(this.dir, this.mark));
    this.listener?.close();
    closeSync(this.descriptor);
  }

  private async isAlive(mark: string): Promise<boolean> {
    const [, , , processes = this.scope.processes, kernel] = mark.split("-");
    if (processes === this.scope.processes) return isRunning(mark);
    const answer = kernel === this.scope.kernel ? await answers(this.socketOf(mark)) : undefined;
    const [now = 0, renewed = 0] = [this.mark, mark].map(
      (name) => statSync(join(this.dir, name), { throwIfNoEntry: false })?.mtimeMs,
    );
    return answer ?? now - renewed < LAPSE_MS;
  }

  /** A socket's address has room for about 100 bytes, so it goes through the open folder. */
  private socketOf(mark: string): string {
    return `/proc/self/fd/${this.descriptor}/${mark}${SOCKET}`;
  }
}

/** Processes with the same `processes` know each other's ids. Those with the same `kernel` reach each other's sockets in `dir`. */
function scopeOf(dir: string): { processes: string; kernel: string } {
  const boot = bootId() ?? process.getBuiltinModule("node:os").hostname();
  // A container may have been left its host's /proc, where its own ids mean other processes.
  const isOwnProc =
    (quietly(() => readlinkSync("/proc/self")) ?? String(process.pid)) === String(process.pid);
  const ids = isOwnProc ? quietly(() => readlinkSync("/proc/self/ns/pid")) : Math.random();
  const short = (text: string) => hash("sha1", text).slice(0, 10);
  return { processes: short(`${boot} ${ids}`), kernel: short(`${boot} ${statSync(dir).dev}`) };
}

/** Whether a process listens there; undefined when the socket tells nothing. A process that is stopped still answers, since its kernel does. */
function answers(path: string): Promise<boolean | undefined> {
  return new Promise((resolve) => {
    const socket = net().connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", (error) =>
      resolve(hasCode(error, "ECONNREFUSED", "EAGAIN") ? hasCode(error, "EAGAIN") : undefined),
    );
  });
}

function net() {
  return process.getBuiltinModule("node:net");
}
