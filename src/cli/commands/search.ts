import { existsSync } from "node:fs";
import type { Coverage, Found } from "../../api/search.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { type Command, limitOption, PROJECT_OPTION } from "../command.ts";
import { count, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";

const MAX_GAPS_SHOWN = 10;
const IN_A_CHECKOUT = "It searches the newest change. In a checkout, loaded knowledge is searched too";

const grep: Command = {
  name: "grep",
  summary: "List matching lines of notes and documents",
  operands: "PATTERN [PATH…]",
  options: {
    "ignore-case": { short: "i", help: "Ignore letter case" },
    "fixed-strings": { short: "F", help: "Take the pattern as plain text" },
    ...limitOption(100),
    ...PROJECT_OPTION,
  },
  examples: ['cairn grep -i "net (sales|revenue)"', "cairn grep -F '$1.5' filings --project deal"],
  details: `Patterns are ripgrep's. ${IN_A_CHECKOUT}, and so are your unsubmitted edits of text files.`,
  async run(invocation) {
    const request = {
      ...(await scopeOf(invocation)),
      pattern: invocation.operands[0] as string,
      ignoreCase: invocation.has("ignore-case"),
      fixed: invocation.has("fixed-strings"),
    };
    const data = invocation.isInProject()
      ? await (await import("../../client/knowledge/search.ts")).grepAcross(
          await invocation.checkout(),
          request,
        )
      : await invocation.project().grep(request);
    const lines = data.matches.map(
      ({ path, page, line, text }) => `${path}:${line}:${pageLabel(page)}${text}`,
    );
    if (data.truncated) lines.push("There are more: raise --limit, or name paths.");
    return { data, lines: [...(lines.length > 0 ? lines : ["No matches."]), ...describeGaps(data)] };
  },
};

const find: Command = {
  name: "find",
  summary: "Rank documents for a question, with their best passages",
  operands: "QUESTION [PATH…]",
  options: { ...limitOption(10), ...PROJECT_OPTION },
  examples: ['cairn find "When does the Lisbon lease end?"'],
  details: `It needs no model. ${IN_A_CHECKOUT}, and files with unsubmitted edits are named as not searched.`,
  async run(invocation) {
    const request = { ...(await scopeOf(invocation)), question: invocation.operands[0] as string };
    const data = invocation.isInProject()
      ? await (await import("../../client/knowledge/search.ts")).findAcross(
          await invocation.checkout(),
          request,
        )
      : await invocation.project().find(request);
    return { data, lines: [...describeResults(data.results), ...describeGaps(data)] };
  },
};

export const searchCommands = [grep, find];

async function scopeOf(invocation: Invocation) {
  const limit = invocation.number("limit", 1);
  const paths = await Promise.all(invocation.operands.slice(1).map((typed) => searched(invocation, typed)));
  return { paths, limit };
}

/** A typo, or a question without its quotes, must not pass for a search that found nothing. */
async function searched(invocation: Invocation, typed: string): Promise<string> {
  const path = invocation
    .path(typed)
    .replace(/^(_knowledge\/[^/]+\/)?_parsed(?:$|\/(.*?)(?:\.txt)?$)/s, "$1$2");
  if (invocation.isInProject() && existsSync(typed)) return path;
  try {
    await invocation.project().list(path, { limit: 1 });
    return path;
  } catch (error) {
    if (!hasCode(error, "not-found")) throw error;
    const hint =
      "Every word after the first names a path to search. Put quotes around words that belong together.";
    throw new CairnError("not-found", (error as CairnError).message, { hint });
  }
}

export function pageLabel(page?: number): string {
  return page === undefined ? "" : `[page ${page}] `;
}

export function describeResults(results: Found[]): string[] {
  if (results.length === 0) return ["Nothing was found."];
  return results.flatMap(({ path, title, passages }) => [
    title ? `${path}: ${title}` : path,
    ...passages.map(({ page, text }) => `  ${pageLabel(page)}${text.replace(/\s+/g, " ")}`),
  ]);
}

export function describeGaps({ unsearched, unsearchedCount }: Omit<Coverage, "seq">): string[] {
  if (unsearchedCount === 0) return [];
  const shown = withReasons(unsearched.slice(0, MAX_GAPS_SHOWN));
  if (unsearchedCount > shown.length)
    shown.push(`… and ${unsearchedCount - shown.length} more; --json lists up to 100`);
  return ["", `${count(unsearchedCount, "file")} not searched in full:`, ...shown.map((line) => `  ${line}`)];
}
