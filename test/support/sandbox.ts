import { spawn } from "node:child_process";
import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { onChosenClient } from "./clients.ts";

export const CLI = resolve("dist/cairn.cjs");

/** A temporary folder with a home of its own, so that no test sees the user's login or Git settings. */
export class Sandbox {
  constructor(parent = tmpdir()) {
    this.dir = realpathSync(mkdtempSync(join(parent, "cairn-test-")));
    this.env = {
      PATH: process.env.PATH,
      HOME: join(this.dir, "home"),
      AWS_EC2_METADATA_DISABLED: "true",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
      GIT_AUTHOR_NAME: "Test",
      GIT_AUTHOR_EMAIL: "test@example.com",
      GIT_COMMITTER_NAME: "Test",
      GIT_COMMITTER_EMAIL: "test@example.com",
    };
    mkdirSync(this.env.HOME);
  }

  /** A new folder, with `files` in it. */
  folder(files = {}) {
    const dir = mkdtempSync(join(this.dir, "folder-"));
    writeFiles(dir, files);
    return dir;
  }

  /** Starts a program. The promise gives its exit code and output, and has the process as `child`. */
  run(program, args, { cwd = this.dir, env = {}, input = "", ...user } = {}) {
    const [file, ...words] = onChosenClient([program, ...args], env);
    const child = spawn(file, words, { cwd, env: { ...this.env, ...env }, ...user });
    const chunks = [];
    let stderr = "";
    child.stdout.on("data", (chunk) => chunks.push(chunk));
    child.stderr.on("data", (chunk) => {
      stderr += chunk;
    });
    child.stdin.on("error", () => {}).end(input);
    const ended = new Promise((done, fail) => {
      child.on("error", fail).on("close", (code, signal) => {
        const bytes = Buffer.concat(chunks);
        done({ code, signal, bytes, stdout: bytes.toString(), stderr });
      });
    });
    return Object.assign(ended, { child });
  }

  /** Runs stock Git, which must succeed, and gives what it printed. */
  async git(cwd, ...args) {
    const { code, stdout, stderr } = await this.run("git", args, { cwd });
    if (code !== 0) throw new Error(`git ${args.join(" ")} failed: ${stderr}`);
    return stdout.trimEnd();
  }

  remove() {
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** A null removes the file or folder. */
export function writeFiles(dir, files) {
  for (const [path, content] of Object.entries(files)) {
    if (content === null) rmSync(join(dir, path), { recursive: true });
    else {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), content);
    }
  }
}

/** The text of every file that is the project's own, by path. */
export function readFiles(dir) {
  const paths = readdirSync(dir, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dir, join(entry.parentPath, entry.name)))
    .filter((path) => !/^(\.git|_parsed|_conflicts|_knowledge)\/|^\.(rgignore|gitattributes)$/.test(path));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(dir, path), "utf8")]));
}
