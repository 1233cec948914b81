import { z } from "zod";
import { type Coverage, FindRequest, type Found, GrepRequest } from "../../api/search.ts";
import { findAcross, grepAcross } from "../../client/knowledge/search.ts";
import { clipped } from "../../model/describe.ts";
import { boundedList, takeFitting } from "../result-size.ts";
import type { Target } from "../session.ts";
import { projectTool } from "../tool.ts";

const [MATCHES, MAX_MATCHES] = [100, 10_000];
const [RESULTS, MAX_RESULTS] = [8, 100];
const LINE_CHARS = 600;

const offsetBelow = (max: number) => z.int().min(0).lt(max).default(0);

export const grep = projectTool(
  {
    name: "grep",
    description: "Search files and documents by regex.",
    effect: "reads",
    input: { ...GrepRequest.omit({ limit: true, drafts: true }).shape, offset: offsetBelow(MAX_MATCHES) },
  },
  async ({ project, checkout }, { offset, ...query }) => {
    const request = { ...query, limit: Math.min(offset + MATCHES, MAX_MATCHES) };
    const reply = await (checkout ? grepAcross(checkout, request, { paged: true }) : project.grep(request));
    const rest = reply.matches.slice(offset);
    const matches = takeFitting(rest.map((match) => ({ ...match, text: clipped(match.text, LINE_CHARS) })));
    const end = offset + matches.length;
    const hasMore = reply.truncated || matches.length < rest.length;
    const canGoOn = matches.length > 0 && end < MAX_MATCHES;
    return {
      matches,
      ...coverageOf(reply),
      ...(hasMore && (canGoOn ? { next: { offset: end } } : { warning: "There are more: name `paths`." })),
    };
  },
);

export const find = projectTool(
  {
    name: "find",
    description: "Rank documents for a question, with passages.",
    effect: "reads",
    input: { ...FindRequest.omit({ limit: true }).shape, offset: offsetBelow(MAX_RESULTS) },
  },
  findDocuments,
);

async function findDocuments(
  { project, checkout }: Target,
  { offset, ...query }: FindRequest & { offset: number },
) {
  const request = { ...query, limit: Math.min(offset + RESULTS + 1, MAX_RESULTS) };
  const reply = await (checkout ? findAcross(checkout, request) : project.find(request));
  const results = takeFitting(reply.results.slice(offset, offset + RESULTS).map(shortened));
  const end = offset + results.length;
  return { results, ...coverageOf(reply), next: end < reply.results.length ? { offset: end } : undefined };
}

function shortened(found: Found): Found {
  const passages = found.passages.map((passage) => ({ ...passage, text: clipped(passage.text, 1000) }));
  return { ...found, passages: takeFitting(passages, 3000) };
}

function coverageOf({ seq, unsearched, unsearchedCount }: Coverage) {
  return { seq, ...boundedList("unsearched", unsearched, unsearchedCount) };
}
