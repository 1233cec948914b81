import type { Grant } from "../../model/access.ts";
import { matchGlobs } from "../../model/glob.ts";
import { matchProtected } from "../../model/protected.ts";
import type { ProjectView } from "../read/view.ts";
import { rulesOf } from "./check.ts";

/** Whether a grant may write a path: by its role, its token's paths, and what the contract protects. */
export function writeTest(view: ProjectView, { role, paths }: Grant): (path: string) => boolean {
  const { contract, plugin } = rulesOf(view);
  const isProtected = role === "owner" ? () => false : matchProtected(contract, plugin?.protects);
  const isInScope = paths ? matchGlobs(paths) : () => true;
  return (path) => role !== "read" && isInScope(path) && !isProtected(path);
}
