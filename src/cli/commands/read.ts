import type { Excerpt, ExcerptQuery } from "../../model/schemas/excerpt.ts";
import { shellQuoted } from "../../system/shell.ts";
import { type Command, PROJECT_OPTION } from "../command.ts";
import type { Invocation } from "../invocation.ts";
import { asText } from "../print.ts";
import { OUTPUT_CHARS } from "../search-text.ts";
import { sourcePath } from "./search.ts";

export const read: Command = {
  name: "read",
  summary: "Print a file's text, or a document's parsed text",
  operands: "PATH",
  options: {
    pages: { value: "A-B", help: "Only these pages, slides or sheets" },
    lines: { value: "A-B", help: "Only these lines, numbered as by grep" },
    column: { value: "N", help: "Start within a very long line" },
    characters: { value: "N", help: `Print at most this many (default ${OUTPUT_CHARS})` },
    at: { value: "SEQ", help: "As it was at this change" },
    ...PROJECT_OPTION,
  },
  examples: [
    "cairn read filings/report.pdf --pages 40-42",
    "cairn read notes.md --lines 200- --project deal",
  ],
  details:
    "A range is N, A-B or A-. Where the text is cut, the last line gives the command for the rest. In a checkout it shows your unsubmitted edits of a text file. `cairn show` gives a file's exact bytes.",
  async run(invocation) {
    const typed = invocation.operands[0] as string;
    const [page, lastPage] = rangeOf(invocation, "pages");
    const [line, lastLine] = rangeOf(invocation, "lines");
    const query = {
      page,
      lastPage,
      line,
      lastLine,
      column: invocation.number("column", 1),
      characters: invocation.number("characters", 1) ?? OUTPUT_CHARS,
      at: invocation.seq("at"),
    };
    const data = await excerptFor(invocation, sourcePath(invocation.path(typed)), query);
    const { text, status, reason } = data;
    const warning = status && !invocation.has("json") ? [`cairn: The text is ${status}. ${reason}`] : [];
    return {
      data,
      lines: [...(text === "" ? [] : text.split("\n")), ...wayOn(invocation, data)],
      afterwards: async () => void (warning.length > 0 && process.stderr.write(asText(warning))),
    };
  },
};

async function excerptFor(invocation: Invocation, path: string, query: ExcerptQuery): Promise<Excerpt> {
  if (!invocation.isInProject()) return invocation.project().excerpt(path, query);
  const { excerptAcross } = await import("../../client/knowledge/search.ts");
  return excerptAcross(await invocation.checkout(), path, query);
}

function rangeOf(invocation: Invocation, option: string): [first?: number, last?: number] {
  const typed = invocation.text(option);
  if (typed === undefined) return [];
  const [, first = "", dash, last] = /^(\d{1,9})(?:(-|\.\.)(\d{1,9})?)?$/.exec(typed.trim()) ?? [];
  const [from, to] = [Number(first), Number(dash ? (last ?? 10 ** 9) : first)];
  if (from >= 1 && to >= from) return [from, to];
  throw invocation.misuse(`--${option} takes a range from 1, such as 40, 40-42 or 40-.`);
}

function wayOn(invocation: Invocation, { line, next, nextColumn }: Excerpt): string[] {
  if (!next && !nextColumn) return [];
  const last = /\d+$/.exec(invocation.text("lines") ?? "")?.[0] ?? "";
  const kept = ["pages", "characters", "at"].flatMap((name) => {
    const value = invocation.text(name);
    return value === undefined ? [] : `--${name} ${/^[\w.:-]+$/.test(value) ? value : shellQuoted(value)}`;
  });
  const start = nextColumn ? `--lines ${line}-${last} --column ${nextColumn}` : `--lines ${next}-${last}`;
  const words = [shellQuoted(invocation.operands[0] as string), start, ...kept];
  return [`There is more: cairn read ${words.join(" ")}${invocation.projectFlag()}`];
}
