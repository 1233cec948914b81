import { eachInTurns } from "../../collections/turns.ts";
import type { Objects } from "../../git/objects.ts";
import { Snapshot } from "../../git/snapshot.ts";
import { type Alteration, withRenames } from "../../merge/diff/renames.ts";
import type { Blobs } from "../../merge/files/rebase.ts";
import { ownAttributes } from "../../merge/files/rebase-edits.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import { fallBackTo } from "../../model/errors.ts";
import { joinPath } from "../../model/paths.ts";
import type { Change } from "../../model/schemas/changes.ts";
import {
  blobId,
  type Difference,
  EMPTY_TREE,
  FOLDER,
  sameVersion,
  type Version,
} from "../../model/version.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { POOLED_WORK } from "../accept/merge-jobs.ts";
import { ContentIntake } from "../content/intake.ts";
import type { Project } from "../project.ts";

/**
 * A project's history up to one head, as its writers know it: without the server's block of `.gitattributes`.
 * It can read every version that it has handed out, whichever epoch's repository holds it.
 */
export class Past implements Blobs {
  readonly project: Project;
  readonly head: Head;
  readonly heavyWork = POOLED_WORK;
  private readonly snapshots = new Map<number, Promise<Snapshot>>();
  private readonly homes = new Map<string, Objects>();
  private readonly written = new Map<string, Buffer>();

  constructor(project: Project, head: Head) {
    this.project = project;
    this.head = head;
  }

  static async of(project: Project): Promise<Past> {
    return new Past(project, await project.head());
  }

  snapshot(seq: number): Promise<Snapshot> {
    const snapshot = this.snapshots.get(seq) ?? this.project.snapshot(this.head, seq);
    this.snapshots.set(seq, snapshot);
    return snapshot;
  }

  /** The outbox rows of `seqs`, which run newest first. Neighbours are read together. */
  async changes(seqs: number[]): Promise<Change[]> {
    const ranges: { since: number; limit: number }[] = [];
    for (const seq of seqs) {
      const joined = ranges.at(-1)?.since === seq ? ranges.pop() : undefined;
      ranges.push({ since: seq - 1, limit: (joined?.limit ?? 0) + 1 });
    }
    const { cell, id } = this.project;
    const pages = await Promise.all(ranges.map((range) => cell.ledger.changes(id, range)));
    return pages.flatMap((page) => page.reverse());
  }

  async file(path: string, seq: number): Promise<Version | undefined> {
    const snapshot = await this.snapshot(seq);
    return this.handOut(path, await snapshot.file(path), snapshot);
  }

  /** How the files at or inside `scope` differ between two seqs, in the order of paths. */
  async differences(from: number, to: number, scope = ""): Promise<Difference[]> {
    const [earlier, later] = await Promise.all([this.snapshot(from), this.snapshot(to)]);
    const { files } = await (await inside(later, scope)).changesSince(await inside(earlier, scope));
    const itself = { path: scope, before: await earlier.file(scope), after: await later.file(scope) };
    const inner = files.map((file) => ({ ...file, path: joinPath(scope, file.path) }));
    const differences: Difference[] = [];
    await eachInTurns(scope === "" ? inner : [itself, ...inner], async ({ path, ...sides }) => {
      const before = await this.handOut(path, sides.before, earlier);
      const after = await this.handOut(path, sides.after, later);
      if (!sameVersion(before, after)) differences.push({ path, before, after });
    });
    return differences;
  }

  async alterations(from: number, to: number): Promise<Alteration[]> {
    return withRenames(await this.differences(from, to), this);
  }

  async read(oid: string): Promise<Buffer> {
    return this.written.get(oid) ?? (this.homes.get(oid) as Objects).read(oid);
  }

  /** The real size of a file, which is 0 for none. */
  async size(version?: Version): Promise<number> {
    if (!version) return 0;
    const { oid } = version;
    const written = this.written.get(oid);
    if (written) return written.length;
    const { size, pointer } = await (this.homes.get(oid) as Objects).blobFacts(oid);
    return pointer?.size ?? size;
  }

  write(bytes: Buffer): string {
    const oid = blobId(bytes);
    this.written.set(oid, bytes);
    return oid;
  }

  readonly readLarge: Blobs["readLarge"] = (pointer, length) =>
    new ContentIntake(this.project, this.head.contract).readLarge(pointer, length);

  private async handOut(path: string, version: Version | undefined, { objects }: Snapshot) {
    if (version) this.homes.set(version.oid, objects);
    return path === ATTRIBUTES ? ownAttributes(version, this) : version;
  }
}

/** For a `catch`: gives `fallback` when the files lay in an archive that has been freed. */
export function ifFreed<T>(fallback: T): (error: unknown) => T {
  return fallBackTo(fallback, "not-found");
}

async function inside(snapshot: Snapshot, folder: string): Promise<Snapshot> {
  const entry = await snapshot.entry(folder);
  return new Snapshot(snapshot.objects, null, entry?.mode === FOLDER ? entry.oid : EMPTY_TREE);
}
