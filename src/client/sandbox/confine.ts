import { execFile } from "node:child_process";
import { existsSync, realpathSync, statSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { promisify } from "node:util";
import { hasCode } from "../../model/errors.ts";

/** A read-only machine without its processes. The network stays, since agents need their models. */
const ISOLATION = [
  ["--ro-bind", "/", "/"],
  ["--dev", "/dev"],
  ["--proc", "/proc"],
  ["--unshare-pid", "--unshare-ipc", "--die-with-parent"],
  // Root could otherwise lift the mounts that hide things.
  ["--cap-drop", "ALL"],
].flat();

/** An id that is nobody's, since programs name folders in /tmp after it. */
const NOT_ROOT = ["--unshare-user", "--uid", "65533", "--gid", "65533"];

interface View {
  /** The working folder, which is writable wherever it lies. */
  dir: string;
  writable: string[];
  /** Exceptions inside `writable`. */
  readOnly: string[];
  /** Has root appear as an ordinary user, who owns root's files. */
  avoidsRoot?: boolean;
  hidden: string[];
  /** Readable, even inside a hidden folder. */
  programs: string[];
}

/** Why commands cannot be confined on this machine, if they cannot. */
export async function whyUnconfined(): Promise<string | undefined> {
  try {
    await promisify(execFile)("bwrap", [...ISOLATION, "true"]);
    return undefined;
  } catch (error) {
    if (hasCode(error, "ENOENT")) return "bubblewrap is not installed";
    return `bubblewrap does not work here (${(error as { stderr?: string }).stderr?.trim().split("\n")[0]})`;
  }
}

/** The words that go before a command to confine it. Later mounts cover earlier ones. */
export function confined({ dir, writable, readOnly, avoidsRoot, hidden, programs }: View): string[] {
  const temporary = existing(["/tmp", tmpdir()]);
  const home = existing([homedir()]).filter((path) => path !== "/" && !temporary.includes(path));
  const mount = (how: string, paths: string[]) => paths.flatMap((path) => [how, path, path]);
  const cover = (path: string) =>
    statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? ["--tmpfs", path]
      : ["--ro-bind", "/dev/null", path];
  return [
    "bwrap",
    ...ISOLATION,
    ...(avoidsRoot && process.getuid?.() === 0 ? NOT_ROOT : []),
    ...mount("--bind", temporary),
    ...mount("--ro-bind", home),
    ...mount("--bind", existing(writable)),
    ...mount("--ro-bind", existing(readOnly)),
    ...existing(hidden).flatMap(cover),
    ...mount("--ro-bind", existing(programs)),
    ...mount("--bind", [dir]),
    ...["--chdir", dir, "--"],
  ];
}

function existing(paths: string[]): string[] {
  return [...new Set(paths.filter((path) => existsSync(path)).map((path) => realpathSync(path)))];
}
