import pMap from "p-map";
import { Snapshot } from "../../git/snapshot.ts";
import type { SourceCommit, SourceRepository } from "../../git/source-repository.ts";
import { CairnError, type Violation } from "../../model/errors.ts";
import type { FileChange } from "../../model/schemas/changes.ts";
import type { Contract } from "../../model/schemas/contract.ts";
import { refusedSecretIn } from "../../model/secrets.ts";
import { LargeFiles, type OnProgress } from "../sdk/large-files.ts";
import type { ProjectClient } from "../sdk/project-client.ts";
import { splitIntoRequests } from "./create-from.ts";
import { readSourceFile } from "./source-file.ts";

const FILES_AT_ONCE = 16;
const MAX_MESSAGE_CHARS = 60_000;

/** Sends commits, oldest first, as ordinary changes. A version that is refused is left out, as if deleted. */
export class GitImport {
  /** Each path that was left out at some point, and why. */
  readonly skipped = new Map<string, string>();
  seq = 0;
  changes = 0;
  private readonly largeFiles: LargeFiles;
  private readonly present = new Set<string>();
  private previous: string | null = null;

  constructor(
    private readonly source: SourceRepository,
    private readonly project: ProjectClient,
    private readonly contract: Contract,
    onProgress?: OnProgress,
  ) {
    this.largeFiles = new LargeFiles(project, onProgress);
  }

  async add(commit: SourceCommit): Promise<void> {
    const { source, contract } = this;
    const [before, after] = await Promise.all([
      Snapshot.at(source.objects, this.previous),
      Snapshot.at(source.objects, commit.id),
    ]);
    this.previous = commit.id;
    const read = await pMap(
      (await after.changesSince(before)).files,
      async ({ path, after: version }) => ({
        path,
        ...(version && (await readSourceFile(source, path, version, contract))),
      }),
      { concurrency: FILES_AT_ONCE },
    );
    await this.largeFiles.upload(read.flatMap(({ upload }) => upload ?? []));
    // Deletions go first, since a file may take the place of a folder.
    const files = [
      ...read.flatMap(({ path, change, refusal }) => (change ? [] : this.leaveOut(path, refusal))),
      ...read.flatMap(({ change }) => change ?? []),
    ];
    for (const part of splitIntoRequests(files)) await this.send(this.messageFor(commit), part);
  }

  private async send(message: string, all: FileChange[]): Promise<void> {
    for (let files = all; files.length > 0; ) {
      try {
        const { seq, paths } = await this.project.commit({ message, files });
        this.seq = seq;
        if (paths.length > 0) this.changes++;
        for (const file of files) this.present[file.delete ? "delete" : "add"](file.path);
        return;
      } catch (error) {
        const refusals = refusalsIn(error);
        const isRefused = (file: FileChange) => !file.delete && refusals.has(file.path);
        // Such as a limit on the whole project.
        if (!files.some(isRefused)) throw error;
        files = files.flatMap((file) =>
          isRefused(file) ? this.leaveOut(file.path, refusals.get(file.path)) : [file],
        );
      }
    }
  }

  private leaveOut(path: string, reason?: string): FileChange[] {
    if (reason) this.skipped.set(path, reason);
    return this.present.has(path) ? [{ path, delete: true, overwrite: true }] : [];
  }

  /** A change's actor is always whoever holds the token, so the commit's own author goes in trailers. */
  private messageFor({ id, author, date, message }: SourceCommit): string {
    const secret = refusedSecretIn(message, this.contract);
    const text = secret
      ? `A message that held ${secret} was left out`
      : message.slice(0, MAX_MESSAGE_CHARS) || "No message";
    return `${text}\n\nOriginal-author: ${author}\nOriginal-date: ${date}\nOriginal-commit: ${id}`.toWellFormed();
  }
}

/** Names that collide are refused in pairs, the newcomer first. The other one may stay. */
function refusalsIn(error: unknown): Map<string, string> {
  const violations = (error instanceof CairnError && error.code === "contract" && error.violations) || [];
  const collides = ({ rule }: Violation) => rule === "name-collision";
  const refused = [
    ...violations.filter((found) => !collides(found)),
    ...violations.filter(collides).filter((_, index) => index % 2 === 0),
  ];
  return new Map(refused.map(({ path, detail }) => [path, detail]));
}
