import { matchPatterns } from "../model/glob.ts";

/**
 * ripgrep's `--glob`, which reads as a line of `.gitignore` does: without a slash it matches a name at any depth,
 * and the last that matches decides. Beyond ripgrep, a folder's plain name covers all that is in it.
 */
export function matchFileGlobs(globs: string[]): (path: string) => boolean {
  const rules = globs.map(ruleOf).reverse();
  const needsMatch = rules.some(({ excludes }) => !excludes);
  const folders = new Map<string, boolean | undefined>([["", undefined]]);
  /** False if it or one above it is excluded, true if one is named, and otherwise nothing. */
  const judgeFolder = (folder: string): boolean | undefined => {
    if (!folders.has(folder)) {
      const above = judgeFolder(parentOf(folder));
      const rule = rules.find(({ matches }) => matches(folder));
      folders.set(folder, above !== false && !rule?.excludes && (rule?.isPlainName || above));
    }
    return folders.get(folder);
  };
  return (path) => {
    const inFolder = judgeFolder(parentOf(path));
    if (inFolder === false) return false;
    const rule = rules.find(({ matches, onlyFolders }) => !onlyFolders && matches(path));
    return rule ? !rule.excludes : (inFolder ?? !needsMatch);
  };
}

function ruleOf(glob: string) {
  const excludes = glob.startsWith("!");
  const body = glob.slice(Number(excludes)).replace(/(?<=.)\/$/, "");
  const pattern = body.includes("/") ? body.replace(/^\.?\//, "") : `**/${body}`;
  return {
    excludes,
    onlyFolders: glob.endsWith("/"),
    isPlainName: !/[*?[{][^/]*$/.test(body),
    // `docs/**` is what lies in that folder, and not the folder.
    matches: matchPatterns([pattern.replace(/\/\*\*$/, "/**/*") || "**"]),
  };
}

const parentOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf("/")));
