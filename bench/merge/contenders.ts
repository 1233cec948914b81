import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { extname, join } from "node:path";
import { mergeFile } from "../../src/merge/merge-file.ts";
import type { Sides } from "../../src/merge/sides.ts";
import { findProgram, MissingProgram, scratch } from "../support/programs.ts";

export interface Merger {
  name: string;
  /** The formats that it is made for. By default all. */
  formats?: RegExp;
  /** Undefined for a conflict. */
  merge(path: string, sides: Sides, undo?: boolean): Promise<Buffer | undefined> | Buffer | undefined;
}

const folder = scratch().dir;
const MARKERS = /^<{7}|\(\(\(.*\)\)\)/m;

function run(
  program: string,
  path: string,
  sides: Sides,
  args: (files: Sides<string>, out: string) => string[],
) {
  const file = (name: string) => join(folder, name + extname(path).toLowerCase());
  for (const side of ["base", "theirs", "mine"] as const) writeFileSync(file(side), sides[side]);
  rmSync(file("out"), { force: true });
  const files = { base: file("base"), theirs: file("theirs"), mine: file("mine") };
  const all = args(files, file("out"));
  const env = { PATH: process.env.PATH, HOME: folder };
  const { status, stdout } = spawnSync(program, all, {
    cwd: folder,
    env,
    maxBuffer: 2 ** 28,
    timeout: 60_000,
  });
  if (status !== 0) return undefined;
  return all.includes(file("out")) ? readFileSync(file("out")) : stdout;
}

export function gitMergeFile(path: string, sides: Sides): Buffer | undefined {
  return run("git", path, sides, ({ base, theirs, mine }) => ["merge-file", "-p", theirs, base, mine]);
}

export const CAIRN: Merger = {
  name: "Cairn",
  async merge(path, sides, undo) {
    const outcome = await mergeFile(path, sides, { undo });
    return "merged" in outcome ? outcome.merged : undefined;
  },
};

const PEERS: Record<string, () => Omit<Merger, "name">> = {
  git: () => ({ merge: gitMergeFile }),
  mergiraf() {
    const program = findProgram("mergiraf");
    return {
      formats: /^(JSON$|JSON [bi]|YAML|TOML|Markdown|Nested|Python|INI|Code)/,
      merge: (path, sides) =>
        run(program, path, sides, ({ base, theirs, mine }) => ["merge", base, theirs, mine]),
    };
  },
  daff() {
    const program = findProgram("daff");
    return {
      formats: /^CSV$/,
      merge(path, sides) {
        const text = run(program, path, sides, ({ base, theirs, mine }) => [
          "merge",
          base,
          theirs,
          mine,
        ])?.toString();
        // It writes its own line endings, and a word for an empty cell.
        return text === undefined || MARKERS.test(text)
          ? undefined
          : Buffer.from(text.replace(/\r|\bNULL\b/g, ""));
      },
    };
  },
  nbdime() {
    const program = findProgram("nbmerge");
    return {
      formats: /^Notebook$/,
      merge: (path, sides) =>
        run(program, path, sides, ({ base, theirs, mine }, out) => [base, theirs, mine, "--out", out]),
    };
  },
};

export const PEER_NAMES = Object.keys(PEERS);

/** A peer that is not installed is named and left out. */
export function findPeers(names: string[]): Merger[] {
  return names.flatMap((name) => {
    try {
      return { name: name === "git" ? "git merge-file" : name, ...PEERS[name]() };
    } catch (error) {
      if (!(error instanceof MissingProgram)) throw error;
      console.log(error.message);
      return [];
    }
  });
}
