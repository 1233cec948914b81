import { readRange } from "../../documents/read-range.ts";
import { roleOfFile } from "../../knowledge/pages/file-role.ts";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";
import { loadAnalysis, loadLayout, type Snapshot, within } from "../store/snapshot.ts";
import { pageAt, textPath } from "../store/text-files.ts";
import type { FindQuery, FindResult, Passage } from "../types.ts";
import { INDEXED_BYTES, type Part } from "./analyse.ts";
import { excerpt } from "./excerpt.ts";
import { meanLength, partScores, type Tally, tallier, termWeights } from "./passages.ts";
import { parseQuestion, type Question } from "./question.ts";
import { type Candidate, shortlist } from "./shortlist.ts";
import { PASSAGE_WEIGHT, WEIGHT } from "./weights.ts";

const ONLY_THE_START = `find reads its first ${INDEXED_BYTES / 2 ** 20} MiB. Use grep for the rest.`;
const PASSAGES = 5;
/** Beyond the results asked for, this much is read word by word. */
const READ_FILES = 300;
const READ_WORDS = 1_000_000;
/** Texts this short cost little, so they are read past that many words too. */
const SHORT_WORDS = 5000;

interface Reading extends Candidate {
  parts: Part[];
  tally: Tally;
}

/** Shortlists files from the term tables, then reads the best of them to find and weigh their passages. */
export function find(snapshot: Snapshot, query: FindQuery & { limit: number }): FindResult {
  const question = parseQuestion(query.question);
  const isWanted = within(query.paths);
  const tally = tallier(question.terms);
  const readings: Reading[] = [];
  let wordsRead = 0;
  for (const candidate of shortlist(snapshot, question)) {
    if (!isWanted(candidate.file)) continue;
    if (readings.length === READ_FILES) break;
    if (readings.length >= query.limit && wordsRead > READ_WORDS && candidate.file.length > SHORT_WORDS)
      continue;
    const analysis = loadAnalysis(snapshot.database, candidate.file.text);
    readings.push({ ...candidate, parts: analysis.parts, tally: tally(analysis) });
    wordsRead += analysis.words.length;
  }
  const results = rerank(readings, question)
    .slice(0, query.limit)
    .map((reading) => {
      const { id, path } = reading.file;
      const row = snapshot.database.get<{ title: string | null }>("SELECT title FROM files WHERE id = ?", id);
      const isPage = query.isWiki && roleOfFile(path) === "page";
      const front = isPage ? frontOf(textPath(snapshot.dir, reading.file.name)) : undefined;
      return {
        path,
        title: front?.title ?? row?.title ?? undefined,
        passages: bestPassages(snapshot, reading, question, query.passages ?? PASSAGES, front),
      };
    });
  const gaps = snapshot.files
    .filter((file) => file.size > INDEXED_BYTES && isWanted(file))
    .map(({ path }) => ({ path, status: "partial" as const, reason: ONLY_THE_START }));
  return { results, gaps };
}

function rerank(readings: Reading[], { terms, spread }: Question): Reading[] {
  const tallies = readings.map(({ tally }) => tally);
  const [weights, mean] = [termWeights(terms, tallies), meanLength(tallies)];
  const bests = tallies.map((tally) => Math.max(0, ...partScores(tally, weights, mean)));
  const scale = WEIGHT.bestPassage / spread;
  return readings
    .map((reading, at) => ({ ...reading, score: reading.score + scale * (bests[at] ?? 0) }))
    .sort((a, b) => b.score - a.score);
}

/** Within a text, a term that is on all of its pages tells nothing, so the weights are its own. */
function bestPassages(
  { dir, database }: Snapshot,
  { file, parts, tally }: Reading,
  { terms, hasNumber }: Question,
  most: number,
  front?: Front,
): Passage[] {
  const weights = termWeights(terms, [tally]);
  const figures = hasNumber ? PASSAGE_WEIGHT.figures : 0;
  const scores = partScores(tally, weights, meanLength([tally])).map(
    (score, at) => score * (1 + figures * (tally.figures[at] ?? 0)),
  );
  const ranked = parts
    .map((part, at) => ({ part, score: scores[at] ?? 0 }))
    .sort((a, b) => b.score - a.score);
  // A file found by its name alone shows its start.
  const chosen = ranked.filter(({ score }, at) => score > 0 || at === 0).slice(0, most);
  const byCode = new Map(terms.map(({ code }, at) => [code, weights[at] ?? 0]));
  const { pages } = loadLayout(database, file.name);
  return chosen.flatMap(({ part: [start, end] }) => {
    const from = Math.min(Math.max(start, front?.bytes ?? 0), end);
    const body = readRange(textPath(dir, file.name), from, end).toString();
    const lead = front && start === 0 && !body.includes(front.description) ? `${front.description}\n` : "";
    const text = excerpt(lead + body, byCode);
    return front && text === "" ? [] : { page: pageAt(pages, start), text };
  });
}

/** A wiki page's front matter. */
export interface Front {
  title: string;
  description: string;
  bytes: number;
}

const MAX_FRONT_BYTES = 64 * 1024;

export function frontOf(file: string): Front | undefined {
  const text = readRange(file, 0, MAX_FRONT_BYTES).toString();
  const { title, description, bodyStart } = readFrontMatter(text);
  return title ? { title, description, bytes: Buffer.byteLength(text.slice(0, bodyStart)) } : undefined;
}
