import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter } from "node:path";
import { Readable } from "node:stream";
import { CairnError, hasCode } from "../model/errors.ts";
import { type BunApi, bun, type Subprocess } from "../system/bun-api.ts";

/** Where Git works. Nothing else of the caller's environment or configuration reaches it. */
export interface GitContext {
  gitDir: string;
  objectsDir?: string;
  /** More object folders, which are only read. */
  borrowedObjectsDirs?: string[];
  workTree?: string;
  indexFile?: string;
  config?: Record<string, string>;
  protocol?: string;
  /** Lets the user's settings and credentials through after all, to reach a repository of theirs. */
  asUser?: boolean;
  /** Git dies rather than take more memory than this in one piece. */
  maxAllocationBytes?: number;
}

export interface GitProcess {
  child: ChildProcessWithoutNullStreams;
  /** Rejects with Git's own words when it fails. */
  finished: Promise<void>;
}

export class GitFailure extends Error {
  constructor(
    command: string,
    readonly exitCode: number | null,
    stderr: string,
  ) {
    super(`git ${command} failed: ${stderr.trim() || "it was stopped"}`);
  }
}

const MAX_STDERR_CHARS = 2000;

export function startGit(context: GitContext, args: string[]): GitProcess {
  const child = spawn("git", withSettings(context, args), {
    cwd: context.workTree,
    env: environment(context),
  });
  if (!child.stderr) {
    // Node made no pipes, and its error event would end the process.
    child.on("error", () => {});
    throw tooManyFiles();
  }
  let stderr = "";
  child.stderr.on("data", (chunk: Buffer) => {
    stderr = (stderr + chunk.toString()).slice(-MAX_STDERR_CHARS);
  });
  // When Git stops reading early, its exit code says why.
  child.stdin.on("error", () => {});
  const finished = new Promise<void>((resolve, reject) => {
    child.on("error", (cause) => reject(whyNotStarted(cause)));
    child.on("close", (code) =>
      code === 0 ? resolve() : reject(new GitFailure(args[0] ?? "", code, stderr)),
    );
  });
  return { child, finished };
}

/** Runs one command to its end and returns what it printed. */
export async function runGit(
  context: GitContext,
  args: string[],
  input?: string | AsyncIterable<Buffer>,
): Promise<Buffer> {
  if (bun && typeof input !== "object") return runOnBun(bun, context, args, input);
  const { child, finished } = startGit(context, args);
  const output: Buffer[] = [];
  child.stdout.on("data", (chunk: Buffer) => output.push(chunk));
  if (typeof input === "object") {
    Readable.from(input)
      .on("error", () => child.stdin.end())
      .pipe(child.stdin);
  } else child.stdin.end(input);
  await finished;
  return Buffer.concat(output);
}

async function runOnBun(api: BunApi, context: GitContext, args: string[], input?: string): Promise<Buffer> {
  let child: Subprocess;
  try {
    child = api.spawn(["git", ...withSettings(context, args)], {
      cwd: context.workTree,
      env: environment(context),
      stdio: [input ? Buffer.from(input) : "ignore", "pipe", "pipe"],
    });
  } catch (cause) {
    throw whyNotStarted(cause);
  }
  const [output, stderr] = await Promise.all([child.stdout.bytes(), child.stderr.text(), child.exited]);
  if (child.exitCode !== 0)
    throw new GitFailure(args[0] ?? "", child.exitCode, stderr.slice(-MAX_STDERR_CHARS));
  return Buffer.from(output.buffer, output.byteOffset, output.length);
}

function withSettings({ config = {} }: GitContext, args: string[]): string[] {
  return [...Object.entries(config).flatMap(([key, value]) => ["-c", `${key}=${value}`]), ...args];
}

function environment(context: GitContext): NodeJS.ProcessEnv {
  return {
    ...(context.asUser
      ? { ...process.env, GIT_TERMINAL_PROMPT: "0" }
      : { PATH: process.env.PATH, GIT_CONFIG_NOSYSTEM: "1", GIT_CONFIG_GLOBAL: "/dev/null" }),
    LC_ALL: "C",
    GIT_ATTR_NOSYSTEM: "1",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_DIR: context.gitDir,
    GIT_OBJECT_DIRECTORY: context.objectsDir,
    GIT_ALTERNATE_OBJECT_DIRECTORIES: context.borrowedObjectsDirs
      ?.map((dir) => JSON.stringify(dir))
      .join(delimiter),
    GIT_WORK_TREE: context.workTree,
    GIT_INDEX_FILE: context.indexFile,
    GIT_PROTOCOL: context.protocol,
    GIT_ALLOC_LIMIT: context.maxAllocationBytes?.toString(),
  };
}

function whyNotStarted(cause: unknown): unknown {
  if (hasCode(cause, "EMFILE", "ENFILE")) return tooManyFiles();
  if (!hasCode(cause, "ENOENT")) return cause;
  return new CairnError("failed", "Git was not found.", { hint: "Install Git 2.39 or later.", cause });
}

function tooManyFiles(): CairnError {
  return new CairnError("unavailable", "Too many files are open to start Git.", {
    hint: "Try again shortly, or raise the limit with `ulimit -n`.",
  });
}
