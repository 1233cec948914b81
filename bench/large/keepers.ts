import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { AWS_ENV, Minio } from "../../test/support/services.ts";
import { Wire } from "../../test/support/wire.ts";
import { serveGitea } from "../contenders/gitea.ts";
import { pushFirstCommit, stockGit } from "../contenders/stock-git.ts";
import { sum } from "../support/measure.ts";
import { findProgram, onExit, scratch, startCairn } from "../support/programs.ts";

/** Something that keeps the versions of a file, from a writer's folder, and may hand them to a reader's. */
export interface Keeper {
  writer: string;
  reader?: string;
  save(path: string): Promise<unknown>;
  /** Brings the reader up to date, with a pointer for a file that it has not downloaded. */
  sync?(): Promise<unknown>;
  download?(path: string): Promise<unknown>;
  /** The SHA-256 of what the save of this number, from 0, has stored. */
  hashOfVersion?(path: string, index: number): Promise<string>;
  /** Bytes so far, both ways. */
  traffic?(): { ofClients: number; toStore?: number };
  disk(): { kept: number; cache?: number };
}

export interface Setting {
  /** Counting traffic takes a relay, which is too slow for timing one long transfer. */
  isCounted: boolean;
}

const passed = (wire?: Wire) => (wire ? wire.up + wire.down : 0);

/** Allocated blocks. A file that goes while `du` runs makes it fail, after it has printed the total. */
function diskBytes(dir: string): number {
  const script = 'du -sk "$0" 2>/dev/null || true';
  return existsSync(dir) ? 1024 * Number.parseInt(`${execFileSync("sh", ["-c", script, dir])}`, 10) : 0;
}

/** A bucket on a MinIO of its own. Clients are told from the server by their signed links. */
async function startBucket({ isCounted }: Setting) {
  findProgram("minio");
  const minio = new Minio();
  onExit(() => {
    minio.child.kill("SIGKILL");
    execFileSync("rm", ["-rf", minio.dir]);
  });
  const direct = await (await minio.start()).newBucket();
  const wire = isCounted ? await Wire.before(minio.endpoint) : undefined;
  const ofClients = [];
  wire?.server.on("connection", (socket) =>
    socket.once("data", (start) => start.includes("X-Amz-Signature=") && ofClients.push(socket)),
  );
  return {
    url: direct.replace(minio.endpoint, wire?.url ?? minio.endpoint),
    dir: join(minio.dir, "data", new URL(direct).hostname),
    all: () => passed(wire),
    ofClients: () => sum(ofClients.map(({ bytesRead, bytesWritten }) => bytesRead + bytesWritten)),
  };
}

/** `cli` is another build's command, which then is both server and client. */
export async function cairnKeeper(setting: Setting, store: string, cli?: string): Promise<Keeper> {
  const bucket = store === "minio" ? await startBucket(setting) : undefined;
  const server = await startCairn(bucket ? ["--objects", bucket.url] : [], bucket ? AWS_ENV : {}, cli);
  const wire = setting.isCounted ? await Wire.before(server.url) : undefined;
  const project = await server.project();
  const env = {
    CAIRN_URL: wire?.url ?? server.url,
    CAIRN_TOKEN: (await server.agent(project, "agent")).token,
  };
  const cairn = async (cwd: string, ...args: string[]) => {
    const { code, stderr } = await server.sandbox.run(server.cli, args, { cwd, env });
    assert.equal(code, 0, stderr);
  };
  const [writer, reader] = [server.sandbox.folder(), server.sandbox.folder()];
  for (const dir of [writer, reader]) await cairn(dir, "checkout", project.name, ".");
  return {
    writer,
    reader,
    save: () => cairn(writer, "submit", "-m", "Save"),
    sync: () => cairn(reader, "sync"),
    download: (path) => cairn(reader, "download", path),
    async hashOfVersion(path, index) {
      const sha256 = createHash("sha256");
      for await (const chunk of (await project.readStream(path, { at: index + 1 })).body)
        sha256.update(chunk);
      return sha256.digest("hex");
    },
    traffic: () => ({
      ofClients: passed(wire) + (bucket?.ofClients() ?? 0),
      toStore: bucket && bucket.all() - bucket.ofClients(),
    }),
    disk() {
      const cache = diskBytes(join(server.data, "cache"));
      return { kept: diskBytes(server.data) - cache + (bucket ? diskBytes(bucket.dir) : 0), cache };
    },
  };
}

export async function giteaKeeper({ isCounted }: Setting): Promise<Keeper> {
  let wire: Wire | undefined;
  const { sandbox, createProject, dir } = await serveGitea(async (url) => {
    wire = isCounted ? await Wire.before(url) : undefined;
    return wire?.url ?? url;
  });
  const gitUrl = await createProject("bench");
  await pushFirstCommit(sandbox, gitUrl, { ".gitattributes": "data* filter=lfs -text\n" });
  const git = stockGit(sandbox, gitUrl);
  const [writer, reader] = [sandbox.folder(), sandbox.folder()];
  for (const folder of [writer, reader]) await git.checkout(folder);
  await sandbox.git(writer, "lfs", "update");
  const downloaded: string[] = [];
  const pull = (path: string) => sandbox.git(reader, "lfs", "pull", "--include", path);
  return {
    writer,
    reader,
    save: (path) => git.submit(writer, path),
    async sync() {
      await git.sync(reader);
      if (downloaded.length > 0) await pull(downloaded.join());
    },
    download: (path) => pull(path).then(() => downloaded.push(path)),
    traffic: () => ({ ofClients: passed(wire) }),
    disk: () => ({ kept: diskBytes(dir) }),
  };
}

/** A snapshot for each version, in a local repository with restic's defaults, which compress. */
export async function resticKeeper(): Promise<Keeper> {
  const [program, sandbox] = [findProgram("restic"), scratch()];
  const [writer, repository] = [sandbox.folder(), sandbox.folder()];
  const env = { RESTIC_REPOSITORY: repository, RESTIC_PASSWORD: "bench" };
  const restic = async (...args: string[]) => {
    const { code, stderr } = await sandbox.run(program, args, { cwd: writer, env });
    assert.equal(code, 0, stderr);
  };
  await restic("init");
  return { writer, save: (path) => restic("backup", path), disk: () => ({ kept: diskBytes(repository) }) };
}
