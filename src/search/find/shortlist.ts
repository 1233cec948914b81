import type { Snapshot } from "../store/snapshot.ts";
import type { IndexedFile } from "../types.ts";
import { rarity, saturate } from "./bm25.ts";
import { FIELD, PART_OF_YEAR, spanCode } from "./names.ts";
import type { NameSpan, Question } from "./question.ts";
import { TOP_TIER } from "./text-terms.ts";
import { WEIGHT } from "./weights.ts";
import { hash, term, wordCode } from "./words.ts";

export interface Candidate {
  file: IndexedFile;
  score: number;
}

interface NameMatch {
  files: number[];
  /** For each word of the question that it covers. */
  credit: number;
}

/** Ranks the files that match at all, from the term tables alone. Ties stay in path order. */
export function shortlist(snapshot: Snapshot, question: Question): Candidate[] {
  const { files } = snapshot;
  const postings = new Postings(snapshot);
  const { scores: texts, holders } = textScores(postings, files, question.lookups);
  const names = nameScores(question.spans, files.length, (span) =>
    nameMatches(postings, span, holders.get(wordCode(span.text)) ?? 0),
  );
  const narrow = new Set(postings.named(PART_OF_YEAR));
  const bestName = names.reduce((best, score) => Math.max(best, score), 0);
  const newest = newestYear(files, (at) => (names[at] ?? 0) >= bestName / 2, narrow);
  // Length chooses among the files of one name. Without a name, the words must.
  const lengthWeight = (WEIGHT.length * (1 + Math.min(1, 2 * bestName))) / 2;
  const candidates: Candidate[] = [];
  for (const [at, file] of files.entries()) {
    const match = (names[at] ?? 0) + (WEIGHT.wholeText * (texts[at] ?? 0)) / question.spread;
    if (match === 0 && !question.years.includes(file.year)) continue;
    const year = WEIGHT.year * yearScore(file.year, question, newest);
    const prior =
      lengthWeight * Math.log1p(file.length) - (question.wholeYear && narrow.has(at) ? WEIGHT.partOfYear : 0);
    candidates.push({ file, score: match + year + prior });
  }
  return candidates.sort((a, b) => b.score - a.score);
}

/** Among the files that the question names. A year that has only reports on parts of it is not over, and does not count. */
function newestYear(files: IndexedFile[], isNamed: (at: number) => boolean, narrow: Set<number>): number {
  const thisYear = new Date().getFullYear();
  return files.reduce((newest, { year }, at) => {
    if (year > thisYear || !isNamed(at)) return newest;
    return Math.max(newest, narrow.has(at) ? year - 1 : year);
  }, 0);
}

/** BM25 over whole texts, and how many files hold each term. */
function textScores(postings: Postings, files: IndexedFile[], lookups: Question["lookups"]) {
  const meanLength = files.reduce((sum, { length }) => sum + length, 1) / files.length;
  const scores = new Float64Array(files.length);
  const holders = new Map<number, number>();
  for (const [code, weight] of lookups) {
    const tiers = Array.from({ length: TOP_TIER + 1 }, (_, tier) => postings.holding(term(tier, code)));
    const count = tiers.reduce((sum, { length }) => sum + length, 0);
    const most = weight * rarity(count, files.length);
    holders.set(code, count);
    for (const [tier, found] of tiers.entries()) {
      for (const at of found) {
        scores[at] = (scores[at] ?? 0) + most * saturate(3 ** tier, (files[at]?.length ?? 0) / meanLength);
      }
    }
  }
  return { scores, holders };
}

/** Each word of the question counts once for a file, by the best match that it is part of. */
function nameScores(spans: NameSpan[], count: number, matchesOf: (span: NameSpan) => NameMatch[]) {
  const byWord = new Map<number, NameMatch[]>();
  for (const span of spans) {
    const matches = matchesOf(span);
    for (let word = span.start; word < span.end; word++)
      byWord.set(word, matches.concat(byWord.get(word) ?? []));
  }
  const scores = new Float64Array(count);
  const lastWord = new Float64Array(count).fill(Number.NaN);
  for (const [word, matches] of byWord) {
    for (const { files, credit } of matches.sort((a, b) => b.credit - a.credit)) {
      for (const at of files) {
        if (lastWord[at] !== word) scores[at] = (scores[at] ?? 0) + credit;
        lastWord[at] = word;
      }
    }
  }
  return scores;
}

/** `inTexts` is how many texts hold the span as a word: a common word is seldom meant as a name. */
function nameMatches(postings: Postings, span: NameSpan, inTexts: number): NameMatch[] {
  const code = spanCode(span.text);
  const named = postings.named(term(FIELD.name, code));
  const share = (span.size / (span.end - span.start)) * (span.proper ? 1 : WEIGHT.uncapitalised);
  const match = (files: number[], weight: number, holders = span.proper ? 0 : inTexts) => ({
    files,
    credit: share * weight * rarity(Math.max(files.length, named.length, holders), postings.count),
  });
  const matches = [match(named, WEIGHT.name), match(postings.named(term(FIELD.title, code)), WEIGHT.title)];
  if (!span.proper) return matches;
  return matches.concat(
    match(postings.named(term(FIELD.shortForm, hash(span.text))), WEIGHT.shortForm, inTexts),
    match(postings.holding(term(FIELD.opening, code)), WEIGHT.opening),
  );
}

/** From 0 to 1. The latest year named is usually the one wanted; with none named, newer is a little better. */
function yearScore(year: number, { years: asked, looksAhead }: Question, newest: number): number {
  if (year === 0) return 0.3;
  if (asked.length === 0)
    return Math.max(0, 0.6 - WEIGHT.age * Math.max(0, newest - year, year - newest - 1));
  const latest = Math.max(...asked);
  if (year === latest) return 1;
  if (looksAhead && year === latest - 1) return WEIGHT.yearBefore;
  return (asked.includes(year) ? 0.2 : 0) + 0.3 / Math.abs(year - latest);
}

/** Looks terms up, giving positions in the snapshot's list of files. */
export class Postings {
  readonly count: number;
  private readonly database: Snapshot["database"];
  private readonly byFile = new Map<number, number>();
  /** Copies share a text: its last file, and for each file the one before it or -1. */
  private readonly byText = new Map<number, number>();
  private readonly previousCopy: number[] = [];

  constructor({ database, files }: Snapshot) {
    this.count = files.length;
    this.database = database;
    for (const [at, { id, text }] of files.entries()) {
      this.byFile.set(id, at);
      this.previousCopy.push(this.byText.get(text) ?? -1);
      this.byText.set(text, at);
    }
  }

  named(term: string): number[] {
    return this.database
      .list<number>("rowid", "file_terms(?)", term)
      .map((id) => this.byFile.get(id) as number);
  }

  holding(term: string): number[] {
    const found: number[] = [];
    for (const id of this.database.list<number>("rowid", "text_terms(?)", term)) {
      for (let at = this.byText.get(id) ?? -1; at >= 0; at = this.previousCopy[at] ?? -1) found.push(at);
    }
    return found;
  }
}
