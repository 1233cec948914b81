/** A file in the object store: the SHA-256 of its bytes, and how many there are. */
export interface Pointer {
  oid: string;
  size: number;
}

const HEADER = "version https://git-lfs.github.com/spec/v1";
const POINTER =
  /^version https:\/\/git-lfs\.github\.com\/spec\/v1\noid sha256:([0-9a-f]{64})\nsize ([1-9]\d{0,14})\n$/;

export function formatPointer({ oid, size }: Pointer): Buffer {
  return Buffer.from(`${HEADER}\noid sha256:${oid}\nsize ${size}\n`);
}

/** Lets a caller skip reading a blob whose size rules out a pointer. */
export function couldBePointer(size: number): boolean {
  return size >= 126 && size <= 140;
}

/** Reads a Git LFS pointer in its one valid encoding. */
export function parsePointer(bytes: Buffer): Pointer | undefined {
  const match = couldBePointer(bytes.length) && POINTER.exec(bytes.toString("latin1"));
  return match ? { oid: match[1] as string, size: Number(match[2]) } : undefined;
}

/** The pointers that stand anywhere in these bytes. */
export function pointersIn(bytes: Buffer): Buffer[] {
  if (!bytes.includes(HEADER)) return [];
  const found = bytes.toString("latin1").match(new RegExp(POINTER.source.slice(1, -1), "g")) ?? [];
  return found.map((text) => Buffer.from(text));
}

/**
 * Spots a pointer that was edited as if it were the file: it still starts like one,
 * or still holds the hash line of the pointer that it replaces.
 */
export function isDamagedPointer(bytes: Buffer, replaced?: Pointer): boolean {
  if (parsePointer(bytes)) return false;
  if (bytes.toString("utf8", 0, 64).trimStart().startsWith(HEADER)) return true;
  return replaced !== undefined && bytes.includes(`sha256:${replaced.oid}`);
}
