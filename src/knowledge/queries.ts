import type { PageEntry, PageList, WikiIndex, WikiPage, WikiReport } from "../api/wiki.ts";
import { CairnError, fallBackTo } from "../model/errors.ts";
import { byPath } from "../model/paths.ts";
import type { Wiki } from "./catalog.ts";
import { type LookUpCitations, staleCitations } from "./citations.ts";
import { indexLine } from "./derived-files.ts";
import { findMarks } from "./pages/marks.ts";

export function listPages(
  { view, graph }: Wiki,
  { after = "", limit }: { after?: string; limit: number },
): PageList {
  const rest = graph.pages.filter(({ path }) => path > after);
  const pages = rest.slice(0, limit).map(entryOf);
  return {
    seq: view.seq,
    total: graph.pages.length,
    pages,
    next: rest.length > limit ? pages.at(-1)?.path : undefined,
  };
}

/** `name` is a path, whatever a link may call the page, or a whole link. */
export async function readPage(
  { view, graph }: Wiki,
  name: string,
  lookUp: LookUpCitations,
): Promise<WikiPage> {
  const [link] = findMarks(name, name).links;
  const named = (target: string) => graph.page(target) ?? graph.page(graph.names.resolve(target) ?? "");
  const page = named(name) ?? named(link?.target ?? name.replace(/[#|].*/s, "").trim());
  if (!page) throw noSuchPage(name);
  const links = page.targets.map((target) => ({
    target,
    path: graph.names.resolve(target, page.path) ?? null,
  }));
  const backlinks = graph
    .backlinksOf(page.path)
    .map((path) => ({ path, title: graph.page(path)?.title ?? "" }));
  const version = await view.file(page.path);
  if (!version) throw noSuchPage(name);
  const [bytes, findings] = await Promise.all([
    view.read(version.oid),
    // A source whose cell is down must not make the wiki unreadable.
    lookUp(page.citations).catch(fallBackTo([], "unavailable")),
  ]);
  const citations = page.citations.map((cited, index) => ({
    ...cited,
    ...(findings[index] ?? { standing: "unknown" as const }),
  }));
  return { ...entryOf(page), seq: view.seq, text: bytes.toString(), links, backlinks, citations };
}

/** The index in at most `characters`. If not all pages fit, those with the most backlinks are kept. */
export function indexWithin({ view, graph }: Wiki, characters: number): WikiIndex {
  const all = graph.pages.map((page) => ({ path: page.path, line: `${indexLine(page)}\n` }));
  const weight = ({ path }: { path: string }) => graph.countBacklinks(path);
  if (all.reduce((total, { line }) => total + line.length, 0) > characters)
    all.sort((a, b) => weight(b) - weight(a));
  const shown = [];
  let room = characters;
  for (const entry of all) {
    if (entry.line.length > room) continue;
    room -= entry.line.length;
    shown.push(entry);
  }
  const lines = shown.sort(byPath).map(({ line }) => line);
  return { seq: view.seq, total: all.length, shown: shown.length, text: lines.join("") };
}

export async function report(
  { view, graph }: Wiki,
  limit: number,
  lookUp: LookUpCitations,
): Promise<WikiReport> {
  const { pages, missing } = graph;
  const orphans = pages.map(({ path }) => path).filter((path) => graph.countBacklinks(path) === 0);
  const stale = await staleCitations(pages, lookUp);
  return {
    seq: view.seq,
    orphans: orphans.slice(0, limit),
    missing: missing.slice(0, limit),
    stale: stale.slice(0, limit),
    totals: { orphans: orphans.length, missing: missing.length, stale: stale.length },
  };
}

function noSuchPage(name: string): CairnError {
  return new CairnError("not-found", `There is no page ${JSON.stringify(name)}.`, {
    hint: "Run `cairn wiki index` to see what there is.",
  });
}

function entryOf({ path, title, description, aliases }: PageEntry): PageEntry {
  return { path, title, description, aliases };
}
