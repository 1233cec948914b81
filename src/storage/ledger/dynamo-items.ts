import { hash } from "node:crypto";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Item, type Key, MAX_ACTIONS } from "./dynamo-table.ts";
import type { Advance, Head, StoredRecord } from "./ledger.ts";

/** A piece of a value that may be too large for one item. */
export type Part = { data: string; parts: number; revision: number };
export type LargeFile = { oid: string; size: number; seq: number };

/** An item holds 400 KB, and a slice must fit into one. */
const PART_CHARS = 150_000;
const SLICE_BYTES = 350_000;
/** A transaction also moves the head, and notes that it did. */
const SLICE_ITEMS = MAX_ACTIONS - 2;

export const HEADS = "heads";
export const partitionOf = (project: string) => `project#${project}`;

const ordered = (number: number) => String(number).padStart(16, "0");
const within = (project: string, ...name: (string | number)[]): Key => ({
  pk: partitionOf(project),
  sk: name.map((part) => (typeof part === "number" ? ordered(part) : part)).join("#"),
});

/** Where each thing is kept. Names that clients choose are hashed, since a key's length is limited. */
export const keys = {
  head: (project: string): Key => ({ pk: HEADS, sk: project }),
  row: (project: string, seq: number) => within(project, "change", seq),
  submission: (project: string, key: string) => within(project, "submission", hash("sha256", key)),
  largeFiles: (project: string) => within(project, "file"),
  largeFile: (project: string, oid: string) => within(project, "file", hash("sha256", oid)),
  archive: (project: string) => within(project, "archive"),
  cursors: (project: string) => within(project, "cursor"),
  cursor: (project: string, reader: string) => within(project, "cursor", hash("sha256", reader)),
  staged: (project: string, revision: number, write = "", slice = 0) =>
    within(project, "staged", revision, write, slice),
};

/** Sorts after every key that starts with this one. */
export const endOf = ({ sk }: Key) => `${sk}~`;

/** Everything that an advance writes besides the head, in slices of one transaction each. */
export function slicesOf(project: string, head: Head, advance: Advance): Item[][] {
  const { records = [], largeFiles = [], archive } = advance;
  const { epoch, seq, revision } = head;
  const items: Item[] = [
    ...records.flatMap((record) => [
      ...toParts(keys.row(project, record.change.seq), { ...record, epoch } satisfies StoredRecord, revision),
      ...(record.submission
        ? [{ ...keys.submission(project, record.submission.key), seq: record.change.seq }]
        : []),
    ]),
    ...largeFiles.map(({ oid, size }) => ({ ...keys.largeFile(project, oid), oid, size, seq })),
    ...(archive ? toParts(keys.archive(project), archive, revision) : []),
  ];
  const slices: Item[][] = [];
  let slice: Item[] = [];
  let bytes = 0;
  // A transaction may name an item only once.
  for (const item of new Map(items.map((item) => [item.sk, item])).values()) {
    const size = JSON.stringify(item).length + 1;
    if (slice.length === SLICE_ITEMS || bytes + size > SLICE_BYTES) {
      slices.push(slice);
      [slice, bytes] = [[], 0];
    }
    slice.push(item);
    bytes += size;
  }
  return [...slices, slice];
}

function toParts({ pk, sk }: Key, value: unknown, revision: number): Item<Part>[] {
  const text = deflateRawSync(JSON.stringify(value)).toString("base64");
  const parts = Math.ceil(text.length / PART_CHARS);
  return Array.from({ length: parts }, (_, index) => ({
    pk,
    sk: index === 0 ? sk : `${sk}#${ordered(index)}`,
    data: text.slice(index * PART_CHARS, (index + 1) * PART_CHARS),
    parts,
    revision,
  }));
}

/** The values in a run of parts. One whose parts are of different writes, being rewritten just now, is left out. */
export async function* fromParts<T>(items: AsyncIterable<Item<Part>> | Item<Part>[]): AsyncGenerator<T> {
  let held: Item<Part>[] = [];
  for await (const item of items) {
    const [first = item] = held;
    held = item.sk.startsWith(first.sk) && item.revision === first.revision ? [...held, item] : [item];
    if (held.length !== item.parts) continue;
    const packed = Buffer.from(held.map(({ data }) => data).join(""), "base64");
    yield JSON.parse(inflateRawSync(packed).toString());
    held = [];
  }
}
