import { LRUCache } from "lru-cache";
import type { ProjectClient } from "../../client/sdk/project-client.ts";
import { readFrontMatter } from "../../knowledge/pages/front-matter.ts";
import { nameKey } from "../../knowledge/pages/names.ts";
import { isCurator } from "../../model/access.ts";
import { fallBackTo } from "../../model/errors.ts";
import { foldName, splitPath } from "../../model/paths.ts";
import type { Change } from "../../model/schemas/changes.ts";
import type { FileDiff } from "../../model/schemas/diff.ts";
import { wholeLog } from "./batch.ts";

/** What one change deleted: its lines and sentences, normalized by `keysOf`, and the names and titles of its deleted pages. */
interface Removed {
  lines: string[];
  pages: string[];
}

/** A page's own history is read in full. This many of the wiki's latest changes are read too, to catch text that moves. */
const RECENT_CHANGES = 200;
/** Shorter text, such as a heading or "See Dr.", recurs in many places by chance. */
const MIN_WORDS_OF_CLAIM = 4;
const CITATION = /\[cite:(?:[^[\]]|\[[^[\]]*\])*\]/gi;
const SENTENCE_END = /[.!?][*_"”')]*\s|[。！？\n]/;
/** Chinese, Japanese and Thai have no spaces to count. */
const WORDS = new Intl.Segmenter("und", { granularity: "word" });
const DIFF_BOUNDS = { limit: 1000, maxBytes: 1_000_000 };

/** What others have deleted from a wiki, and the curator may therefore not write. It is read from history. */
export class DeletedContent {
  private readonly cache = new LRUCache<string, Removed>({ max: 5000 });

  constructor(private readonly wiki: ProjectClient) {}

  /** Why a page may not go from `before` to `after`, if so. */
  async whyRefused(path: string, before: string | undefined, after: string): Promise<string | undefined> {
    const [own, recent] = await Promise.all([
      wholeLog(this.wiki, { path })
        .catch(fallBackTo([], "not-found"))
        .then((changes) => this.removedByOthers(changes)),
      this.wiki.log({ limit: RECENT_CHANGES }).then(({ changes }) => this.removedByOthers(changes)),
    ]);
    if (before === undefined) {
      const deleted = new Set(recent.flatMap(({ pages }) => pages));
      if (own.length > 0 || namesOf(path, after).some((name) => deleted.has(name)))
        return "Someone deleted or moved this page. Do not write it again.";
    }
    const removed = new Set([
      ...own.flatMap(({ lines }) => lines),
      ...recent.flatMap(({ lines }) => lines.filter(isClaim)),
    ]);
    for (const key of before?.split("\n").flatMap(keysOf) ?? []) removed.delete(key);
    const revived = after
      .split("\n")
      .flatMap(keysOf)
      .find((key) => removed.has(key));
    return revived && `Someone deleted ${JSON.stringify(revived)}. Leave it out, in any wording.`;
  }

  private async removedByOthers(changes: (Change & { path?: string })[]): Promise<Removed[]> {
    const all: Removed[] = [];
    for (const { seq, actor, path } of changes)
      if (!isCurator(actor)) all.push(await this.removedBy(seq, path));
    return all;
  }

  private async removedBy(seq: number, path?: string): Promise<Removed> {
    const key = `${seq} ${path ?? ""}`;
    const removed =
      this.cache.get(key) ??
      (await this.wiki.diff({ to: seq, path, ...DIFF_BOUNDS, edits: false }).then(
        ({ files }) => removedIn(files),
        // The files of that change have left the archive.
        fallBackTo(removedIn([]), "not-found"),
      ));
    this.cache.set(key, removed);
    return removed;
  }
}

/** A line that only moved was not removed. */
function removedIn(files: FileDiff[]): Removed {
  const marked = (mark: string, among: FileDiff[]) =>
    among.flatMap(({ hunks }) => hunks.flatMap(({ lines }) => lines.filter((line) => line.startsWith(mark))));
  const added = new Set(marked("+", files).flatMap(keysOf));
  const textOf = (file: FileDiff) => marked("-", [file]).map((line) => line.slice(1));
  return {
    lines: marked("-", files)
      .flatMap(keysOf)
      .filter((line) => line !== "" && !added.has(line)),
    pages: files
      .filter(({ status }) => status === "deleted")
      .flatMap((file) => namesOf(file.path, textOf(file).join("\n"))),
  };
}

function namesOf(path: string, text: string): string[] {
  return [splitPath(path)[1], readFrontMatter(text).title]
    .map((name) => lineKey(nameKey(name)))
    .filter(Boolean);
}

/** A line, and each of its sentences, since many people write a paragraph on one line. */
function keysOf(line: string): string[] {
  const sentences = line.replace(CITATION, "\n").split(SENTENCE_END);
  return [lineKey(line), ...sentences.map(lineKey).filter(isClaim)];
}

function isClaim(key: string): boolean {
  if (key.split(" ", MIN_WORDS_OF_CLAIM).length === MIN_WORDS_OF_CLAIM) return true;
  if (/^[ -~]*$/.test(key)) return false;
  return (
    [...WORDS.segment(key.slice(0, 100))].filter(({ isWordLike }) => isWordLike).length >= MIN_WORDS_OF_CLAIM
  );
}

/** A line's words, whatever its citations, markup and letter case. */
function lineKey(line: string): string {
  return (
    foldName(line.replace(CITATION, ""))
      .match(/[\p{L}\p{M}\p{N}]+/gu)
      ?.join(" ") ?? ""
  );
}
