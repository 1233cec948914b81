import type { Readable } from "node:stream";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import type { BlobFacts } from "../../git/objects.ts";
import type { Snapshot } from "../../git/snapshot.ts";
import type { Tree } from "../../git/tree.ts";
import type { Grant } from "../../model/access.ts";
import { CairnError } from "../../model/errors.ts";
import { parsePointer } from "../../model/pointer.ts";
import { type Difference, SYMLINK, type Version } from "../../model/version.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import type { ByteRange } from "../../storage/objects/object-store.ts";
import type { LargeFile } from "../content/damage.ts";
import type { Project } from "../project.ts";

/** A project, and who reads it. The server's own background work has no grant. */
export interface Reading {
  project: Project;
  grant?: Grant;
}

/** The project at change `at`, by default the newest. Rejects if there is no such change. */
export async function openView({ project, grant }: Reading, at?: number): Promise<ProjectView> {
  const view = new ProjectView({ project, grant }, await project.head(), at);
  if (at !== undefined) await view.snapshot();
  return view;
}

/**
 * A project's files as of one change. It hides which epoch's repository holds them, and which are large files.
 * It never moves: later changes are seen only by a new view. Git is not touched until a file is asked for.
 */
export class ProjectView implements Reading {
  readonly project: Project;
  readonly grant?: Grant;
  /** Shared by all the views that `at` has made from one. */
  private snapshots = new Map<number, Promise<Snapshot>>();

  constructor(
    { project, grant }: Reading,
    /** The newest change when the view was opened. */
    readonly head: Head,
    readonly seq = head.seq,
  ) {
    this.project = project;
    this.grant = grant;
  }

  /** The same project at another change, up to the same head. At 0 it is empty. */
  at(seq: number): ProjectView {
    const view = new ProjectView(this, this.head, seq);
    view.snapshots = this.snapshots;
    return view;
  }

  /** The oldest change whose files can still be read. */
  oldestSeq(): Promise<number> {
    return this.project.oldestSeq(this.head);
  }

  /** The file or folder at a path; "" is the root. */
  async entry(path: string): Promise<Version | undefined> {
    return (await this.snapshot()).entry(path);
  }

  async requireEntry(path: string): Promise<Version> {
    const entry = await this.entry(path);
    if (entry) return entry;
    throw new CairnError(
      "not-found",
      `There is no file or folder ${JSON.stringify(path)} at change ${this.seq}.`,
      {
        hint: "Letter case counts. `cairn ls --at SEQ` lists what was there, and `cairn log PATH` when it changed.",
      },
    );
  }

  async file(path: string): Promise<Version | undefined> {
    return (await this.snapshot()).file(path);
  }

  /** Every file, by path. */
  async files(): Promise<Map<string, Version>> {
    return (await this.snapshot()).files();
  }

  /** The files inside `folder` that differ from `earlier`. Their paths start at that folder. */
  async changesSince(earlier: ProjectView, folder = ""): Promise<Difference[]> {
    const [before, after] = await Promise.all([earlier.snapshot(), this.snapshot()]);
    return (await (await after.inside(folder)).changesSince(await before.inside(folder))).files;
  }

  /** A file's real bytes, wherever they are stored. `version` saves looking the path up. */
  async content(path: string, version?: Version): Promise<FileContent> {
    const { oid, mode } = version ?? (await this.file(path)) ?? this.noSuchFile(path);
    const blob = await this.read(oid);
    const pointer = mode === SYMLINK ? undefined : parsePointer(blob);
    return pointer ? largeFileContent(this.project, { ...pointer, path }) : blobContent(oid, blob);
  }

  /** A blob as Git holds it. For a large file, that is its pointer. */
  async read(oid: string): Promise<Buffer> {
    return (await this.snapshot()).objects.read(oid);
  }

  async blobFacts(oid: string): Promise<BlobFacts> {
    return (await this.snapshot()).objects.blobFacts(oid);
  }

  /** The entries of a folder. */
  async tree(oid: string): Promise<Tree> {
    return (await this.snapshot()).objects.tree(oid);
  }

  /** The Git commit beneath the view. Rejects with `not-found` for a seq that is past the head, or freed. */
  snapshot(): Promise<Snapshot> {
    return getOrInsert(this.snapshots, this.seq, () => this.project.snapshot(this.head, this.seq));
  }

  private noSuchFile(path: string): never {
    throw new CairnError("not-found", `There is no file ${JSON.stringify(path)} at change ${this.seq}.`, {
      hint: "Paths run from the project root, and letter case counts.",
      head: { seq: this.head.seq, commit: this.head.commit },
    });
  }
}

/** A file's real bytes, in Git or in LFS. */
export interface FileContent {
  /** Changes when the bytes do. */
  hash: string;
  size: number;
  open(range?: ByteRange): Promise<Buffer | Readable>;
}

export function blobContent(oid: string, blob: Buffer): FileContent {
  return {
    hash: oid,
    size: blob.length,
    open: async (range) => blob.subarray(range?.start, range && range.end + 1),
  };
}

export function largeFileContent({ cell, id }: Project, file: LargeFile): FileContent {
  return { hash: file.oid, size: file.size, open: (range) => cell.largeFiles.read(id, file, range) };
}
