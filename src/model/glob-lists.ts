// Reasoning about globs alone, without files: whether one lies within others, and whether one can ever match.
import { isExclusion, literalStart, matchPatterns, patternOf, plainName, splitGlobs } from "./glob.ts";
import { pathViolation, withinAny } from "./paths.ts";

/** Containment of globs is hard to prove, so only two cases count: the same glob, or one inside a plain folder. */
export function isWithinGlobs(glob: string, outer: string[]): boolean {
  const folders = outer.map(plainName).filter(isLiteral);
  return outer.map(patternOf).includes(patternOf(glob)) || withinAny(folders)(plainName(glob));
}

/** Why some glob of the list could never have an effect, if so. */
export function ineffectiveGlob(globs: string[]): string | undefined {
  const { included, excluded } = splitGlobs(globs);
  const whyIneffective = (glob: string) => {
    if (!isExclusion(glob)) return isWithinGlobs(glob, excluded) ? "all of it is excluded" : undefined;
    if (plainName(glob.slice(1)) === "") return "it excludes everything";
    return excludesAny(glob, included) ? undefined : NOTHING_TO_EXCLUDE;
  };
  for (const glob of globs) {
    const why =
      syntaxProblem(glob.replace(/^!/, "")) ?? (isCommaList(glob) ? COMMA_LIST : whyIneffective(glob));
    if (why) return `${JSON.stringify(glob)} can never apply: ${why}`;
  }
  return undefined;
}

const NOTHING_TO_EXCLUDE =
  "it excludes nothing that the other globs cover. Write it from the project's root, or as \\! for a name that starts with !";

const COMMA_LIST = "it is one glob, not a list. Give each by itself, or write \\, for a comma in a name";

/** Read as one name, `!legal,hr` would exclude nothing. */
function isCommaList(glob: string): boolean {
  const outsideBraces = glob.replace(/\\.|\{[^{}]*\}/gs, "");
  return outsideBraces.includes(isExclusion(glob) ? "," : ",!");
}

function syntaxProblem(glob: string): string | undefined {
  if (glob.trim() === "") return "it is empty";
  if (isExclusion(glob)) return "write \\! for a name that starts with !";
  if (/\\[\p{L}\p{N}]/u.test(glob)) return "folders are separated by /";
  const unescaped = glob.replace(/\\./gs, "");
  const count = (bracket: string) => unescaped.split(bracket).length;
  if (count("{") !== count("}")) return "a brace is not closed";
  return pathViolation(patternOf(glob))?.detail;
}

function excludesAny(exclusion: string, included: string[]): boolean {
  return included.some((glob) => mayOverlap(patternOf(glob), patternOf(exclusion.slice(1))));
}

/** False only if no path can match both. */
function mayOverlap(...patterns: [string, string]): boolean {
  if (patterns.some((pattern) => /\{[^}]*\//.test(pattern))) return true;
  const [shorter = [], longer = []] = patterns
    .map((one) => one.split("/"))
    .sort((a, b) => a.length - b.length);
  const fits = (name: string, part: string) =>
    !isLiteral(name) || name === part || matchPatterns([part])(name);
  for (const [index, part] of shorter.entries()) {
    const other = longer[index] as string;
    if (part.includes("**") || other.includes("**")) return true;
    if (!fits(part, other) || !fits(other, part)) return false;
  }
  const namesFolder = !/^[^{]*[*?]/.test(shorter.at(-1) ?? "");
  return shorter.length === longer.length || namesFolder;
}

const isLiteral = (pattern: string) => literalStart(pattern) === pattern;

/**
 * In lists stored by 0.1.0, `!` was an ordinary character. It becomes an exclusion only where it takes something
 * away from the other globs, and otherwise stays part of a name, so that no list comes to mean "all but this".
 */
export function upgradeGlobs(globs: string[]): string[] {
  const included = globs.filter((glob) => !isExclusion(glob));
  return globs.map((glob) => (isExclusion(glob) && !excludesAny(glob, included) ? `\\${glob}` : glob));
}
