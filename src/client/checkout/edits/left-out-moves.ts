import { createHash } from "node:crypto";
import { join } from "node:path";
import { groupBy } from "../../../collections/group-by.ts";
import { litterReason } from "../../../model/litter.ts";
import { byPath, splitPath } from "../../../model/paths.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { statInside } from "../../folder/disk.ts";
import { IGNORED, type Skipped } from "../../folder/skip-rules.ts";
import { SIDE_FILE } from "../../folder/sqlite.ts";
import { readChunks } from "../../sdk/large-files.ts";
import type { Workspace } from "../state/workspace.ts";
import { type Scan, scan } from "./scan.ts";

/** A scan without the deletions of files that have moved to where they are left out. A `named` deletion is meant. */
export async function scanToSave(workspace: Workspace, named: string[] = []): Promise<Scan> {
  const found = await scan(workspace, named);
  const isNamed = new Set(named);
  const deleted = found.edits.filter(({ path, mine }) => !mine && !isNamed.has(path));
  const leftOut = deleted.length > 0 ? new LeftOutFiles(workspace, found.skipped) : undefined;
  if (!leftOut?.any) return found;
  const arriving = new Set(found.edits.map(({ mine }) => mine?.version.oid));
  const held = new Map<string, Skipped>();
  for (const { path, base } of deleted) {
    if (!base || arriving.has(base.oid)) continue;
    const moved = leftOut.namedLike(path) ?? (await leftOut.holding(await workspace.blobs.read(base.oid)));
    if (moved === undefined) continue;
    const reason = `it seems to have moved to ${JSON.stringify(moved)}, which is left out; name it to save its deletion`;
    held.set(path, { path, reason });
  }
  return {
    ...found,
    edits: found.edits.filter(({ path }) => !held.has(path)),
    skipped: [...found.skipped, ...held.values()].sort(byPath),
  };
}

/** The files that Cairn's own rules leave out. What `.gitignore` hides is the writer's choice. */
class LeftOutFiles {
  readonly any: boolean;
  private readonly root: string;
  private readonly newByName: Map<string, string>;
  private readonly bySize: Map<number, { path: string }[]>;
  private readonly hashes = new Map<string, string | undefined>();

  constructor(workspace: Workspace, skipped: Skipped[]) {
    this.root = workspace.root;
    const files = skipped.flatMap(({ path, reason }) => {
      const stats = reason === IGNORED || reason === SIDE_FILE ? undefined : statInside(this.root, path);
      if (!stats || stats.isDirectory()) return [];
      return { path, size: stats.isFile() ? Number(stats.size) : 0 };
    });
    const added = files.filter(({ path }) => !workspace.baseOf(path));
    this.any = files.length > 0;
    this.newByName = new Map(added.map(({ path }) => [splitPath(path)[1], path]));
    this.bySize = groupBy(
      files.filter(({ size }) => size > 0),
      ({ size }) => size,
    );
  }

  /** A name such as `.DS_Store` is in many folders, and says nothing. */
  namedLike(path: string): string | undefined {
    return litterReason(path, false) ? undefined : this.newByName.get(splitPath(path)[1]);
  }

  /** The file with this blob's bytes, or with those that it points to. */
  async holding(blob: Buffer): Promise<string | undefined> {
    const itself = { size: blob.length, oid: createHash("sha256").update(blob).digest("hex") };
    for (const { size, oid } of [itself, parsePointer(blob) ?? []].flat()) {
      for (const { path } of this.bySize.get(size) ?? []) {
        if (!this.hashes.has(path))
          this.hashes.set(path, await hashOf(join(this.root, path), size).catch(() => undefined));
        if (this.hashes.get(path) === oid) return path;
      }
    }
    return undefined;
  }
}

async function hashOf(file: string, size: number): Promise<string> {
  const sha256 = createHash("sha256");
  for await (const chunk of readChunks(file, size)) sha256.update(chunk);
  return sha256.digest("hex");
}
