import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { rgPath } from "@vscode/ripgrep";
import { CairnError } from "../../model/errors.ts";
import { vanished } from "../store/snapshot.ts";
import type { Pattern } from "./pattern.ts";

/** A line that matches, or a line of context. Offsets are bytes from the start of the file. */
export interface Hit {
  name: string;
  line: number;
  lineOffset: number;
  /** Context has none. */
  matchOffset?: number;
  /** Where the lines start that a match goes on in. */
  continuations?: number[];
  /** Where each of its matches starts and ends. Only JSON tells. */
  ranges?: [start: number, end: number][];
}

export const isMatch = (hit: Hit) => hit.matchOffset !== undefined;

export interface Scan extends Pattern {
  cwd?: string;
  names: string[];
  signal: AbortSignal;
}

// One thread keeps the files in order.
const FLAGS = [
  "--no-config",
  "--threads=1",
  "--no-mmap",
  "--text",
  "--encoding=none",
  "--crlf",
  "--with-filename",
];
/** Only positions are printed, so a long line costs nothing to report. */
const POSITIONS = ["--line-number", "--column", "--byte-offset", "--max-columns=1", "--no-context-separator"];

/** The first `limit` matching lines of the named files, in order, with their context. */
export async function findLines(
  scan: Scan,
  limit: number,
  { before = 0, after = 0, onlyMatching = false, maxCount = Infinity } = {},
): Promise<Hit[]> {
  // Only JSON tells where each match begins and ends.
  const isJson = scan.wraps || onlyMatching;
  const format = isJson ? ["--json"] : POSITIONS;
  const flags = [
    ...format,
    `--max-count=${Math.min(limit, maxCount)}`,
    `--before-context=${before}`,
    `--after-context=${after}`,
  ];
  const hits: Hit[] = [];
  let matches = 0;
  await ripgrep(scan, flags, (row) => {
    for (const hit of isJson ? hitsOfBlock(row) : [hitOfRow(row)]) {
      hits.push(hit);
      if (isMatch(hit) && ++matches === limit) return false;
    }
    return true;
  });
  return hits;
}

/** How many lines match in each file, up to `most`. With `onlyMatching`, how many matches those lines hold. */
export async function countLines(
  scan: Scan,
  most?: number,
  onlyMatching = false,
): Promise<Map<string, number>> {
  const counts = new Map<string, number>();
  // Across lines, ripgrep would count matches.
  const isJson = scan.wraps && !onlyMatching;
  const format = isJson ? "--json" : onlyMatching ? "--count-matches" : "--count";
  await ripgrep(scan, [format, ...(most ? [`--max-count=${most}`] : [])], (row) => {
    if (!isJson) counts.set(row.replace(/:.*/, ""), Number(row.replace(/.*:/, "")));
    for (const { name } of isJson ? hitsOfBlock(row).filter(isMatch) : [])
      counts.set(name, Math.min((counts.get(name) ?? 0) + 1, most ?? Infinity));
    return true;
  });
  return counts;
}

/** Only a line in which the pattern is found has a column, and not for an empty match at the very end of a file. */
function hitOfRow(row: string): Hit {
  const [, name = "", mark, line, column = 1, offset] =
    /^(\w+)([:-])(\d+)\2(?:(\d+)\2)?(\d+)\2/.exec(row) ?? [];
  const hit = { name, line: Number(line), lineOffset: Number(offset) };
  return mark === "-" ? hit : { ...hit, matchOffset: hit.lineOffset + Number(column) - 1 };
}

/** ripgrep reports neighbouring lines as one block. A match belongs to the line that it begins in. */
function hitsOfBlock(row: string): Hit[] {
  const { type, data } = JSON.parse(row);
  if (type !== "match" && type !== "context") return [];
  const bytes = data.lines.bytes ? Buffer.from(data.lines.bytes, "base64") : Buffer.from(data.lines.text);
  const matches: { start: number; end: number }[] = data.submatches;
  const endOfLine = (start: number) => bytes.indexOf("\n", start) + 1 || bytes.length;
  const hits: Hit[] = [];
  for (let start = 0, next = 0; start < bytes.length; start = endOfLine(start)) {
    const [end, offset] = [endOfLine(start), data.absolute_offset];
    const hit: Hit = {
      name: data.path.text,
      line: data.line_number + hits.length,
      lineOffset: offset + start,
    };
    for (let match = matches[next]; match && match.start < end; match = matches[++next]) {
      hit.matchOffset ??= offset + match.start;
      hit.ranges ??= [];
      hit.ranges.push([offset + match.start, offset + match.end]);
      hit.continuations = [];
      for (let rest = end; rest < match.end; rest = endOfLine(rest)) hit.continuations.push(offset + rest);
    }
    hits.push(hit);
  }
  return hits;
}

/** Runs until `take` has had enough. */
async function ripgrep(scan: Scan, output: string[], take: (row: string) => boolean): Promise<void> {
  const { regexp, cwd, names, signal } = scan;
  if (regexp.includes("\0")) throw badPattern("it holds a NUL character");
  const switches = {
    "ignore-case": scan.ignoreCase,
    "fixed-strings": scan.fixed,
    "word-regexp": scan.word,
    "invert-match": scan.invert,
    multiline: scan.wraps,
  };
  const flags = Object.entries(switches).flatMap(([name, isOn]) => (isOn ? `--${name}` : []));
  // The empty standard input has the pattern checked even if there are no files.
  const args = [...FLAGS, ...flags, ...output, "--regexp", regexp, "--", "-", ...names];
  const child = spawn(rgPath, args, { cwd, signal, stdio: ["ignore", "pipe", "pipe"] });
  let wantsMore = true;
  const readRows = async () => {
    for await (const row of createInterface(child.stdout)) {
      if (!wantsMore || take(row)) continue;
      wantsMore = false;
      child.kill();
    }
  };
  const [[status], complaint] = await Promise.all([once(child, "close"), text(child.stderr), readRows()]);
  if (/\(os error 2\)$/m.test(complaint)) throw vanished();
  if (status === 2 && !/\(os error \d+\)$/m.test(complaint)) {
    throw badPattern(complaint.match(/^error: (.*)/m)?.[1] ?? complaint.replace(/^rg: |\n.*/gs, ""));
  }
  if (complaint || (status === null && wantsMore)) throw new Error(`ripgrep failed. ${complaint}`);
}

function badPattern(reason: string): CairnError {
  const hint = "Escape special characters with a backslash, or search for a fixed string.";
  return new CairnError("invalid", `The pattern is not valid: ${reason}.`, { hint });
}
