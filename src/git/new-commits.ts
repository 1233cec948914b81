import { batchesOf, eachInTurns, groupInTurns } from "../collections/turns.ts";
import { type Difference, EMPTY_TREE, FOLDER, objectId, type Version } from "../model/version.ts";
import type { HeldBytes } from "../system/spool.ts";
import { NewPack } from "./new-pack.ts";
import type { Objects } from "./objects.ts";
import type { Snapshot } from "./snapshot.ts";
import type { Tree } from "./tree.ts";

export interface NewCommit {
  author: string;
  time: Date;
  message: string;
  files: Difference[];
  /** The blobs that the repository does not hold yet. */
  blobs: ReadonlyMap<string, HeldBytes>;
}

const CHANGES_AT_ONCE = 4000;

/** A line of commits, for one pack. It checks nothing: paths must be valid, and free of clashes. */
export class NewCommits {
  readonly pack = new NewPack();
  private readonly objects: Objects;
  /** By their path with a slash. Only the newest is kept, or a busy large folder would fill the memory. */
  private readonly folders = new Map<string, { oid: string; tree: Tree }>();
  private readonly others = new Map<string, Buffer>();
  private tip: { commit: string | null; tree: string };

  constructor(start: Snapshot) {
    this.objects = start.objects;
    this.tip = start;
  }

  /** Returns the commit's id. */
  async add({ author, time, message, files, blobs }: NewCommit): Promise<string> {
    await eachInTurns(files, ({ before, after }) => {
      const bytes = after && blobs.get(after.oid);
      if (!bytes) return;
      this.pack.add(
        after.oid,
        "blob",
        bytes,
        before && { oid: before.oid, bytes: this.others.get(before.oid) },
      );
      if (Buffer.isBuffer(bytes)) this.others.set(after.oid, bytes);
    });
    const tree = await this.changeFolder("", this.tip.tree, files);
    const email = `${author.replace(/[^\w.+-]/g, "-")}@cairn.invalid`;
    const signature = `${author} <${email}> ${Math.floor(time.getTime() / 1000)} +0000`;
    const parent = this.tip.commit ? `parent ${this.tip.commit}\n` : "";
    const bytes = Buffer.from(
      `tree ${tree}\n${parent}author ${signature}\ncommitter ${signature}\n\n${message.replace(/\n?$/, "\n")}`,
    );
    const commit = objectId("commit", bytes);
    this.pack.add(commit, "commit", bytes);
    this.others.set(commit, bytes);
    this.tip = { commit, tree };
    return commit;
  }

  /** Once the pack is durable, this saves reading its objects back. */
  async remember(): Promise<void> {
    await eachInTurns(this.folders.values(), ({ oid, tree }) => this.objects.rememberTree(oid, tree));
    await eachInTurns(this.others, ([oid, bytes]) => this.objects.remember(oid, bytes));
  }

  /** The paths of `files` all start with `prefix`. Returns the folder's new id. */
  private async changeFolder(prefix: string, oid: string, files: Difference[]): Promise<string> {
    const before = this.folders.get(prefix)?.tree ?? (await this.objects.tree(oid));
    const changes = new Map<string, Version | undefined>();
    const isDeeper = ({ path }: Difference) => path.includes("/", prefix.length);
    await eachInTurns(
      files,
      (file) => isDeeper(file) || changes.set(file.path.slice(prefix.length), file.after),
    );
    const folderOf = ({ path }: Difference) => path.slice(prefix.length, path.indexOf("/", prefix.length));
    await eachInTurns(await groupInTurns(files.filter(isDeeper), folderOf), async ([name, inner]) => {
      const entry = before.get(name);
      const was = entry?.mode === FOLDER ? entry.oid : EMPTY_TREE;
      const is = await this.changeFolder(`${prefix}${name}/`, was, inner);
      // A folder that is left empty goes, and a file may have taken its place.
      changes.set(name, is === EMPTY_TREE ? changes.get(name) : { mode: FOLDER, oid: is });
    });
    let after = before;
    await eachInTurns(batchesOf([...changes], CHANGES_AT_ONCE), (batch) => {
      after = after.with(new Map(batch));
    });
    const id = objectId("tree", after.bytes);
    if (id !== EMPTY_TREE || prefix === "")
      this.pack.add(id, "tree", after.bytes, { oid, bytes: before.bytes });
    this.folders.set(prefix, { oid: id, tree: after });
    return id;
  }
}
