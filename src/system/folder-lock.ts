import { hash } from "node:crypto";
import {
  chmodSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { connect, createServer } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { CairnError, hasCode } from "../model/errors.ts";
import { bun } from "./bun-api.ts";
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
    const unlock = await tryLock(dir);
    if (unlock) return unlock;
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
 * A mark is a file by which others can tell whether this process still runs. They use the best sign that they can see:
 * - in the same pid namespace, its process id;
 * - from another container, a socket that the kernel closes when it dies;
 * - from another machine or boot, or where sockets are forbidden, that it keeps renewing the mark.
 */
async function tryLock(dir: string): Promise<(() => void) | undefined> {
  const descriptor = openSync(dir, "r");
  const scope = scopeOf(dir);
  const own = `${ownProcessMark()}-${scope.processes}-${scope.kernel}`;
  // A socket's address has room for about 100 bytes, so it goes through the open folder.
  const socketOf = (mark: string) => `/proc/self/fd/${descriptor}/${mark}${SOCKET}`;
  // It listens before the mark shows, so a refusal always means death.
  const stopListening = process.platform === "linux" ? listen(socketOf(own)) : undefined;
  // A write is dated by the file system's clock, which all who share the folder have in common.
  const renew = () => quietly(() => writeFileSync(join(dir, own), ".", { flag: "r+" }));
  const renewal = setInterval(renew, RENEW_MS).unref();
  const renewedAt = (mark: string) => statSync(join(dir, mark), { throwIfNoEntry: false })?.mtimeMs ?? 0;

  const isAlive = async (mark: string) => {
    const [, , , processes = scope.processes, kernel] = mark.split("-");
    if (processes === scope.processes) return isRunning(mark);
    const answer = kernel === scope.kernel ? await answers(socketOf(mark)) : undefined;
    return answer ?? renewedAt(own) - renewedAt(mark) < LAPSE_MS;
  };
  const unlock = () => {
    clearInterval(renewal);
    removeFile(join(dir, own));
    stopListening?.();
    closeSync(descriptor);
  };

  try {
    writeFileSync(join(dir, own), "");
    for (const mark of readdirSync(dir)) {
      if (mark === own || mark.endsWith(SOCKET)) continue;
      if (await isAlive(mark)) return void unlock();
      for (const name of [mark, mark + SOCKET]) removeFile(join(dir, name));
    }
    return unlock;
  } catch (error) {
    unlock();
    throw error;
  }
}

/** Returns the function that stops listening. */
function listen(path: string): (() => void) | undefined {
  if (bun) {
    const socket = { open: (peer: { end(): void }) => peer.end(), data() {} };
    const listener = quietly(() => bun?.listen({ unix: path, socket }));
    listener?.unref();
    // Other users' processes must be able to connect.
    quietly(() => chmodSync(path, 0o777));
    return () => listener?.stop();
  }
  const listener = createServer((socket) => socket.destroy());
  listener.on("error", () => {}).unref();
  quietly(() => listener.listen({ path, exclusive: true, writableAll: true }));
  return () => listener.close();
}

/** Processes with the same `processes` know each other's ids. Those with the same `kernel` reach each other's sockets in `dir`. */
function scopeOf(dir: string): { processes: string; kernel: string } {
  const boot = bootId() ?? hostname();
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
    const socket = connect(path, () => {
      socket.destroy();
      resolve(true);
    });
    socket.on("error", (error) =>
      resolve(hasCode(error, "ECONNREFUSED", "EAGAIN") ? hasCode(error, "EAGAIN") : undefined),
    );
  });
}
