import { SYMLINK, type Version } from "../../model/version.ts";
import type { Budget } from "../budget.ts";
import { isText, splitLines } from "../text/lines.ts";

/** Two text files, and the share of the longer one's lines that both have. */
export interface SimilarPair {
  from: string;
  to: string;
  score: number;
}

interface Source {
  path: string;
  size: number;
}

const MIN_SCORE = 0.5;
const STEPS_PER_READ = 5_000;
const STEPS_PER_LINE = 30;
const STEPS_PER_MATCH = 5;
const STEPS_PER_LIKENESS = 100;

/** Blank lines and lone brackets would make unrelated files look alike. */
const TELLING = /[\w\x80-\xff]/;

/** Every pair of a source and a target that share at least half of their lines. */
export async function similarFiles(
  sources: ReadonlyMap<string, Version>,
  targets: ReadonlyMap<string, Version>,
  read: (oid: string) => Promise<Buffer>,
  budget: Budget,
): Promise<SimilarPair[]> {
  const linesOf = async ({ oid, mode }: Version) => {
    budget.spend(STEPS_PER_READ);
    return mode === SYMLINK ? [] : numberedLines(await read(oid), budget);
  };
  const holders = new Map<string, Source[]>();
  for (const [path, version] of sources) {
    const lines = await linesOf(version);
    const source = { path, size: lines.length };
    for (const line of lines) if (!holders.get(line)?.push(source)) holders.set(line, [source]);
  }
  const pairs: SimilarPair[] = [];
  if (holders.size === 0) return pairs;
  for (const [to, version] of targets) {
    const lines = await linesOf(version);
    const shared = new Map<Source, number>();
    for (const line of lines) {
      const holding = holders.get(line) ?? [];
      budget.spend(holding.length * STEPS_PER_MATCH);
      for (const source of holding) shared.set(source, (shared.get(source) ?? 0) + 1);
    }
    for (const [source, count] of shared) {
      const score = count / Math.max(source.size, lines.length);
      if (score < MIN_SCORE) continue;
      budget.spend(STEPS_PER_LIKENESS);
      pairs.push({ from: source.path, to, score });
    }
  }
  return pairs;
}

/** A text's lines with real content, with repeats numbered so that each can be matched once. */
function numberedLines(bytes: Buffer, budget: Budget): string[] {
  budget.spend(bytes.length / 4);
  if (!isText(bytes)) return [];
  const lines = splitLines(bytes, budget).filter((line) => TELLING.test(line));
  budget.spend(lines.length * STEPS_PER_LINE);
  const seen = new Map<string, number>();
  return lines.map((line) => {
    const repeats = seen.get(line) ?? 0;
    seen.set(line, repeats + 1);
    return repeats === 0 ? line : `${line}\n${repeats}`;
  });
}
