import { createHash } from "node:crypto";

export const FILE = "100644";
export const EXECUTABLE = "100755";
export const SYMLINK = "120000";
export const FOLDER = "40000";

export type ObjectType = "commit" | "tree" | "blob" | "tag";

/** One version of a file as Git stores it. The blob of a large file is its pointer. */
export interface Version {
  oid: string;
  mode: string;
}

/** How one path differs between two trees. An absent side is a file that does not exist. */
export interface Difference {
  path: string;
  before?: Version;
  after?: Version;
}

export function sameVersion(a: Version | undefined, b: Version | undefined): boolean {
  return a?.oid === b?.oid && a?.mode === b?.mode;
}

export function objectId(type: "commit" | "tree" | "blob", bytes: Buffer): string {
  return createHash("sha1").update(`${type} ${bytes.length}\0`).update(bytes).digest("hex");
}

export function blobId(bytes: Buffer): string {
  return objectId("blob", bytes);
}

export const EMPTY_BLOB = "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
export const EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
