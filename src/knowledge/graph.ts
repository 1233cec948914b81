import type { MissingPage, PageCitation, PageEntry } from "../api/wiki.ts";
import { byPath } from "../model/paths.ts";
import { LinkResolver, lastSegmentOf, lastSegmentsOf, nameKey } from "./pages/names.ts";

export interface PageFacts extends PageEntry {
  /** What it links to, as written. */
  targets: string[];
  citations: Omit<PageCitation, "standing">[];
}

/** A page, or an attachment, which has only a path. */
export type FileFacts = PageFacts | { path: string };

/** What an update may have changed. */
export interface Touched {
  /** The paths of files that came, went or changed, or whose backlinks did. */
  paths: Set<string>;
  /** The keys of names that are or were linked to, but not written. */
  missing: Set<string>;
}

/** Pages and the links between them. An update visits only the changed files and the pages that may link to them. */
export class Graph {
  readonly names = new LinkResolver();
  readonly #files = new Map<string, FileFacts>();
  /** From pages to the files that they link to. */
  readonly #links = new Edges();
  /** From pages to the keys of their targets that lead nowhere. */
  readonly #missing = new Edges();
  /** From pages to the last segments of all their targets. */
  readonly #mentions = new Edges();
  #pages?: PageFacts[];

  /** A path that maps to undefined has been deleted. */
  update(changed: Map<string, FileFacts | undefined>): Touched {
    const renamed = [...changed].flatMap(([path, facts]) => this.#replace(path, facts));
    const mentioning = [...new Set(renamed)].flatMap((segment) => this.#mentions.to(segment));
    const touched = { paths: new Set(changed.keys()), missing: new Set<string>() };
    for (const path of new Set([...changed.keys(), ...mentioning])) this.#followLinks(path, touched);
    this.#pages = undefined;
    return touched;
  }

  page(path: string): PageFacts | undefined {
    const facts = this.#files.get(path);
    return facts && "targets" in facts ? facts : undefined;
  }

  /** In order of path. */
  get pages(): PageFacts[] {
    this.#pages ??= [...this.#files.values()].filter((facts) => "targets" in facts).sort(byPath);
    return this.#pages;
  }

  /** Those with the most links come first. */
  get missing(): MissingPage[] {
    const all = this.#missing.ends().sort();
    return all.flatMap((key) => this.missingPage(key) ?? []).sort((a, b) => b.from.length - a.from.length);
  }

  /** The paths of the other pages that link to a file, in order. */
  backlinksOf(path: string): string[] {
    return this.#links.to(path).sort();
  }

  countBacklinks(path: string): number {
    return this.#links.countTo(path);
  }

  /** The pages that link to a name that no page has, and that name as the first of them spells it. */
  missingPage(key: string): MissingPage | undefined {
    const from = this.#missing.to(key).sort();
    const targets = this.page(from[0] ?? "")?.targets.map(bare);
    const target = targets?.find((spelling) => nameKey(spelling) === key);
    return target === undefined ? undefined : { target, from };
  }

  /** Returns the last segments of the targets that may now resolve differently. */
  #replace(path: string, after?: FileFacts): string[] {
    const before = this.#files.get(path);
    if (after) this.#files.set(path, after);
    else this.#files.delete(path);
    if (namesKey(before) === namesKey(after)) return [];
    if (before) this.names.remove(before);
    if (after) this.names.add(after);
    return [before, after].flatMap((facts) => (facts ? lastSegmentsOf(facts) : []));
  }

  #followLinks(path: string, touched: Touched): void {
    const targets = this.page(path)?.targets ?? [];
    const ends = targets.map((target) => this.names.resolve(target, path));
    const others = ends.filter((end): end is string => end !== undefined && end !== path);
    const missing = targets.filter((_, index) => !ends[index]).map((target) => nameKey(bare(target)));
    this.#mentions.set(path, targets.map(lastSegmentOf));
    for (const end of this.#links.set(path, others)) touched.paths.add(end);
    // A name that is still missing may now be spelled differently.
    for (const key of [...this.#missing.set(path, missing), ...missing]) touched.missing.add(key);
  }
}

/** Directed edges between strings, indexed by both ends. */
class Edges {
  readonly #from = new Map<string, Set<string>>();
  readonly #to = new Map<string, Set<string>>();

  /** Replaces the edges from `start`, and returns the ends that gained or lost one. */
  set(start: string, ends: string[]): string[] {
    const [before = new Set<string>(), after] = [this.#from.get(start), new Set(ends)];
    const lost = [...before].filter((end) => !after.has(end));
    const gained = [...after].filter((end) => !before.has(end));
    for (const end of lost) {
      this.#to.get(end)?.delete(start);
      if (this.countTo(end) === 0) this.#to.delete(end);
    }
    for (const end of gained) this.#to.set(end, (this.#to.get(end) ?? new Set<string>()).add(start));
    if (after.size > 0) this.#from.set(start, after);
    else this.#from.delete(start);
    return [...lost, ...gained];
  }

  to(end: string): string[] {
    return [...(this.#to.get(end) ?? [])];
  }

  countTo(end: string): number {
    return this.#to.get(end)?.size ?? 0;
  }

  ends(): string[] {
    return [...this.#to.keys()];
  }
}

function bare(target: string): string {
  return target.replace(/^\.\//, "");
}

function namesKey(facts?: FileFacts): string | undefined {
  return facts && JSON.stringify("targets" in facts ? [facts.title, facts.aliases] : []);
}
