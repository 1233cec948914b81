import { hash } from "node:crypto";
import { bytesOf } from "../src/client/sdk/http/transport.ts";
import type { ProjectClient } from "../src/client/sdk/project-client.ts";
import type { Change } from "../src/model/schemas/changes.ts";
import { readFiles } from "../test/support/sandbox.ts";
import type { LargeVersion } from "./history.ts";
import { digestOf, RECORD_FILES } from "./records.ts";
import { PROJECT, type Run } from "./run.ts";

/** What the servers kept, as the API and stock Git each tell it. */
export interface Evidence {
  epoch: number;
  outbox: Pick<Change, "seq" | "commit" | "message" | "paths">[];
  /** Oldest first. */
  commits: Pick<Change, "commit" | "message" | "paths">[];
  /** The text of each file in a fresh clone. */
  files: Record<string, string>;
  /** The real bytes of the binary files in it. */
  binaries: Map<string, Buffer>;
  /** By the id of each change that edited a large file: the hashes of that version and its range, as they read now. */
  largeVersions: Map<string, string[]>;
  /** By the id of each change to a file of records: the digest of that version, as it reads now. */
  recordVersions: Map<string, string>;
  /** What `git fsck --strict` said of each repository that it failed. */
  damage: string[];
}

export async function gatherEvidence(run: Run): Promise<Evidence> {
  const { deployment, sandbox, history } = run;
  const project = run.admin().project(PROJECT);
  const outbox: Evidence["outbox"] = [];
  for (let since = 0; since !== undefined; ) {
    const page = await project.changes({ since });
    for (const { seq, commit, message, paths } of page.changes) outbox.push({ seq, commit, message, paths });
    since = page.next;
  }

  const clone = sandbox.folder();
  const origin = deployment.urls()[0].replace("//", `//cairn:${deployment.adminToken}@`);
  await sandbox.git(clone, "clone", "--quiet", origin + project.gitPath, ".");
  const log = await sandbox.git(
    clone,
    "log",
    "--reverse",
    "--no-renames",
    "--name-only",
    "--format=%x00%H%n%s",
  );
  const commits = log
    .split("\0")
    .slice(1)
    .map((entry) => {
      const [commit, message, ...paths] = entry.split("\n");
      return { commit, message, paths: paths.filter((path) => path && path !== ".gitattributes") };
    });

  const files = readFiles(clone);
  const binaries = new Map();
  for (const { binary } of history.attempts) {
    if (binary && binary in files) binaries.set(binary, Buffer.from((await project.read(binary)).bytes));
  }

  const [largeVersions, recordVersions] = [new Map(), new Map()];
  const edits = new Map(
    history.attempts.filter((one) => one.large || one.records).map((one) => [one.id, one]),
  );
  for (const { message, seq } of outbox) {
    const { large, records } = edits.get(message) ?? {};
    if (large) largeVersions.set(message, await readBack(project, large, seq));
    if (records) recordVersions.set(message, await digestAt(project, records.path, seq));
  }

  const damage = [];
  for (const cwd of deployment.repositories()) {
    const { code, stdout, stderr } = await sandbox.run("git", ["fsck", "--strict", "--no-dangling"], { cwd });
    if (code !== 0) damage.push(stdout + stderr);
  }
  return {
    epoch: (await project.state()).epoch,
    outbox,
    commits,
    files,
    binaries,
    largeVersions,
    recordVersions,
    damage,
  };
}

function digestAt(project: ProjectClient, path: string, at: number): Promise<string> {
  const file = RECORD_FILES.find((one) => one.path === path);
  return project
    .read(path, { at })
    .then(({ bytes }) => digestOf(file, Buffer.from(bytes)))
    .catch(String);
}

function readBack(project: ProjectClient, { path, range }: LargeVersion, at: number): Promise<string[]> {
  const read = (headers?: Record<string, string>) =>
    project.connection
      .request(project.requestFor("readFile", { params: { path }, query: { at }, headers }), bytesOf)
      .then((bytes) => hash("sha256", bytes), String);
  return Promise.all([read(), read({ range: `bytes=${range.start}-${range.end - 1}` })]);
}
