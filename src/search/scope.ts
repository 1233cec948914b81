import { asScope, withinAny } from "../model/paths.ts";
import { matchFileGlobs } from "./globs.ts";

export type IsAsked = (file: { path: string }) => boolean;

/** The files that a query covers: all, if it has no paths. As in ripgrep, one that is named is covered whatever the globs say. */
export function scopeOf({ paths = [], globs = [] }: { paths?: string[]; globs?: string[] }): IsAsked {
  if (paths.length === 0 && globs.length === 0) return () => true;
  const named = new Set(paths.map(asScope));
  const isWithin = named.size > 0 ? withinAny(named) : () => true;
  const matches = globs.length > 0 ? matchFileGlobs(globs) : () => true;
  return ({ path }) => isWithin(path) && (named.has(path) || matches(path));
}
