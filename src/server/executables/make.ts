import { execFile } from "node:child_process";
import { createHash, type Hash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { cp } from "node:fs/promises";
import { dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { createGzip } from "node:zlib";
import manifest from "../../../package.json" with { type: "json" };
import { BUN_ENVIRONMENT, BUN_PACKAGES, installedBuns, type Platform, workingBun } from "../../system/bun.ts";
// Copied from package-lock.json, which an installed package lacks. A test compares them.
import CHECKSUMS from "./bun-checksums.json" with { type: "json" };

/** What goes into an executable, in dist/: the program, then what it reads when it needs it. */
export const INPUTS = ["bun/executable.js", "parsers", "mcp.js"] as const;

const CHUNK_BYTES = 1024 ** 2;
const run = promisify(execFile);

interface Work {
  distDir: string;
  /** An empty folder. */
  dir: string;
  signal: AbortSignal;
}

/** Writes the gzipped executable for a platform. The checksum is that of the executable itself. */
export async function makeExecutable(
  platform: Platform,
  work: Work,
): Promise<{ file: string; sha256: string }> {
  const { distDir, dir, signal } = work;
  const root = dirname(distDir);
  const bun = await workingBun(root);
  if (!bun) throw new Error("No Bun that runs on this server is installed.");
  const target =
    installedBuns(root).find((one) => one.platform === platform)?.file ?? (await fetchBun(platform, work));
  const [program, ...assets] = INPUTS;
  // Bun writes in the folder that it works in, and dist/ may be read-only.
  await cp(join(distDir, program), join(dir, "cairn.js"));
  for (const asset of assets) await cp(join(distDir, asset), join(dir, asset), { recursive: true });
  const flags = [
    ...["--compile", "--bytecode", "--minify-whitespace", "--outfile=cairn"],
    ...[`--target=bun-${platform}`, `--compile-executable-path=${target}`],
    // Otherwise a project's files could set its variables, or load code into it.
    ...["dotenv", "bunfig", "tsconfig", "package-json"].map((name) => `--no-compile-autoload-${name}`),
    ...assets.map((asset) => `--asset=${asset}`),
  ];
  await run(bun, ["build", ...flags, "cairn.js"], { cwd: dir, env: BUN_ENVIRONMENT, signal });

  const file = join(dir, "cairn.gz");
  const hash = createHash("sha256");
  const gzip = createGzip({ level: 3, chunkSize: CHUNK_BYTES });
  await pipeline(hashed(join(dir, "cairn"), hash), gzip, createWriteStream(file, { flush: true }), {
    signal,
  });
  return { file, sha256: hash.digest("hex") };
}

export function bunVersion(platform: Platform): string {
  return manifest.optionalDependencies[BUN_PACKAGES[platform]];
}

/** npm installs only this machine's Bun. Another's comes from the registry that npm is set to use. */
async function fetchBun(platform: Platform, { dir, signal }: Work): Promise<string> {
  const name = BUN_PACKAGES[platform];
  const pack = [
    "pack",
    "--silent",
    "--ignore-scripts",
    "--fetch-retries=0",
    `${name}@${bunVersion(platform)}`,
  ];
  const archive = join(dir, (await run("npm", pack, { cwd: dir, signal })).stdout.trim());
  const hash = createHash("sha512");
  for await (const _ of hashed(archive, hash));
  if (`sha512-${hash.digest("base64")}` !== CHECKSUMS[name])
    throw new Error(`The registry's ${name} is not the one that this Cairn was released with.`);
  await run("tar", ["-xzf", archive, "package/bin/bun"], { cwd: dir, signal });
  return join(dir, "package/bin/bun");
}

async function* hashed(file: string, hash: Hash): AsyncGenerator<Buffer> {
  for await (const chunk of createReadStream(file, { highWaterMark: CHUNK_BYTES })) {
    hash.update(chunk);
    yield chunk;
  }
}
