import { createCipheriv, hash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

export const KIB = 1024;
export const MIB = 1024 ** 2;

export const sha256 = (bytes) => hash("sha256", bytes);
export const pointerOf = (bytes) => ({ oid: sha256(bytes), size: bytes.length });

/** The same for the same seed. It starts with a NUL, so it counts as binary. */
export function noise(seed, length) {
  const cipher = createCipheriv("aes-256-ctr", hash("sha256", `${seed}`, "buffer"), Buffer.alloc(16));
  return cipher.update(Buffer.alloc(length)).fill(0, 0, 1);
}

export function spliced(bytes, at, removed, added) {
  return Buffer.concat([bytes.subarray(0, at), Buffer.from(added), bytes.subarray(at + removed)]);
}

/** The paths of the objects in some folders of a project's part of a store on disk. */
export function objectsIn(dir, ...folders) {
  return folders
    .map((folder) => join(dir, folder))
    .flatMap((folder) => (existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : []));
}

export function bytesIn(dir) {
  const sizes = objectsIn(dir, "lfs", "packs").map(
    (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0,
  );
  return sizes.reduce((total, size) => total + size, 0);
}
