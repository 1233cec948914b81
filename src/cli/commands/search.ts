import { existsSync } from "node:fs";
import type { GrepReply, GrepRequest } from "../../api/search.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import { type Command, limitOption, type Output, PROJECT_OPTION } from "../command.ts";
import { GREP_OPTIONS, grepRequest } from "../grep-request.ts";
import type { Invocation } from "../invocation.ts";
import { asText } from "../print.ts";
import { describeGaps, describeMatches, describeResults, OUTPUT_CHARS } from "../search-text.ts";

const IN_A_CHECKOUT = "It searches the newest change. In a checkout, loaded knowledge is searched too";
const [MATCHES, MAX_MATCHES] = [100, 10_000];

const grep: Command = {
  name: "grep",
  summary: "List matching lines of notes and documents",
  operands: "[PATTERN] [PATH…]",
  options: {
    ...GREP_OPTIONS,
    ...limitOption(MATCHES),
    offset: { value: "N", help: "Go on after this many" },
    ...PROJECT_OPTION,
  },
  examples: [
    'cairn grep -i -C 2 "net (sales|revenue)"',
    "cairn grep -lw Lisbon -g '*.pdf'",
    "cairn grep -F '$1.5' filings --project deal",
  ],
  details: `Patterns and flags are ripgrep's. ${IN_A_CHECKOUT}, and so are your unsubmitted edits of text files.`,
  async run(invocation) {
    const offset = invocation.number("offset") ?? 0;
    const limit = invocation.number("limit", 1);
    const asked = grepRequest(invocation);
    const request: GrepRequest = {
      ...asked,
      paths: await searchedPaths(invocation, asked.paths),
      limit: offset > 0 ? Math.min(offset + (limit ?? MATCHES), MAX_MATCHES) : limit,
    };
    const reply = invocation.isInProject()
      ? await (await inCheckout()).grepAcross(await invocation.checkout(), request, { paged: offset > 0 })
      : await invocation.project().grep(request);
    const data = { ...reply, matches: reply.matches.slice(offset), files: reply.files?.slice(offset) };
    return grepOutput(invocation, data, offset);
  },
};

const find: Command = {
  name: "find",
  summary: "Rank documents for a question, with their best passages",
  operands: "QUESTION [PATH…]",
  options: {
    passages: {
      value: "N",
      help: "Passages for each document (default 5, or as many as fit in 6 kB of text)",
    },
    ...limitOption(10),
    ...PROJECT_OPTION,
  },
  examples: [
    'cairn find "When does the Lisbon lease end?"',
    'cairn find "net revenue" --limit 2 --passages 8',
  ],
  details: `It needs no model. ${IN_A_CHECKOUT}, and files with unsubmitted edits are named as not searched.`,
  async run(invocation) {
    const request = {
      question: invocation.operands[0] as string,
      paths: await searchedPaths(invocation, invocation.operands.slice(1)),
      limit: invocation.number("limit", 1),
      passages: invocation.number("passages"),
    };
    const data = invocation.isInProject()
      ? await (await inCheckout()).findAcross(await invocation.checkout(), request)
      : await invocation.project().find(request);
    const room = request.passages === undefined ? undefined : OUTPUT_CHARS;
    return { data, lines: [...describeResults(data.results, room), ...describeGaps(data)] };
  },
};

export const searchCommands = [grep, find];

const inCheckout = () => import("../../client/knowledge/search.ts");

function grepOutput(invocation: Invocation, data: GrepReply, offset: number): Output {
  const items =
    data.files?.map(({ path, count }) => [count === undefined ? path : `${path}:${count}`]) ??
    describeMatches(data.matches);
  let room = invocation.has("limit") ? Infinity : OUTPUT_CHARS;
  const shown = items.filter((lines, at) => {
    room -= lines.join("\n").length + 1;
    return room >= 0 || at === 0;
  });
  const next = offset + shown.length;
  const waysOn = shown.length > 0 && next < MAX_MATCHES ? `add --offset ${next}, raise --limit, or ` : "";
  const notes = [
    ...(items.length === 0 && !data.truncated ? ["No matches."] : []),
    ...(data.truncated || shown.length < items.length ? [`There are more: ${waysOn}name paths.`] : []),
    ...describeGaps(data),
  ];
  if (!data.files || invocation.has("json")) return { data, lines: [...shown.flat(), ...notes] };
  // A list of files is often piped.
  return { data, lines: shown.flat(), afterwards: async () => void process.stderr.write(asText(notes)) };
}

/** The source of a path under `_parsed/`. */
export function sourcePath(path: string): string {
  return path.replace(/^(_knowledge\/[^/]+\/)?_parsed(?:$|\/(.*?)(?:\.txt)?$)/s, "$1$2");
}

function searchedPaths(invocation: Invocation, paths: string[]): Promise<string[]> {
  return Promise.all(paths.map((typed) => searched(invocation, typed)));
}

/** A typo, or a question without its quotes, must not pass for a search that found nothing. */
async function searched(invocation: Invocation, typed: string): Promise<string> {
  const path = sourcePath(invocation.path(typed));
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
