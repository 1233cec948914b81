import { LRUCache } from "lru-cache";
import { getOrInsert } from "../collections/get-or-insert.ts";
import { couldBePointer, type Pointer, parsePointer } from "../model/pointer.ts";
import { EMPTY_TREE } from "../model/version.ts";
import { type Commit, parseCommit } from "./object-formats.ts";
import { type ObjectInfo, ObjectReader } from "./object-reader.ts";
import type { GitContext } from "./run.ts";
import { Tree } from "./tree.ts";

const MIB = 1024 ** 2;
const ENTRY_OVERHEAD_BYTES = 200;
/** What V8 and the cache spend on any buffer, however small. */
const OBJECT_OVERHEAD_BYTES = 800;

/** One bound on memory for many repositories. */
export class ObjectCache {
  readonly contents = new LRUCache<string, Buffer>({
    maxSize: 24 * MIB,
    maxEntrySize: 6 * MIB,
    sizeCalculation: (bytes) => bytes.length + OBJECT_OVERHEAD_BYTES,
  });
  readonly trees = new LRUCache<string, Tree>({
    maxSize: 32 * MIB,
    sizeCalculation: (tree) => tree.size * ENTRY_OVERHEAD_BYTES + OBJECT_OVERHEAD_BYTES,
  });
  readers = 0;
}

/** How much a blob takes in Git, and the large file that it points to, if any. */
export interface BlobFacts {
  size: number;
  pointer?: Pointer;
}

/** The objects of one repository, parsed and cached. */
export class Objects {
  private readonly reader: ObjectReader;
  /** Keeps one repository from seeing another's objects in the cache. */
  private readonly keyPrefix: string;
  private readonly treesLoading = new Map<string, Promise<Tree>>();

  constructor(
    context: GitContext,
    readonly cache = new ObjectCache(),
  ) {
    this.keyPrefix = `${cache.readers++}:`;
    this.reader = new ObjectReader(context);
  }

  async read(oid: string): Promise<Buffer> {
    const key = this.keyPrefix + oid;
    const cached = this.cache.contents.get(key) ?? this.cache.trees.get(key)?.bytes;
    return cached ?? this.remember(oid, await this.reader.read(oid));
  }

  /** For a pass over many blobs, which would push everything else out of the cache. */
  async readOnce(oid: string): Promise<Buffer> {
    return this.cache.contents.get(this.keyPrefix + oid) ?? this.reader.read(oid);
  }

  /** Saves reading back what was just written. */
  remember(oid: string, bytes: Buffer): Buffer {
    this.cache.contents.set(this.keyPrefix + oid, isPooled(bytes) ? unpooled(bytes) : bytes);
    return bytes;
  }

  rememberTree(oid: string, tree: Tree): Tree {
    const kept = isPooled(tree.bytes) ? new Tree(unpooled(tree.bytes)) : tree;
    this.cache.trees.set(this.keyPrefix + oid, kept);
    return kept;
  }

  info(oid: string): Promise<ObjectInfo> {
    return this.reader.info(oid);
  }

  async blobFacts(oid: string): Promise<BlobFacts> {
    const size = this.cache.contents.get(this.keyPrefix + oid)?.length ?? (await this.info(oid)).size;
    return { size, pointer: couldBePointer(size) ? parsePointer(await this.read(oid)) : undefined };
  }

  async commit(oid: string): Promise<Commit> {
    return parseCommit(await this.read(oid));
  }

  async tree(oid: string): Promise<Tree> {
    if (oid === EMPTY_TREE) return new Tree();
    const load = async () => this.rememberTree(oid, new Tree(await this.reader.read(oid)));
    const loadOnce = () => load().finally(() => this.treesLoading.delete(oid));
    return this.cache.trees.get(this.keyPrefix + oid) ?? getOrInsert(this.treesLoading, oid, loadOnce);
  }

  /** Ends the Git process that reads them, which holds packs open. */
  stopReader(): Promise<void> {
    return this.reader.stopReader();
  }
}

/** A small buffer is cut from one of Node's larger ones, and in a cache would keep all of that alive. */
function isPooled(bytes: Buffer): boolean {
  return bytes.length < bytes.buffer.byteLength / 2;
}

function unpooled(bytes: Buffer): Buffer {
  return Buffer.from(new Uint8Array(bytes).buffer);
}
