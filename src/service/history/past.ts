import { createHash, hash } from "node:crypto";
import { eachInTurns } from "../../collections/turns.ts";
import { type FileDifference, withRenames } from "../../merge/diff/renames.ts";
import { ownAttributes } from "../../merge/files/rebase-edits.ts";
import { ATTRIBUTES } from "../../model/attributes.ts";
import { fallBackTo } from "../../model/errors.ts";
import { joinPath } from "../../model/paths.ts";
import { parsePointer } from "../../model/pointer.ts";
import type { Change } from "../../model/schemas/changes.ts";
import { type Difference, sameVersion, type Version } from "../../model/version.ts";
import { type BlobSource, StagedBlobs } from "../accept/staged-blobs.ts";
import { ContentIntake } from "../content/intake.ts";
import type { ProjectView } from "../read/view.ts";

/**
 * A project's history up to one head, as its writers know it: without the server's block of `.gitattributes`.
 * It can read every version that it has handed out, whichever epoch's repository holds it.
 */
export class Past extends StagedBlobs {
  /** Holds the large files that merges have made. */
  readonly content: ContentIntake;
  /** For each blob that was handed out, a view that can read it. */
  private readonly viewOf: Map<string, ProjectView>;

  constructor(/** The files after the last change that counts. */ readonly view: ProjectView) {
    const viewOf = new Map<string, ProjectView>();
    const stored: BlobSource = {
      read: (oid) => (viewOf.get(oid) as ProjectView).read(oid),
      blobFacts: (oid) => (viewOf.get(oid) as ProjectView).blobFacts(oid),
    };
    const content = new ContentIntake(view.project, view.head.contract);
    super(stored, [], content);
    this.content = content;
    this.viewOf = viewOf;
  }

  /** The outbox rows of `seqs`, which run newest first. Neighbours are read together. */
  async changes(seqs: number[]): Promise<Change[]> {
    const ranges: { since: number; limit: number }[] = [];
    for (const seq of seqs) {
      const joined = ranges.at(-1)?.since === seq ? ranges.pop() : undefined;
      ranges.push({ since: seq - 1, limit: (joined?.limit ?? 0) + 1 });
    }
    const { cell, id } = this.view.project;
    const pages = await Promise.all(ranges.map((range) => cell.ledger.changes(id, range)));
    return pages.flatMap((page) => page.reverse());
  }

  async file(path: string, seq: number): Promise<Version | undefined> {
    const view = this.view.at(seq);
    return this.handOut(path, await view.file(path), view);
  }

  /** How the files at or inside `scope` differ between two seqs, in the order of paths. */
  async differences(from: number, to: number, scope = ""): Promise<Difference[]> {
    const [earlier, later] = [this.view.at(from), this.view.at(to)];
    const files = await later.changesSince(earlier, scope);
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

  async alterations(from: number, to: number): Promise<FileDifference[]> {
    return withRenames(await this.differences(from, to), this);
  }

  /** The real size of a file, which is 0 for none. */
  async size(version?: Version): Promise<number> {
    if (!version) return 0;
    const { size, pointer } = await this.blobFacts(version.oid);
    return pointer?.size ?? size;
  }

  /** Whether a version only adds to the end of an earlier one. No file counts as an empty one. */
  async isAppended(before: Version | undefined, after: Version): Promise<boolean> {
    if (!before) return true;
    const [shorter, longer] = await Promise.all([this.read(before.oid), this.read(after.oid)]);
    const [earlier, later] = [parsePointer(shorter), parsePointer(longer)];
    const size = earlier?.size ?? shorter.length;
    if (size > (later?.size ?? longer.length)) return false;
    if (!earlier && !later) return shorter.equals(longer.subarray(0, size));
    const sha256 = createHash("sha256");
    for await (const chunk of later && size > 0
      ? this.content.read(later, 0, size)
      : [longer.subarray(0, size)])
      sha256.update(chunk);
    return sha256.digest("hex") === (earlier?.oid ?? hash("sha256", shorter));
  }

  private async handOut(path: string, version: Version | undefined, view: ProjectView) {
    if (version) this.viewOf.set(version.oid, view);
    return path === ATTRIBUTES ? ownAttributes(version, this) : version;
  }
}

/** For a `catch`: gives `fallback` when the files lay in an archive that has been freed. */
export const ifFreed = <T>(fallback: T) => fallBackTo(fallback, "not-found");
