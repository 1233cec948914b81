import { scopeOf } from "../scope.ts";
import { loadAnalysis, type Snapshot } from "../store/snapshot.ts";
import type { FindQuery, FindResult } from "../types.ts";
import { INDEXED_BYTES, type Part } from "./analyse.ts";
import { partScores, rankParts, type Tally, tallier, termFinder, weigh } from "./passages.ts";
import { parseQuestion, type Question, termsWithin } from "./question.ts";
import { type Candidate, shortlist } from "./shortlist.ts";
import { resultOf } from "./show.ts";
import { WEIGHT } from "./weights.ts";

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
  /** The opening of a long text, where it names itself. */
  cover: string;
}

/** Shortlists files from the term tables, then reads the best of them to find and weigh their passages. */
export function find(snapshot: Snapshot, query: FindQuery & { limit: number }): FindResult {
  const question = parseQuestion(query.question);
  const isWanted = scopeOf(query);
  const tally = tallier(question.terms);
  const readings: Reading[] = [];
  let wordsRead = 0;
  for (const candidate of shortlist(snapshot, question)) {
    if (!isWanted(candidate.file)) continue;
    if (readings.length === READ_FILES) break;
    if (readings.length >= query.limit && wordsRead > READ_WORDS && candidate.file.length > SHORT_WORDS)
      continue;
    const analysis = loadAnalysis(snapshot.database, candidate.file.text);
    const cover = analysis.words.length > SHORT_WORDS ? analysis.opening : "";
    readings.push({ ...candidate, parts: analysis.parts, tally: tally(analysis), cover });
    wordsRead += analysis.words.length;
  }
  const findTerms = termFinder(question.terms);
  const results = rerank(readings, question)
    .slice(0, query.limit)
    .map(({ file, parts, tally, cover }) => {
      // Within a text, a term that is on all of its pages tells nothing, so the weights are its own.
      const weights = weigh(termsWithin(question, file.path, cover), [tally]);
      const best = rankParts(tally, weights, question.wantsFigures).slice(0, query.passages ?? PASSAGES);
      const matching = {
        findTerms,
        weights: weights.text,
        isJson: file.form === "json",
        isWiki: query.isWiki,
      };
      return resultOf(
        snapshot,
        file,
        best.map((at) => parts[at] as Part),
        matching,
      );
    });
  const gaps = snapshot.files
    .filter((file) => file.size > INDEXED_BYTES && isWanted(file))
    .map(({ path }) => ({ path, status: "partial" as const, reason: ONLY_THE_START }));
  return { results, gaps };
}

function rerank(readings: Reading[], question: Question): Reading[] {
  // The names that put the first file first have counted already.
  const terms = termsWithin(question, readings[0]?.file.path);
  const weights = weigh(
    terms,
    readings.map(({ tally }) => tally),
  );
  const best = (tally: Tally) => Math.max(0, ...partScores(tally, weights, WEIGHT.heading));
  const scale = WEIGHT.bestPassage / question.spread;
  return readings
    .map((reading) => ({ ...reading, score: reading.score + scale * best(reading.tally) }))
    .sort((a, b) => b.score - a.score);
}
