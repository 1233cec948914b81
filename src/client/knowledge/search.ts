import type { Answer, AskRequest } from "../../api/ask.ts";
import type { Coverage, FindReply, FindRequest, GrepReply, GrepRequest } from "../../api/search.ts";
import { CairnError, hasCode } from "../../model/errors.ts";
import type { Excerpt, ExcerptQuery } from "../../model/schemas/excerpt.ts";
import type { Checkout } from "../checkout/checkout.ts";
import { excerptIn, findIn, grepIn, withoutOldPassages } from "../checkout/edits/search.ts";
import type { ProjectClient } from "../sdk/project-client.ts";
import { across } from "./across.ts";
import { knowledgeNames, partsOf } from "./loaded.ts";
import { inPart, type Prefixed, partContaining, splitByPart } from "./prefixed.ts";

/** A project, or knowledge beside it. */
type Searchable = Prefixed & Pick<ProjectClient, "grep" | "find">;

/** `grepIn` for a checkout and the knowledge loaded there. */
export function grepAcross(
  checkout: Checkout,
  request: GrepRequest,
  options = { paged: false },
): Promise<GrepReply> {
  return grepAll(searchableParts(checkout), request, options);
}

/** `findIn` for a checkout and the knowledge loaded there. */
export function findAcross(checkout: Checkout, request: FindRequest): Promise<FindReply> {
  return findAll(searchableParts(checkout), request);
}

/** `excerptIn` for a checkout and the knowledge loaded there. */
export function excerptAcross(root: Checkout, path: string, query?: ExcerptQuery): Promise<Excerpt> {
  const part = partContaining(partsOf(root), path) ?? { checkout: root, prefix: "" };
  return inPart(part, () => excerptIn(part.checkout, path.slice(part.prefix.length), query));
}

/** Asks the server's model about a checkout and the knowledge loaded there. It cannot see unsubmitted edits, so they are named. */
export async function askAcross(checkout: Checkout, request: AskRequest): Promise<Answer> {
  const [reply, { changed }] = await Promise.all([
    checkout.project.ask({ with: knowledgeNames(checkout), ...request }),
    across(checkout, [], (part) => part.status()),
  ]);
  return { ...reply, ...withoutOldPassages(reply, changed) };
}

/** The projects share the limit. With `paged` they fill it one after another, so a higher limit only appends matches. */
export async function grepAll(
  parts: Searchable[],
  request: GrepRequest,
  { paged = false } = {},
): Promise<GrepReply> {
  const { replies, coverage } = await searchEach(parts, request.paths, (part, paths) =>
    part.grep({ ...request, paths }),
  );
  const { limit = 100 } = request;
  let truncated = replies.some((reply) => reply.truncated);
  const shared = <Item>(lists: Item[][]) => {
    const all = paged ? lists.flat() : interleave(lists);
    const kept = new Set(all.slice(0, limit));
    truncated ||= all.length > limit;
    return lists.flat().filter((item) => kept.has(item));
  };
  return {
    matches: shared(replies.map(({ matches }) => matches)),
    files: request.only && shared(replies.map(({ files = [] }) => files)),
    truncated,
    ...coverage,
  };
}

/** The scores of two projects cannot be compared, so their results alternate. */
export async function findAll(parts: Searchable[], request: FindRequest): Promise<FindReply> {
  const { replies, coverage } = await searchEach(parts, request.paths, (part, paths) =>
    part.find({ ...request, paths }),
  );
  return {
    results: interleave(replies.map(({ results }) => results)).slice(0, request.limit ?? 10),
    ...coverage,
  };
}

function searchableParts(root: Checkout): Searchable[] {
  return partsOf(root).map(({ checkout, prefix }) => ({
    prefix,
    grep: (request) => grepIn(checkout, request),
    find: (request) => findIn(checkout, request),
  }));
}

/** A knowledge project that cannot be reached is listed as unsearched. If it was the only one asked, its error is thrown. */
async function searchEach<Reply extends Coverage>(
  parts: Searchable[],
  paths: string[] | undefined,
  search: (part: Searchable, paths: string[]) => Promise<Reply>,
): Promise<{ replies: Reply[]; coverage: Coverage }> {
  const shares = splitByPart(parts, paths);
  const unreachable: Coverage["unsearched"] = [];
  const answers = shares.map((part) =>
    inPart(part, async () => {
      try {
        return [await search(part, part.paths)];
      } catch (error) {
        const isOutOfReach = part.prefix !== "" && hasCode(error, "not-found", "forbidden", "unavailable");
        if (!isOutOfReach || shares.length === 1) throw error;
        unreachable.push({
          path: part.prefix.slice(0, -1),
          status: "failed",
          reason: CairnError.from(error).message,
        });
        return [];
      }
    }),
  );
  const replies = (await Promise.all(answers)).flat();
  const coverage = {
    seq: replies[0]?.seq ?? 0,
    unsearched: [...unreachable, ...replies.flatMap(({ unsearched }) => unsearched)],
    unsearchedCount: replies.reduce(
      (total, { unsearchedCount }) => total + unsearchedCount,
      unreachable.length,
    ),
  };
  return { replies, coverage };
}

function interleave<Item>(lists: Item[][]): Item[] {
  const ranked = lists.flatMap((list) => list.map((item, rank) => ({ item, rank })));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
}
