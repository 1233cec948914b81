import { LRUCache } from "lru-cache";
import picomatch from "picomatch";
import { foldName, withinAny } from "./paths.ts";

/** Each wildcard and each choice multiplies the worst time of a match, so their number is bounded. */
export function isAffordableGlob(glob: string): boolean {
  const count = (pattern: RegExp, text = glob) => text.match(pattern)?.length ?? 0;
  return (
    count(/\*+/g) <= 5 &&
    count(/\*\*/g) <= 2 &&
    count(/\{/g) <= 3 &&
    glob.split("/").every((name) => count(/\*+/g, name) <= 3)
  );
}

type Matcher = (path: string) => boolean;

/** Stands in for a backslash, runs of which make picomatch loop for ever. No path holds it. */
const BACKSLASH = "\x01";
/** No path holds this either. */
const NOTHING = "\x02";

const compiled = new LRUCache<string, Matcher>({ max: 2000 });

/**
 * The one meaning of the globs that users write. They run from the project's root, in any letter case.
 * A name covers a file, or a folder with all that is in it. `!` excludes, wherever it stands in the list,
 * and a list of nothing but exclusions starts from everything.
 */
export function matchGlobs(globs: string[]): Matcher {
  const { included, excluded } = splitGlobs(globs);
  const [includes, excludes] = [included.map(matchOne), excluded.map(matchOne)];
  return (path) => {
    const folded = foldName(path);
    return includes.some((matches) => matches(folded)) && !excludes.some((matches) => matches(folded));
  };
}

/** The exclusions come without their `!`. */
export function splitGlobs(globs: string[]): { included: string[]; excluded: string[] } {
  const included = globs.filter((glob) => !isExclusion(glob));
  const excluded = globs.filter(isExclusion).map((glob) => glob.slice(1));
  return { included: included.length === 0 && excluded.length > 0 ? ["**"] : included, excluded };
}

export const isExclusion = (glob: string) => glob.startsWith("!");

function matchOne(glob: string): Matcher {
  const pattern = patternOf(glob);
  // A folder may well be called "[old] drafts".
  const isNamed = withinAny([plainName(glob)]);
  const matches = matchPatterns([pattern, `${namesOnly(pattern)}/**`]);
  // Whatever picomatch makes of a malformed glob, it must not lead out of the folder that the glob starts with.
  const start = literalStart(pattern);
  return (path) => isNamed(path) || (path.startsWith(start) && matches(path));
}

/** Leaves out the choices whose last part has a wildcard: `notes/*` means files, and names no folder. */
function namesOnly(pattern: string): string {
  const parts = pattern.match(/\\.|./gs) ?? [];
  const afterBraces: boolean[] = [];
  let isLast = true;
  for (let index = parts.length - 1; index >= 0; index--) {
    const part = parts[index];
    if (part === "/") isLast = false;
    else if (part === "}") afterBraces.push(isLast);
    else if (part === ",") isLast = afterBraces.at(-1) ?? isLast;
    else if (part === "{") isLast = afterBraces.pop() ?? isLast;
    else if (isLast && (part === "*" || part === "?")) parts[index] = NOTHING;
  }
  return parts.join("");
}

/** Matches whole paths exactly, hidden names included, as Git's own files need. `*` stays within a name and `**` spans folders. */
export function matchPatterns(patterns: string[], options: { nobrace?: boolean } = {}): Matcher {
  const key = JSON.stringify([patterns, options]);
  let matcher = compiled.get(key);
  if (!matcher) {
    const matches = picomatch(patterns.map(forPicomatch), {
      dot: true,
      noextglob: true,
      nonegate: true,
      ...options,
    });
    matcher = (path) => matches(path.replaceAll("\\", BACKSLASH));
    compiled.set(key, matcher);
  }
  return matcher;
}

/** Round brackets, bars, plus signs and quotes are common in file names, and mean nothing in a glob. */
function forPicomatch(glob: string): string {
  return glob.replace(/\\.?|[()|+"]/gs, (found) => {
    if (found === "\\" || found === "\\\\") return BACKSLASH;
    return found.length === 1 ? `\\${found}` : found;
  });
}

const fromRoot = (glob: string) =>
  foldName(glob)
    .replace(/^\.?\//, "")
    .replace(/^\\!/, "!");

/** A glob in the form in which it is matched. */
export const patternOf = (glob: string) => fromRoot(glob).replace(/(^|\/)$/, "$1**");

/** The file or folder that a glob names if its characters are taken as they are. The root is "". */
export const plainName = (glob: string) => fromRoot(glob).replace(/(^|\/)(\*\*)?$/, "");

export const literalStart = (pattern: string) => pattern.replace(/[*?[{\\].*/s, "");
