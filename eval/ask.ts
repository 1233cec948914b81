import pMap from "p-map";
import { ask, type ModelSettings, type ProjectReader } from "../src/agents/index.ts";
import { excerptOf } from "../src/api/excerpt.ts";
import { CairnError } from "../src/model/errors.ts";
import { withinAny } from "../src/model/paths.ts";
import { textSource } from "../src/search/contents.ts";
import type { SearchIndex } from "../src/search/search-index.ts";
import type { Searchable } from "../src/search/types.ts";
import { type Question, summarize } from "./score.ts";

/** Scores where answers point, and not what they say: that would take a judge. */
export async function scoreAsk(
  index: SearchIndex,
  documents: Searchable[],
  questions: Question[],
  settings: ModelSettings,
) {
  const reader = readerOf(index, documents);
  let tokens = 0;
  const judge = async ({ question, document, pages }: Question) => {
    const reply = await ask(reader, { question }, { settings }).catch((error) =>
      console.error(`Counted as a miss: ${error.message}`),
    );
    const cited = reply?.citations.filter(({ path }) => path === document) ?? [];
    tokens += reply?.usage.tokens ?? 0;
    return {
      answered: Boolean(reply?.answer),
      citesDocument: cited.length > 0,
      citesEvidence: cited.some(({ page }) => page !== undefined && pages.includes(page)),
      misquotes: Boolean(reply?.rejected.length),
    };
  };
  const shares = summarize(await pMap(questions, judge, { concurrency: 2 }));
  return { ...shares, meanTokens: Math.round(tokens / questions.length) };
}

function readerOf(index: SearchIndex, documents: Searchable[]): ProjectReader {
  const coverage = { seq: 1, unsearched: [], unsearchedCount: 0 };
  return {
    grep: async (request) => ({ ...(await index.grep(request)), ...coverage }),
    find: async (request) => ({ ...(await index.find(request)), ...coverage }),
    async list(folder = "", { after = "", limit } = {}) {
      const isInside = withinAny([folder]);
      const rest = documents
        .filter(({ path }) => path > after && isInside(path))
        .sort((a, b) => (a.path < b.path ? -1 : 1));
      const entries = rest.slice(0, limit).map(({ path, size }) => ({ path, size, kind: "file" as const }));
      return { seq: 1, entries, next: rest.length > entries.length ? entries.at(-1)?.path : undefined };
    },
    async excerpt(path, query = {}) {
      const document = documents.find((candidate) => candidate.path === path);
      if (document) return excerptOf(await textSource(document), query);
      throw new CairnError("not-found", `There is no file ${path}.`, { hint: "List the folder." });
    },
  };
}
