import { EventEmitter } from "node:events";
import { CairnError } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { ObjectStore } from "../../storage/objects/object-store.ts";

/** A large file, with the path by which an error should name it, where the caller knows one. */
export interface LargeFile extends Pointer {
  path?: string;
}

export type Problem = "damaged" | "missing";

/** A change names this file, but the store cannot give its bytes. */
export class DamagedFile extends CairnError {
  constructor(
    { oid, path }: LargeFile,
    readonly problem: Problem = "damaged",
    cause?: unknown,
  ) {
    const name = path === undefined ? `the large file ${oid}` : JSON.stringify(path);
    super("damaged", `The server's copy of ${name} is ${problem}.`, {
      hint: "Upload a sound copy again, or give it to `cairn mend FILE`.",
      cause,
    });
  }
}

const FOLDER = "damaged/";

type Event = [project: string, file: LargeFile];

/** The large files that were found damaged or missing. Each has an empty object in the store, for other processes to see. */
export class DamageList extends EventEmitter<{ found: Event; gone: Event }> {
  private keys = new Set<string>();

  constructor(private readonly store?: ObjectStore) {
    super();
  }

  get size(): number {
    return this.keys.size;
  }

  /** Another process's finds count only after the next `refresh`. */
  has(project: string, file: Pointer): boolean {
    return this.keys.has(keyOf(project, file));
  }

  async add(project: string, file: LargeFile): Promise<void> {
    if (this.has(project, file)) return;
    this.keys.add(keyOf(project, file));
    this.emit("found", project, file);
    // A failing disk may take no writes, and the reader must still hear of the damage.
    await this.store?.put(keyOf(project, file), []).catch(() => {});
  }

  async remove(project: string, file: Pointer): Promise<void> {
    if (!this.keys.delete(keyOf(project, file))) return;
    await this.store?.remove(keyOf(project, file));
    this.emit("gone", project, file);
  }

  /** Learns what other processes have found and mended, and gives the whole list. */
  async refresh(): Promise<Event[]> {
    const before = [...this.keys];
    const listed = new Set((await this.store?.list(FOLDER))?.map(({ key }) => key));
    for (const key of before)
      if (!listed.has(key) && this.keys.delete(key))
        for (const event of parse(key)) this.emit("gone", ...event);
    for (const key of listed) if (parse(key).length > 0) this.keys.add(key);
    return [...this.keys].flatMap(parse);
  }
}

function keyOf(project: string, { oid, size }: Pointer): string {
  return `${FOLDER}${project}.${oid}.${size}`;
}

/** Empty for the leftover of an unfinished write. */
function parse(key: string): Event[] {
  const [, project, oid = "", size] = /\/([\w-]+)\.([0-9a-f]{64})\.(\d+)$/.exec(key) ?? [];
  return project ? [[project, { oid, size: Number(size) }]] : [];
}
