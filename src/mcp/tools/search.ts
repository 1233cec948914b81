import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type Coverage, FindRequest, type Found, type GrepMatch, GrepRequest } from "../../api/search.ts";
import { findAcross, grepAcross } from "../../client/knowledge/search.ts";
import { clipped } from "../../model/describe.ts";
import { fallBackTo } from "../../model/errors.ts";
import { asScope } from "../../model/paths.ts";
import { boundedList, CONTENT_CHARS, takeFitting } from "../result-size.ts";
import type { Target } from "../session.ts";
import { projectTool } from "../tool.ts";

const [MATCHES, MAX_MATCHES] = [100, 10_000];
const [RESULTS, MAX_RESULTS] = [8, 100];
const LINE_CHARS = 600;
const PATHS_CHECKED = 10;

const ContextLines = z.int().min(0).max(30).optional();
const offsetBelow = (max: number) => z.int().min(0).lt(max).default(0);

export const grep = projectTool(
  {
    name: "grep",
    description: "Search files and documents by regex, as ripgrep. `before`, `after`: lines of context.",
    effect: "reads",
    input: {
      ...GrepRequest.pick({
        pattern: true,
        ignoreCase: true,
        fixed: true,
        word: true,
        paths: true,
        globs: true,
        only: true,
      }).shape,
      before: ContextLines,
      after: ContextLines,
      offset: offsetBelow(MAX_MATCHES),
    },
  },
  async (target, { offset, ...query }) => {
    const { project, checkout } = target;
    const request = { ...query, limit: Math.min(offset + MATCHES, MAX_MATCHES) };
    const reply = await (checkout ? grepAcross(checkout, request, { paged: true }) : project.grep(request));
    const rest: object[] = reply.files?.slice(offset) ?? reply.matches.slice(offset).map(shortenedMatch);
    const shown = takeFitting(rest);
    const end = offset + shown.length;
    const hasMore = reply.truncated || shown.length < rest.length;
    const canGoOn = shown.length > 0 && end < MAX_MATCHES;
    return {
      [reply.files ? "files" : "matches"]: shown,
      ...coverageOf(reply),
      ...(rest.length === 0 && (await warningOfMissing(target, query.paths))),
      ...(hasMore && (canGoOn ? { next: { offset: end } } : { warning: "There are more: name `paths`." })),
    };
  },
);

/** Cuts its context, until it fits in a result by itself. */
function shortenedMatch(match: GrepMatch): GrepMatch {
  const cutTo = (chars: number) => {
    const cut = (lines?: string[]) => lines?.map((line) => clipped(line, chars));
    return {
      ...match,
      text: clipped(match.text, LINE_CHARS),
      before: cut(match.before),
      after: cut(match.after),
    };
  };
  let chars = LINE_CHARS;
  while (chars > 4 && JSON.stringify(cutTo(chars)).length > CONTENT_CHARS) chars >>= 1;
  return cutTo(chars);
}

export const find = projectTool(
  {
    name: "find",
    description: "Rank documents for a question, with passages.",
    effect: "reads",
    input: { ...FindRequest.omit({ limit: true }).shape, offset: offsetBelow(MAX_RESULTS) },
  },
  findDocuments,
);

async function findDocuments(target: Target, { offset, ...query }: FindRequest & { offset: number }) {
  const { project, checkout } = target;
  const request = { ...query, limit: Math.min(offset + RESULTS + 1, MAX_RESULTS) };
  const reply = await (checkout ? findAcross(checkout, request) : project.find(request));
  // Unless it asks for more passages, a caller is better served by several documents.
  const room = query.passages ? CONTENT_CHARS - 500 : 3000;
  const results = takeFitting(
    reply.results.slice(offset, offset + RESULTS).map((found) => shortened(found, room)),
  );
  const end = offset + results.length;
  return {
    results,
    ...coverageOf(reply),
    ...(results.length === 0 && (await warningOfMissing(target, query.paths))),
    next: end < reply.results.length ? { offset: end } : undefined,
  };
}

/** A mistyped path must not pass for a search that found nothing. */
async function warningOfMissing({ project, checkout }: Target, paths: string[] = []) {
  for (const path of paths.slice(0, PATHS_CHECKED).map(asScope)) {
    if (checkout && existsSync(join(checkout.dir, path))) continue;
    if (await project.list(path, { limit: 1 }).catch(fallBackTo(undefined, "not-found", "invalid"))) continue;
    return { warning: `There is no file or folder ${JSON.stringify(clipped(path, LINE_CHARS))}.` };
  }
}

function shortened(found: Found, room: number): Found {
  const passages = found.passages.map((passage) => ({ ...passage, text: clipped(passage.text, 1000) }));
  return { ...found, passages: takeFitting(passages, room) };
}

function coverageOf({ seq, unsearched, unsearchedCount }: Coverage) {
  return { seq, ...boundedList("unsearched", unsearched, unsearchedCount) };
}
