import { readFileSync } from "node:fs";
import { join } from "node:path";
import { leftoverMarker } from "../../../merge/files/markers.ts";
import { CairnError } from "../../../model/errors.ts";
import { FILE, SYMLINK, sameVersion, type Version } from "../../../model/version.ts";
import { fingerprint, statInside } from "../../folder/disk.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import type { Step } from "../apply/journal.ts";
import { keepCopy } from "../apply/swap.ts";
import type { OpenConflict } from "../state/path-states.ts";
import type { Workspace } from "../state/workspace.ts";
import { isWhole, listConflicts } from "./list.ts";
import { mergeOne } from "./merge-one.ts";
import { otherVersions, sideFile } from "./side-files.ts";

/** Plans to replace each working file with a merge: one in which it wins each clash, or the one made by hand. */
export async function takeMerge(
  workspace: Workspace,
  chosen: OpenConflict[],
  resolution: "mine" | "merged",
  keptDir: string,
): Promise<Step[]> {
  const steps: Step[] = [];
  const replaced: string[] = [];
  for (const conflict of chosen) {
    const { path } = conflict;
    const mine = await workspace.read(path);
    if (mine === "being-written") throw inUse(JSON.stringify(path));
    const file = typeof mine === "object" ? mine : undefined;
    if (file) workspace.blobs.remember(file.version.oid, file.blob);
    // The old name of a file that the writer moved has no merge of its own.
    if (!file && chosen.some(({ move }) => move && sameVersion(move.base, workspace.baseOf(path)))) continue;
    const version =
      resolution === "merged"
        ? await handMerge(workspace, conflict, file)
        : file && (await mineWinning(workspace, conflict, file));
    if (!version) continue;
    steps.push(...(await stepsTo(workspace, conflict, file, version)));
    if (resolution === "merged" && file && !sameVersion(file.version, version)) replaced.push(path);
  }
  for (const path of replaced) keepCopy(workspace.git, path, join(keptDir, path));
  return steps;
}

export function inUse(names: string): CairnError {
  return new CairnError("failed", `${names} is in use or read-only, so its conflict stays open.`, {
    hint: "Close the program that has it open, then resolve again.",
  });
}

/** Undefined where the file clashes whole, and so stays as it is. */
async function mineWinning(workspace: Workspace, conflict: OpenConflict, { version: mine }: LocalFile) {
  const { to, base, theirs } = otherVersions(workspace, conflict);
  if (!theirs) return undefined;
  // Once they are read from `_conflicts/`, large ones need not be downloaded again.
  for (const side of isWhole(conflict) ? [] : (["base", "theirs"] as const))
    await workspace.read(sideFile(conflict.path, side));
  // Whoever has edited the file since may have copied their edits into it.
  const options = {
    winner: "mine",
    agree: mine.oid !== conflict.mine,
    inPartsOnly: !isWhole(conflict),
  } as const;
  const edit = { path: to, base, mine, isBlind: workspace.paths.isUnrelated(to) };
  const { files, conflicts } = await mergeOne(edit, theirs, workspace.blobs, options);
  const [now] = conflicts;
  if (!now || isWhole(conflict)) return files.get(to);
  // Their other edits must not be dropped, as they would be if the file has since stopped parsing.
  throw new CairnError(
    "failed",
    `Their other edits of ${JSON.stringify(conflict.path)} cannot be kept. ${now.reason}`,
    {
      hint: "Edit your file and resolve again, or take it as it is with `--mine --whole`.",
    },
  );
}

async function handMerge(workspace: Workspace, conflict: OpenConflict, mine: LocalFile | undefined) {
  const { root, blobs } = workspace;
  const read = (name: string) =>
    statInside(root, name)?.isFile() ? readFileSync(join(root, name)) : undefined;
  const name = sideFile(conflict.path, "merged");
  const merged = read(name);
  if (!merged) {
    throw new CairnError("not-found", `There is no ${JSON.stringify(name)}.`, {
      hint: "Save your merge under that name, or choose `--mine`, `--theirs` or `--both`.",
    });
  }
  const [base, theirs] = (["base", "theirs"] as const).map((side) => read(sideFile(conflict.path, side)));
  const own = mine && mine.version.oid === conflict.mine ? read(conflict.path) : undefined;
  const marker = leftoverMarker(merged, { base, theirs, mine: own });
  if (marker) {
    throw new CairnError(
      "conflict",
      `${JSON.stringify(name)} still has a conflict marker, in line ${marker.line}.`,
      {
        hint: "Keep what is meant at each clash, delete the marker lines, and resolve again. If the line is meant, copy the file over yours and use `--mine --whole`.",
        conflicts: listConflicts(workspace).filter(({ path }) => path === conflict.path),
      },
    );
  }
  const mode = mine && mine.version.mode !== SYMLINK ? mine.version.mode : FILE;
  return { oid: blobs.write(merged), mode };
}

/** Where they have moved the file, the merge goes to its new name, if that still holds it. */
async function stepsTo(
  workspace: Workspace,
  { path, move }: OpenConflict,
  mine: LocalFile | undefined,
  version: Version,
): Promise<Step[]> {
  const step = (at: string, file: LocalFile | undefined, to: Version | null): Step => ({
    path: at,
    version: to,
    expected: fingerprint(file?.stats),
    base: workspace.baseOf(at) ?? null,
    hasEdit: true,
  });
  const there = move && mine && move.to !== path ? await workspace.read(move.to) : undefined;
  if (!move || !there) return sameVersion(mine?.version, version) ? [] : [step(path, mine, version)];
  if (typeof there === "string" || !sameVersion(there.version, workspace.baseOf(move.to))) {
    const [from, to] = [path, move.to].map((name) => JSON.stringify(name));
    throw new CairnError("failed", `They moved ${from} to ${to}, and you have edited both.`, {
      hint: `Finish the merge in ${to}, and resolve ${from} with \`--theirs\`. \`--mine --whole\` keeps both files.`,
    });
  }
  const steps = [step(path, mine, null), { ...step(move.to, there, version), endsMove: true }];
  workspace.setBase(move.to, move.theirs);
  return steps;
}
