import { createStore, del, delMany, get, keys, set, type UseStore } from "idb-keyval";

/** A file at one seq. `exact` is absent where there was no file. */
export interface Base {
  seq: number;
  exact?: string;
  /** Absent for UTF-8. */
  encoding?: string;
}

/** Everything that an editor needs to carry on after a reload. */
export interface Draft {
  path: string;
  base: Base;
  text: string;
  /** A save whose answer has not come. It is sent again as it was, so it applies once. */
  sent?: { id: string; text: string; isConverted?: boolean };
  /** The other side of a conflict that has yet to be settled. */
  clash?: {
    theirs: string;
    who: string;
    reason: string;
    /** One's own text, while theirs has been put in its place. */
    setAside?: string;
  };
}

/** Each opening of the editor has a key of its own, so that two tabs cannot overwrite each other's draft. */
type Key = [person: string, project: string, path: string, opened: number, ...projectId: string[]];

export interface Writer {
  id: string;
  name: string;
}

/** Tells other tabs, by the last part of its key, of a draft that this one has taken over. */
const claims = new BroadcastChannel("draft-claims");

const openStore = () => createStore("cairn", "drafts");

/** Keys hold the person's id, since a name can pass to someone else. Those that 0.1.0 wrote hold the name. */
async function keysOf(writer: Writer, store: UseStore): Promise<Key[]> {
  const own = (await keys<Key>(store)).filter(([person]) => person === writer.id || person === writer.name);
  return own.sort((a, b) => a[3] - b[3]);
}

/** The files that a person has drafts of in this browser, each after its project's name. */
export async function draftsOf(writer: Writer): Promise<string[]> {
  const own = await keysOf(writer, openStore()).catch(() => []);
  return [...new Set(own.map(([, project, path]) => `${project}: ${path}`))];
}

export async function removeDraftsOf(writer: Writer): Promise<void> {
  const store = openStore();
  await delMany(await keysOf(writer, store), store);
}

/** One person's unsaved drafts in one project, kept by this browser. */
export class Drafts {
  private readonly store = openStore();

  constructor(
    private readonly writer: Writer,
    private readonly project: { id?: string; name: string },
  ) {}

  async paths(): Promise<string[]> {
    return [...new Set((await this.keys()).map((key) => key[2]))];
  }

  /** A place for one editor's draft, into which the file's newest draft is moved. */
  async claim(path: string): Promise<{ slot: Slot; draft?: Draft }> {
    const { id = "", name } = this.project;
    const slot = new Slot(this.store, [this.writer.id, name, path, Date.now() + Math.random(), id]);
    const key = (await this.keys().catch(() => [])).findLast((key) => key[2] === path);
    const draft = key && (await get<Draft>(key, this.store));
    if (key && draft && (await slot.hold(draft))) {
      await del(key, this.store);
      claims.postMessage(key[3]);
    }
    return { slot, draft };
  }

  private async keys(): Promise<Key[]> {
    // The id finds them after the project is renamed.
    const isOurs = ({ 1: name, 4: id }: Key) => name === this.project.name || id === this.project.id;
    return (await keysOf(this.writer, this.store)).filter(isOurs);
  }
}

/** Stores at once. While a write is under way, only the newest of those that follow is kept waiting. */
export class Slot {
  private newest?: Draft;
  private waiting?: Promise<boolean>;
  private last = Promise.resolve(true);
  private unfinished = 0;

  constructor(
    private readonly store: UseStore,
    private readonly key: Key,
  ) {}

  get isWriting(): boolean {
    return this.unfinished > 0;
  }

  /** Calls back when another tab takes the draft over. Returns the way to stop. */
  onTaken(listener: () => void): () => void {
    const check = ({ data }: MessageEvent) => data === this.key[3] && listener();
    claims.addEventListener("message", check);
    return () => claims.removeEventListener("message", check);
  }

  /** Without a draft it empties the slot. Resolves to false if the browser refuses. */
  hold(draft?: Draft): Promise<boolean> {
    this.newest = draft;
    if (this.waiting) return this.waiting;
    this.unfinished++;
    this.waiting = this.last.then(() => this.write());
    this.last = this.waiting;
    return this.last;
  }

  private async write(): Promise<boolean> {
    this.waiting = undefined;
    try {
      await (this.newest ? set(this.key, this.newest, this.store) : del(this.key, this.store));
      return true;
    } catch {
      return false;
    } finally {
      this.unfinished--;
    }
  }
}
