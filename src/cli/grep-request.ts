// Turns ripgrep's flags into a request.
import type { GrepRequest } from "../api/search.ts";
import { literalPattern } from "../model/patterns.ts";
import type { Option } from "./command.ts";
import type { Invocation } from "./invocation.ts";

export const GREP_OPTIONS: Record<string, Option> = {
  regexp: { short: "e", value: "PATTERN", help: "A pattern, after which all operands are paths; may repeat" },
  "ignore-case": { short: "i", help: "Ignore letter case" },
  "smart-case": { short: "S", help: "Ignore letter case if the pattern has no capital" },
  "fixed-strings": { short: "F", help: "Take the pattern as plain text" },
  "word-regexp": { short: "w", help: "Match only whole words" },
  "line-regexp": { short: "x", help: "Match only whole lines" },
  "invert-match": { short: "v", help: "List the lines that do not match" },
  glob: { short: "g", value: "GLOB", help: "Only the files that match, or with ! all others; may repeat" },
  "after-context": { short: "A", value: "N", help: "Show this many lines after each match" },
  "before-context": { short: "B", value: "N", help: "Show this many lines before each match" },
  context: { short: "C", value: "N", help: "Show this many lines before and after" },
  "only-matching": { short: "o", help: "Show each match without the rest of its line" },
  "max-count": { short: "m", value: "N", help: "At most this many lines of each file" },
  "files-with-matches": { short: "l", help: "List only the files" },
  count: { short: "c", help: "Count each file's matching lines" },
  "line-number": { short: "n", help: "Number the lines, as it does anyway" },
  exact: { help: "Make no allowance for curly quotes, wrapped lines or JSON's escapes" },
};

/** The request but for its limit, with its paths as they were typed. */
export function grepRequest(invocation: Invocation): GrepRequest & { paths: string[] } {
  const flag = (name: string) => invocation.has(name) || undefined;
  const paths = [...invocation.operands];
  const patterns = invocation.all("regexp") ?? paths.splice(0, 1);
  if (patterns.length === 0) throw invocation.misuse("Usage: cairn grep PATTERN [PATH…]");
  const context = invocation.number("context");
  const fixed = flag("fixed-strings");
  const isLowerCase = () => !patterns.some((pattern) => hasCapital(pattern, fixed));
  return {
    ...combined(patterns, fixed, flag("line-regexp")),
    paths,
    ignoreCase: flag("ignore-case") ?? (flag("smart-case") && isLowerCase()),
    word: flag("word-regexp"),
    invert: flag("invert-match"),
    exact: flag("exact"),
    globs: invocation.all("glob"),
    before: invocation.number("before-context") ?? context,
    after: invocation.number("after-context") ?? context,
    onlyMatching: flag("only-matching"),
    maxCount: invocation.number("max-count", 1),
    only: flag("files-with-matches") ? "files" : flag("count") && "counts",
  };
}

function combined(patterns: string[], fixed?: boolean, wholeLines?: boolean) {
  if (patterns.length === 1 && !wholeLines) return { pattern: patterns[0] as string, fixed };
  const any = patterns.map((pattern) => `(?:${fixed ? literalPattern(pattern) : pattern})`).join("|");
  return { pattern: wholeLines ? `^(?:${any})$` : any };
}

/** Escapes such as `\S` and `\p{Lu}` are no capitals. */
function hasCapital(pattern: string, fixed?: boolean): boolean {
  return /\p{Lu}/u.test(fixed ? pattern : pattern.replace(/\\[pP](?:\{.*?\}|.)|\\./g, ""));
}
