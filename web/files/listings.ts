import type { FolderEntry, ProjectClient } from "../../src/client/browser.ts";
import { hasCode } from "../../src/model/errors.ts";
import { foldersAbove, splitPath } from "../../src/model/paths.ts";
import { queries } from "../queries.ts";

/** What is known of one path. */
export interface Listed {
  /** The file or folder itself. Absent after an error. */
  self?: FolderEntry;
  /** As much of a folder as has been asked for. */
  entries: FolderEntry[];
  /** It stays put until a change touches the path, so views can load by it. */
  seq: number;
  next?: string;
  error?: unknown;
}

const ATTRIBUTES = ".gitattributes";
const FIRST_PAGE = 200;
const LATER_PAGE = 2000;
const RETRY_MS = 1000;
const natural = new Intl.Collator(undefined, { numeric: true });

/** The listings of a project at one seq, or at its moving head. Each is fetched when it is first wanted. */
export class Listings {
  /** Counts updates, for `useSyncExternalStore`. */
  version = 0;
  private readonly known = new Map<string, Listed>();
  /** For each path, the newest change that is known to have touched it. */
  private readonly touched = new Map<string, number>();
  private readonly loading = new Set<string>();
  private readonly listeners = new Set<() => void>();

  constructor(
    private readonly project: ProjectClient,
    private head: number,
    private readonly at?: number,
  ) {}

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  get(path: string): Listed | undefined {
    return this.known.get(path);
  }

  /** Loads a path unless what is known of it is current. */
  want(path: string): void {
    const listed = this.known.get(path);
    if (listed && this.isCurrent(path, listed)) return;
    if (!this.takeFromFolder(path)) void this.load(path, [], { at: this.at }, listed?.entries.length);
  }

  /** Drops what is known of a file that this person has just saved, before the news of it arrives. */
  saved(path: string, seq: number): void {
    this.known.delete(path);
    this.touch(path, seq);
  }

  wantMore(path: string): void {
    const { entries, seq, next } = this.known.get(path) ?? {};
    if (entries && next) void this.load(path, entries, { at: seq, after: next });
  }

  /** Marks what the changes up to `head` have touched. Only what is on screen is then fetched again. */
  async advance(head: number): Promise<void> {
    const since = this.head;
    if (this.at !== undefined || head <= since) return;
    this.head = head;
    const page = await this.project.changes({ since, limit: 100 }).catch(() => undefined);
    const inUse = new Set([...this.known.keys(), ...this.loading]);
    const touch = (path: string, seq: number) => inUse.has(path) && this.touch(path, seq);
    if (!page || page.next !== undefined) for (const path of inUse) touch(path, head);
    for (const { seq, paths } of page?.changes ?? []) {
      for (const path of paths) for (const above of ["", ...foldersAbove(path), path]) touch(above, seq);
    }
    this.notify();
  }

  private touch(path: string, seq: number): void {
    this.touched.set(path, Math.max(seq, this.touched.get(path) ?? 0));
  }

  private isCurrent(path: string, { seq }: Listed): boolean {
    return seq >= (this.touched.get(path) ?? 0);
  }

  /** A file that its folder's listing holds needs no request of its own. */
  private takeFromFolder(path: string): boolean {
    const [above] = splitPath(path);
    const folder = this.known.get(above);
    if (!folder || !this.isCurrent(above, folder) || !this.isCurrent(path, folder)) return false;
    const self = folder.entries.find((entry) => entry.path === path && entry.kind !== "folder");
    if (!self) return false;
    this.known.set(path, { self, entries: [], seq: folder.seq });
    this.notify();
    return true;
  }

  private async load(path: string, kept: FolderEntry[], from: { at?: number; after?: string }, atLeast = 0) {
    if (this.loading.has(path)) return;
    this.loading.add(path);
    const head = Math.max(this.head, this.touched.get(path) ?? 0);
    try {
      const limit = from.after || atLeast > FIRST_PAGE ? LATER_PAGE : FIRST_PAGE;
      let page = await this.list(path, { ...from, limit });
      let entries = kept.concat(page.entries);
      while (page.next && entries.length < atLeast) {
        page = await this.list(path, { at: page.seq, after: page.next, limit });
        entries = entries.concat(page.entries);
      }
      const file = entries[0]?.path === path ? entries[0] : undefined;
      // The server keeps this file for other tools, and it is nobody's work.
      entries = entries.filter((entry) => entry.path !== ATTRIBUTES);
      // A folder of several pages keeps the server's order, or rows would move as pages arrive.
      if (entries.length <= FIRST_PAGE && !page.next) entries.sort(foldersFirst);
      entries.sort(settingsLast);
      const self = file ?? { path, kind: "folder" };
      this.known.set(path, { self, entries: file ? [] : entries, seq: page.seq, next: page.next });
    } catch (error) {
      this.known.set(path, { entries: [], seq: head, error });
    }
    this.loading.delete(path);
    this.notify();
  }

  private list(path: string, query: { at?: number; after?: string; limit: number }) {
    return queries.fetchQuery({
      queryKey: ["listing", this.project.name, path, query, this.touched.get(path)],
      queryFn: () => this.project.list(path, query),
      // No screen watches this query, so nothing else would load it again.
      retry: (_failures, error) => hasCode(error, "unavailable"),
      retryDelay: RETRY_MS,
    });
  }

  private notify(): void {
    this.version++;
    for (const listener of this.listeners) listener();
  }
}

function foldersFirst(a: FolderEntry, b: FolderEntry): number {
  return Number(b.kind === "folder") - Number(a.kind === "folder") || natural.compare(a.path, b.path);
}

/** A name that starts with a dot, such as `.obsidian`, is some program's and rarely what a person is after. */
function settingsLast(a: FolderEntry, b: FolderEntry): number {
  const isDotted = ({ path }: FolderEntry) => Number(splitPath(path)[1].startsWith("."));
  return isDotted(a) - isDotted(b);
}
