import { foldName, joinPath, splitPath } from "../../model/paths.ts";

/** A page or an attachment, with the other names that a link may use. */
interface Named {
  path: string;
  title?: string;
  aliases?: string[];
}

/** Normalizes a name, so that letter case and `.md` do not count. */
export function nameKey(name: string): string {
  return foldName(name).replace(/\.md$/, "");
}

/** A test for file names that a link to one of `names` could mean. */
export function isOneOf(names: string[]): (name: string) => boolean {
  const keys = new Set(names.map(nameKey));
  return (name) => keys.has(nameKey(name));
}

/** What follows the last slash of a link's target. The link can only mean a file that has this among its `lastSegmentsOf`. */
export function lastSegmentOf(target: string): string {
  return splitPath(nameKey(target))[1];
}

export function lastSegmentsOf({ path, title = path, aliases = [] }: Named): string[] {
  return [path, title, ...aliases].map(lastSegmentOf);
}

/** Finds what a link means, as Obsidian does: a path, the end of a path, an alias or a title, in any letter case. */
export class LinkResolver {
  private readonly byPath = new NameIndex();
  private readonly byName = new NameIndex();

  constructor(files: Iterable<Named> = []) {
    for (const file of files) this.add(file);
  }

  add(file: Named): void {
    this.byPath.add(nameKey(file.path), file.path, 0);
    for (const [rank, keys] of keysByRank(file).entries())
      for (const key of keys) this.byName.add(key, file.path, rank);
  }

  remove(file: Named): void {
    this.byPath.remove(nameKey(file.path), file.path);
    for (const key of keysByRank(file).flat()) this.byName.remove(key, file.path);
  }

  /** The path that `target` leads to from the page at `from`, if there is such a file. */
  resolve(target: string, from = ""): string | undefined {
    if (target === "") return from || undefined;
    const key = nameKey(target);
    if (/(^|\/)\.\.?$/.test(key)) return undefined;
    if (key.startsWith("/")) return this.byPath.get(key.slice(1));
    const beside = joinPath(foldName(splitPath(from)[0]), key);
    if (key.startsWith("../")) return this.byPath.get(withoutDots(beside));
    // Obsidian shortens the addresses of Markdown links too.
    if (key.startsWith("./")) return this.byPath.get(withoutDots(beside)) ?? this.byName.get(key.slice(2));
    return this.byPath.get(key) ?? this.byPath.get(beside) ?? this.byName.get(key);
  }
}

/** A file's names, strongest first: the suffixes of its path, its aliases, its title. */
function keysByRank({ path, title, aliases = [] }: Named): string[][] {
  const steps = nameKey(path).split("/");
  const ends = steps.map((_, index) => steps.slice(index).join("/"));
  return [ends, aliases.map(nameKey), title ? [nameKey(title)] : []];
}

/** Maps each name to a file. If several have it, the lowest rank wins, and then the shortest path. */
class NameIndex {
  private readonly ranks = new Map<string, Map<string, number>>();
  private readonly winners = new Map<string, string | undefined>();

  add(key: string, path: string, rank: number): void {
    const ranks = this.ranks.get(key) ?? new Map<string, number>();
    this.ranks.set(key, ranks.set(path, ranks.get(path) ?? rank));
    this.winners.delete(key);
  }

  remove(key: string, path: string): void {
    const ranks = this.ranks.get(key);
    if (ranks?.delete(path) && ranks.size === 0) this.ranks.delete(key);
    this.winners.delete(key);
  }

  get(key: string): string | undefined {
    const ranks = this.ranks.get(key);
    if (ranks && !this.winners.has(key)) {
      const [best] = [...ranks].sort(
        ([a, rankA], [b, rankB]) => rankA - rankB || a.length - b.length || (a < b ? -1 : 1),
      );
      this.winners.set(key, best?.[0]);
    }
    return this.winners.get(key);
  }
}

function withoutDots(path: string): string {
  const steps: string[] = [];
  for (const step of path.split("/")) {
    if (step === "..") steps.pop();
    else if (step !== ".") steps.push(step);
  }
  return steps.join("/");
}
