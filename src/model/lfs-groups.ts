// Git tries every rule of `.gitattributes` on every file, so a rule for each of N large files makes a clone take N² steps.
import { foldersAbove, splitPath } from "./paths.ts";

/** One rule for the files of a folder, at any depth, whose names match a pattern in any letter case. */
export interface Group {
  /** The root is "". */
  folder: string;
  /** In lower case: `*.csv`, `data.csv` or `*`. */
  pattern: string;
  inLfs: boolean;
}

/** Names with other characters would need escapes, and Git folds the case of no others. */
export const extensionPattern = (name: string) =>
  /\.[\w-]{1,32}$/.exec(name)?.[0].toLowerCase().replace(".", "*.");
export const namePattern = (name: string) => (/^[\w.-]{1,64}$/.test(name) ? name.toLowerCase() : undefined);
export const anyPattern = () => "*";

/** What the last group that matches a path says of it. */
export function matchGroups(groups: readonly Group[]): (path: string) => boolean | undefined {
  const byPattern = new Map<string | undefined, Map<string, number>>();
  for (const [index, { folder, pattern }] of groups.entries())
    byPattern.set(pattern, (byPattern.get(pattern) ?? new Map()).set(folder, index));
  return (path) => {
    if (groups.length === 0) return undefined;
    const [, name] = splitPath(path);
    let last = -1;
    for (const patternOf of [extensionPattern, namePattern, anyPattern]) {
      const folders = byPattern.get(patternOf(name));
      for (const folder of folders ? ["", ...foldersAbove(path)] : [])
        last = Math.max(last, folders?.get(folder) ?? -1);
    }
    return groups[last]?.inLfs;
  };
}
