import { hash } from "node:crypto";
import type { Update } from "../../../api/update.ts";
import { fallBackTo } from "../../../model/errors.ts";
import { formatPointer } from "../../../model/pointer.ts";
import { blobId, FILE, sameVersion, type Version } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import { sideFile } from "../conflicts/side-files.ts";
import { scan } from "../edits/scan.ts";
import { addedLines, linesOf } from "../git-interop/line-counts.ts";
import type { Workspace } from "../state/workspace.ts";

/** The safe answer when nothing tells what a file was edited from: it comes back if it is gone, and conflicts if it differs. */
export function forgetBase(workspace: Workspace, path: string): void {
  workspace.setBase(path, undefined, "baseLost");
}

/** Without the state, only the kept blobs and `_conflicts/` tell which files lagged behind the head. */
export async function guessLostBases(
  workspace: Workspace,
  { hasStage }: { hasStage: boolean },
): Promise<void> {
  const kept = new Set(workspace.blobs.keptIds());
  const unexplained = new Set(kept);
  const others: string[] = [];
  for (const { path, base: indexed } of (await scan(workspace)).edits) {
    if (!(["base", "theirs"] as const).some((side) => statInside(workspace.root, sideFile(path, side)))) {
      others.push(path);
      continue;
    }
    const shown = (await workspace.load(sideFile(path, "base")))?.version;
    if (indexed) unexplained.delete(indexed.oid);
    if (shown && kept.has(shown.oid)) {
      unexplained.delete(shown.oid);
      workspace.setBase(path, { oid: shown.oid, mode: indexed?.mode ?? FILE });
    } else forgetBase(workspace, path);
  }
  if (unexplained.size > 0 || hasStage || workspace.index.size === 0)
    for (const path of others) forgetBase(workspace, path);
  await workspace.saveState();
}

/** Gets back the blob of each base. `all` has brought the head's; older ones come from working files or the server. */
export async function fetchLostBases(workspace: Workspace, all: Update | undefined): Promise<void> {
  const { blobs, index, git, paths } = workspace;
  blobs.dropTorn();
  for (const { path } of paths.conflicts)
    for (const side of ["base", "theirs"] as const) await workspace.load(sideFile(path, side));
  const atHead = new Set(all?.files.map(({ after }) => after?.oid));
  for (const path of new Set([...(all ? index.paths() : []), ...paths.bases.keys()])) {
    const base = workspace.baseOf(path);
    if (!base || atHead.has(base.oid) || (await blobs.read(base.oid).catch(() => undefined))) continue;
    const mine = await workspace.read(path);
    const isUnedited = typeof mine === "object" && mine.version.oid === base.oid;
    const blob = isUnedited ? mine.blob : await fromServer(workspace, path, base);
    if (blob) git.writeObject(base.oid, "blob", blob);
    else forgetBase(workspace, path);
  }
}

async function fromServer({ project, state }: Workspace, path: string, { oid }: Version) {
  if (state.head.isLost) return undefined;
  const file = await project.read(path, { at: state.head.seq }).catch(fallBackTo(undefined, "not-found"));
  if (!file) return undefined;
  const bytes = Buffer.from(file.bytes);
  const pointer = formatPointer({ oid: hash("sha256", bytes), size: bytes.length });
  return [bytes, pointer].find((blob) => blobId(blob) === oid);
}

/** A file that may have been merged with the head already is not merged again, which would double appended lines. */
export async function preventDoubleMerge(workspace: Workspace, { files }: Update): Promise<void> {
  const { blobs } = workspace;
  const arriving = new Map(files.map(({ path, after }) => [path, after]));
  for (const path of new Set([...arriving.keys(), ...workspace.paths.behind()])) {
    const theirs = arriving.has(path) ? arriving.get(path) : workspace.index.get(path);
    const [base, mine] = [workspace.baseOf(path), await workspace.read(path)];
    if (!theirs || typeof mine !== "object" || sameVersion(mine.version, base)) continue;
    if (sameVersion(mine.version, theirs)) workspace.setBase(path, theirs);
    else {
      const has = linesOf(mine.blob);
      const added = addedLines(await blobs.bytesOf(base), await blobs.bytesOf(theirs));
      if (added.some((line) => line !== "" && has.has(line))) forgetBase(workspace, path);
    }
  }
}
