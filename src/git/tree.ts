import { bisect } from "../collections/bisect.ts";
import { sharedEnds } from "../collections/shared-ends.ts";
import { eachInTurns } from "../collections/turns.ts";
import { FOLDER, sameVersion, type Version } from "../model/version.ts";
import { HASH_BYTES } from "./object-formats.ts";

const SPACE = 0x20;

type EntryChange = [name: string, before?: Version, after?: Version];

/**
 * One folder, as Git stores it. A folder inside it is an entry with the mode `FOLDER`.
 * Looking up, changing or comparing a few entries decodes only those, however many it has.
 */
export class Tree {
  /** Where each entry starts, and where the last one ends. */
  private readonly starts: number[] = [0];
  private decoded?: Map<string, Version>;

  constructor(readonly bytes: Buffer = Buffer.alloc(0)) {
    for (let at = 0; at < bytes.length; at++) {
      if (bytes[at] !== 0) continue;
      at += HASH_BYTES;
      this.starts.push(at + 1);
    }
  }

  get size(): number {
    return this.starts.length - 1;
  }

  get(name: string): Version | undefined {
    if (this.decoded) return this.decoded.get(name);
    const position = this.find(name);
    return position === undefined ? undefined : this.entry(position)[1];
  }

  keys(): Iterable<string> {
    return this.all().keys();
  }

  [Symbol.iterator](): Iterator<[string, Version]> {
    return this.all().entries();
  }

  /** This folder with entries set or removed. */
  with(changes: ReadonlyMap<string, Version | undefined>): Tree {
    const edits: { position: number; key: string; bytes?: Buffer }[] = [];
    for (const [name, version] of changes) {
      const position = this.find(name);
      if (position !== undefined) edits.push({ position, key: this.keyAt(position) });
      if (!version) continue;
      const key = sortKey(name, version.mode === FOLDER);
      edits.push({ position: this.firstFrom(key), key, bytes: encodeEntry(name, version) });
    }
    edits.sort((a, b) => (a.key === b.key ? (a.bytes ? -1 : 1) : a.key < b.key ? -1 : 1));
    const parts = [];
    let copied = 0;
    for (const { position, bytes } of edits) {
      parts.push(this.bytes.subarray(this.starts[copied], this.starts[position]));
      if (bytes) parts.push(bytes);
      copied = bytes ? position : position + 1;
    }
    parts.push(this.bytes.subarray(this.starts[copied]));
    return new Tree(Buffer.concat(parts));
  }

  /** Each name whose entry is not as in `earlier`. */
  async changesSince(earlier: Tree): Promise<EntryChange[]> {
    const shared = sharedEnds(earlier.bytes, this.bytes);
    let first = 0;
    while (first < this.size && (this.starts[first + 1] as number) <= shared.start) first++;
    let kept = 0;
    const endsAlike = (count: number) =>
      this.lastBytes(count) <= shared.end && this.lastBytes(count) === earlier.lastBytes(count);
    while (endsAlike(kept + 1)) kept++;
    const was = await earlier.decode(first, earlier.size - kept);
    const is = await this.decode(first, this.size - kept);
    const changes: EntryChange[] = [];
    await eachInTurns(
      is,
      ([name, after]) => sameVersion(was.get(name), after) || changes.push([name, was.get(name), after]),
    );
    await eachInTurns(was, ([name, before]) => is.has(name) || changes.push([name, before]));
    return changes;
  }

  private all(): Map<string, Version> {
    this.decoded ??= new Map(this.entries(0, this.size));
    return this.decoded;
  }

  private async decode(from: number, to: number): Promise<Map<string, Version>> {
    const entries = new Map<string, Version>();
    await eachInTurns(this.entries(from, to), (entry) => entries.set(...entry));
    return entries;
  }

  private *entries(from: number, to: number): Generator<[string, Version]> {
    for (let position = from; position < to; position++) yield this.entry(position);
  }

  private entry(position: number): [string, Version] {
    const { bytes } = this;
    const { start, space, nul } = this.bounds(position);
    const mode = bytes.toString("latin1", start, space);
    const oid = bytes.toString("hex", nul + 1, nul + 1 + HASH_BYTES);
    return [bytes.toString("utf8", space + 1, nul), { mode, oid }];
  }

  /** An entry is its mode, a space, its name, a NUL and its id. */
  private bounds(position: number): { start: number; space: number; nul: number } {
    const start = this.starts[position] as number;
    const space = this.bytes.indexOf(SPACE, start);
    return { start, space, nul: (this.starts[position + 1] as number) - HASH_BYTES - 1 };
  }

  /** How much the last `count` entries take. */
  private lastBytes(count: number): number {
    return this.bytes.length - (this.starts[this.size - count] ?? -Infinity);
  }

  private find(name: string): number | undefined {
    for (const isFolder of [false, true]) {
      const key = sortKey(name, isFolder);
      const position = this.firstFrom(key);
      if (position < this.size && this.keyAt(position) === key) return position;
    }
    return undefined;
  }

  private firstFrom(key: string): number {
    return bisect(this.size, (position) => this.keyAt(position) < key);
  }

  private keyAt(position: number): string {
    const { start, space, nul } = this.bounds(position);
    return this.bytes.toString("latin1", space + 1, nul) + (space - start === FOLDER.length ? "/" : "");
  }
}

/** Git sorts names by their bytes, a folder's with a slash at its end. */
function sortKey(name: string, isFolder: boolean): string {
  return Buffer.from(isFolder ? `${name}/` : name).toString("latin1");
}

function encodeEntry(name: string, { mode, oid }: Version): Buffer {
  return Buffer.concat([Buffer.from(`${mode} ${name}\0`), Buffer.from(oid, "hex")]);
}
