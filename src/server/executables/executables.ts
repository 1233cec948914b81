import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, stat } from "node:fs/promises";
import { join } from "node:path";
import pLimit from "p-limit";
import type { Logger } from "pino";
import { CairnError } from "../../model/errors.ts";
import type { Platform } from "../../system/bun.ts";
import { readText, removeFolder, replaceFile } from "../../system/files.ts";
import type { DataFolder } from "../data-folder.ts";
import { bunVersion, INPUTS, makeExecutable } from "./make.ts";

const RETRY_MS = 5 * 60_000;
const MAKE_MS = 10 * 60_000;

interface Executable {
  /** It is gzipped. */
  file: string;
  sha256: string;
}

/**
 * The client's executables, each made when it is first asked for and then kept. Anyone may ask, so only one is made
 * at a time, and one that failed is not tried again for a while.
 */
export class Executables {
  private readonly making = new Map<Platform, Promise<Executable>>();
  private readonly inTurn = pLimit(1);
  private readonly cache: string;
  private version?: Promise<string>;

  constructor(
    readonly distDir: string,
    private readonly data: Pick<DataFolder, "cache" | "scratch">,
    private readonly log: Logger,
    private readonly closing: AbortSignal,
  ) {
    this.cache = join(data.cache, "executables");
  }

  async get(platform: Platform): Promise<Executable> {
    this.version ??= hashOfInputs(this.distDir);
    const file = join(this.cache, `${platform}_${bunVersion(platform)}_${await this.version}.gz`);
    const sha256 = readText(`${file}.sha256`);
    if (sha256 && existsSync(file)) return { file, sha256 };
    const making = this.making.get(platform) ?? this.inTurn(() => this.make(platform, file));
    this.making.set(platform, making);
    return making;
  }

  private async make(platform: Platform, file: string): Promise<Executable> {
    const dir = join(this.data.scratch, `executable-${platform}`);
    try {
      for (const folder of [dir, this.cache]) await mkdir(folder, { recursive: true });
      const signal = AbortSignal.any([this.closing, AbortSignal.timeout(MAKE_MS)]);
      const made = await makeExecutable(platform, { distDir: this.distDir, dir, signal });
      for (const name of await readdir(this.cache))
        if (name.startsWith(`${platform}_`)) await removeFolder(join(this.cache, name));
      await rename(made.file, file);
      replaceFile(`${file}.sha256`, made.sha256, { sync: true });
      this.making.delete(platform);
      return { file, sha256: made.sha256 };
    } catch (err) {
      this.log.error({ err, platform }, "making the client's executable failed");
      setTimeout(() => this.making.delete(platform), RETRY_MS).unref();
      throw new CairnError("not-found", `This server could not make the executable for ${platform}.`, {
        hint: "Its log has the cause. The client for Node is at /cairn.cjs.",
      });
    } finally {
      await removeFolder(dir);
    }
  }
}

async function hashOfInputs(distDir: string): Promise<string> {
  const hash = createHash("sha256");
  const add = async (path: string) => {
    if ((await stat(path)).isFile()) hash.update(await readFile(path));
    else for (const name of (await readdir(path)).sort()) await add(join(path, name));
  };
  for (const input of INPUTS) await add(join(distDir, input));
  return hash.digest("hex").slice(0, 16);
}
