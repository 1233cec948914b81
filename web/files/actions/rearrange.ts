import { CairnError, type ProjectClient } from "../../../src/client/browser.ts";
import { contractError } from "../../../src/model/contract.ts";
import { fallBackTo, hasCode } from "../../../src/model/errors.ts";
import { foldersAbove, foldName, pathViolation, splitPath } from "../../../src/model/paths.ts";
import { allPages } from "../../cairn.ts";

/** The file at a path, or all the files inside it. */
export async function filesAt(project: ProjectClient, path: string, at: number): Promise<string[]> {
  const pages = await allPages((after) => project.list(path, { at, after, recursive: true, limit: 10_000 }));
  return pages.flatMap(({ entries }) => entries.map((entry) => entry.path));
}

/** A path as it was typed, without stray slashes and spaces. */
export function tidyPath(typed: string): string {
  const names = typed.trim().split("/").filter(Boolean);
  if (names.length > 0 && names.every((name) => name !== "." && name !== "..")) return names.join("/");
  throw new CairnError("invalid", "That is no name for a file or folder.", {
    hint: "Try one like notes/plan.md.",
  });
}

async function requireFree(project: ProjectClient, path: string): Promise<void> {
  const found = await project.list(path, { limit: 1 }).catch(fallBackTo(undefined, "not-found"));
  if (found) throw taken(path);
}

/** Finds a name at fault before anything is written under it, which saving would only find afterwards. */
export async function requireNew(project: ProjectClient, path: string): Promise<void> {
  const violation = pathViolation(path);
  if (violation) throw contractError([violation]);
  for (const part of [...foldersAbove(path), path]) {
    const { entries } = await project.matchNames([...part].slice(-100).join(""), { limit: 100 });
    const twin = entries.find((entry) => foldName(entry.path) === foldName(part));
    if (twin && (part === path || twin.path !== part || twin.kind !== "folder")) throw taken(twin.path);
  }
  await requireFree(project, path);
}

function taken(path: string): CairnError {
  return new CairnError("exists", `${path} is there already.`, { hint: "Choose another name." });
}

/** One change, which never replaces a file. Edits that others make meanwhile follow the files. */
export async function move(project: ProjectClient, from: string, to: string) {
  await requireFree(project, to);
  const { seq: base } = await project.list(from, { limit: 1 });
  const paths = await filesAt(project, from, base);
  const files = paths.map((path) => ({
    path: to + path.slice(from.length),
    from: path,
    original: null,
  }));
  const verb = splitPath(from)[0] === splitPath(to)[0] ? "Rename" : "Move";
  const { seq } = await project.commit({ message: `${verb} ${from} to ${to}`, base, files });
  return { from, to, paths, base, seq };
}

export async function remove(
  project: ProjectClient,
  path: string,
  paths: string[],
  base: number,
): Promise<void> {
  const files = paths.map((path) => ({ path, delete: true as const }));
  await project.commit({ message: `Delete ${path}`, base, files }).catch((cause) => {
    if (!hasCode(cause, "conflict", "stale-base")) throw cause;
    throw new CairnError("conflict", "Someone has changed this just now, so nothing was deleted.", {
      hint: "Look at their change, then try again.",
      cause,
    });
  });
}
