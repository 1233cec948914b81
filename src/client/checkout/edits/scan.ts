import type { Blobs } from "../../../merge/files/rebase.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import type { Violation } from "../../../model/errors.ts";
import { byPath } from "../../../model/paths.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import { readText } from "../../../system/files.ts";
import { type LocalEdit, OBSTACLES, whyNotSavable } from "../../folder/local-edit.ts";
import { CLOCK_SLACK_MS, halfWritten, listOpenFiles } from "../../folder/open-files.ts";
import type { Skipped } from "../../folder/skip-rules.ts";
import { databaseOf, isSideFile, SIDE_FILE } from "../../folder/sqlite.ts";
import { setupList } from "../state/state.ts";
import type { Workspace } from "../state/workspace.ts";
import { listNames } from "./list-names.ts";

export interface Scan {
  /** What a submit would save. */
  edits: LocalEdit[];
  skipped: Skipped[];
  /** Those of `skipped` that the contract would refuse. */
  refused: Violation[];
  /** Large files that were written again, with the bytes that they have at the head. */
  sameLarge: string[];
}

/** Finds the writer's own work. `named` paths are looked at even where a rule would leave them out. */
export async function scan(workspace: Workspace, named: string[] = []): Promise<Scan> {
  const { root, blobs, state } = workspace;
  const startedAt = new Date(Date.now() - CLOCK_SLACK_MS);
  // Git looks at every file's times while we list the folders.
  const [touched, { added, gone, skipped: passedOver }, writers] = await Promise.all([
    workspace.git.touchedFiles(workspace.own("index")),
    (async () => listNames(workspace, named))(),
    (async () => listOpenFiles(root))(),
  ]);
  const fromSetup = new Set(passedOver.length > 0 ? readText(setupList(root))?.split("\n") : []);
  const skipped = passedOver.filter(({ path }) => !fromSetup.has(path));
  const result: Scan = { edits: [], skipped, refused: [], sameLarge: [] };
  const isGone = new Set(gone);
  const isAdded = new Set(added);
  // A database's newest rows may be in its side files alone.
  const databases = skipped.flatMap(({ path, reason }) => (reason === SIDE_FILE ? databaseOf(path) : []));
  for (const path of [
    ...new Set([...touched, ...workspace.paths.bases.keys(), ...gone, ...added, ...databases]),
  ].sort()) {
    const indexed = workspace.index.get(path);
    const isThere = !isGone.has(path) && (isAdded.has(path) || workspace.baseOf(path));
    const mine = isThere ? await workspace.read(path) : undefined;
    if (typeof mine === "object") await workspace.observer?.review(path, mine);
    const base = workspace.baseOf(path);
    const isAsIndexed = typeof mine === "object" && sameVersion(mine.version, indexed);
    if (typeof mine === "object" && path === ATTRIBUTES) blobs.remember(mine.version.oid, mine.blob);
    if (isAsIndexed && mine.large && !workspace.paths.bases.has(path) && !databases.includes(path))
      result.sameLarge.push(path);
    if (indexed)
      workspace.indexUpdates.set(path, { version: indexed, stats: isAsIndexed ? mine.stats : undefined });

    if (typeof mine === "string") skipped.push({ path, reason: OBSTACLES[mine] });
    else if (
      sameVersion(mine?.version, base) ||
      (path === ATTRIBUTES && (await differOnlyInBlock(blobs, base, mine?.version)))
    )
      continue;
    else if (mine && isSideFile(root, path)) skipped.push({ path, reason: SIDE_FILE });
    else {
      const refusal = mine && whyNotSavable(path, mine, state.contract);
      if (refusal) result.refused.push(refusal);
      else result.edits.push({ path, base, mine });
    }
  }
  const busy = halfWritten(root, result.edits, writers);
  result.edits = result.edits.filter(({ path }) => !busy.has(path));
  for (const path of busy) skipped.push({ path, reason: OBSTACLES["being-written"] });
  for (const { path, detail } of result.refused) skipped.push({ path, reason: detail });
  skipped.sort(byPath);
  workspace.checkedAt ??= startedAt;
  return result;
}

/** Whether two versions of `.gitattributes` differ only in the block that the server writes, which is no edit. */
export async function differOnlyInBlock(
  blobs: Blobs,
  one: Version | undefined,
  other: Version | undefined,
): Promise<boolean> {
  const { ownAttributes } = await import("../../../merge/files/rebase-edits.ts");
  return sameVersion(await ownAttributes(one, blobs), await ownAttributes(other, blobs));
}
