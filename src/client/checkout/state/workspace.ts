import { existsSync, lutimesSync, readFileSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { type IndexEntry, IndexFile } from "../../../git/index-file.ts";
import { WorkRepository } from "../../../git/work-repository.ts";
import type { ManifestEntry } from "../../../model/document.ts";
import type { Version } from "../../../model/version.ts";
import { quietly, removeFile, unlessMissing } from "../../../system/files.ts";
import type { Unflushed } from "../../../system/unflushed.ts";
import { fingerprint, statOf } from "../../folder/disk.ts";
import { type LocalFile, type Obstacle, readLocal } from "../../folder/local-file.ts";
import { officeLocksOf } from "../../folder/office-locks.ts";
import { LargeFiles, type OnProgress } from "../../sdk/large-files.ts";
import type { ProjectClient } from "../../sdk/project-client.ts";
import { proposedBlobs } from "../proposals/records.ts";
import { RepairReport } from "../recovery/repair-report.ts";
import type { SyncPlan } from "../sync/plan.ts";
import { gitFolderOf } from "./agent-checkout.ts";
import { CheckoutBlobs } from "./blobs.ts";
import { DownloadedFolders } from "./downloaded-folders.ts";
import { type PathEvent, PathStates, type StoredPaths } from "./path-states.ts";
import { SharedCache } from "./shared-cache.ts";
import { ownFolder, readState, type State } from "./state.ts";

export interface OldBufferCheck {
  /** Sees a file before it is compared with its base. A save of an editor's old buffer gets an older base, or a conflict. */
  review(path: string, file: LocalFile): Promise<void>;
  /** Records the working files that a sync has `found`, and is about to replace. */
  beforeSync(plan: SyncPlan, found: ReadonlyMap<string, LocalFile>): void;
}

/**
 * A checkout while one command holds its lock. Cairn's own index lists the head's files, whatever the user
 * does with Git's index; `paths` has the state of each path.
 */
export class Workspace {
  readonly git: WorkRepository;
  readonly blobs: CheckoutBlobs;
  readonly repairs: RepairReport;
  readonly state: Omit<State, keyof StoredPaths>;
  paths: PathStates;
  /** Changes to the index that are not written yet. Undefined removes a path. */
  readonly indexUpdates = new Map<string, IndexEntry | undefined>();
  /** When this command first looked at all files. */
  checkedAt?: Date;
  /** Set in a checkout that is or was watched. */
  oldBuffers?: OldBufferCheck;
  /** Set during a repair after a record was lost: working files may already hold the edits that are arriving. */
  hasLostRecord = false;
  /** Set once this command has left the flush of a first checkout's files to a background process. */
  defersFlush = false;
  /** The files in downloaded folders that this command could not download, being damaged on the server. */
  readonly leftAsPointers = new Set<string>();
  /** A sync reads the manifest of texts twice, and parses it once. */
  lastManifest?: { text: string; entries: ManifestEntry[] };
  private loadedIndex?: IndexFile;
  private loadedFolders?: DownloadedFolders;

  constructor(
    readonly root: string,
    private readonly connect: () => ProjectClient,
    private readonly onProgress?: OnProgress,
  ) {
    this.git = new WorkRepository(root, gitFolderOf(root));
    this.blobs = new CheckoutBlobs(this);
    this.repairs = new RepairReport(root);
    const { bases, conflicts, blind, ...state } = readState(root);
    this.state = state;
    this.paths = new PathStates({ bases, conflicts, blind }, this.headVersion);
  }

  /** Commands that need no server work without a login. */
  get project(): ProjectClient {
    return this.connect();
  }

  /** Every file that a state, index or journal relies on must be added here before that is saved. */
  get unflushed(): Unflushed {
    return this.git.unflushed;
  }

  get cache(): SharedCache {
    return new SharedCache(this.state.url, this.state.project);
  }

  get largeFiles(): LargeFiles {
    return new LargeFiles(this.project, this.onProgress);
  }

  get index(): IndexFile {
    this.loadedIndex ??= new IndexFile(unlessMissing(() => readFileSync(this.own("index"))));
    return this.loadedIndex;
  }

  get downloadedFolders(): DownloadedFolders {
    this.loadedFolders ??= new DownloadedFolders(this);
    return this.loadedFolders;
  }

  /** The time that downloaded files get. Git would compare a newer one with its pointer, and call it modified. */
  get trustedBefore(): Date {
    return new Date(this.indexTime.getTime() - 2000);
  }

  private get indexTime(): Date {
    return this.checkedAt ?? statSync(this.own("index"), { throwIfNoEntry: false })?.mtime ?? new Date();
  }

  get folderCacheFile(): string {
    return this.own("quiet-folders.json");
  }

  /** The full path of a file in `.git/cairn`. */
  own(name: string): string {
    return `${ownFolder(this.root)}/${name}`;
  }

  readonly headVersion = (path: string): Version | undefined =>
    this.indexUpdates.has(path) ? this.indexUpdates.get(path)?.version : this.index.get(path);

  /** The version that the working file was edited from. */
  baseOf(path: string): Version | undefined {
    return this.paths.baseOf(path);
  }

  /**
   * Whether Office or LibreOffice has a working file open. Its next save would undo whatever replaced the file.
   * A lock file that was saved in the project tells nothing.
   */
  readonly isOpenInOffice = (path: string): boolean =>
    officeLocksOf(this.root, path).some((lock) => !this.headVersion(lock));

  /** Gives a path the base that its working file stems from. */
  setBase(path: string, base: Version | undefined, event: PathEvent = "rebased"): void {
    // If a power cut reverted the file but not its base, that would look like an edit.
    this.unflushed.addWithName(this.root, path);
    this.paths.apply(event, path, base);
  }

  /** A file that has the bytes of `base` gets its id, whether that is a pointer's or that of the bytes. */
  async read(path: string, base = this.baseOf(path)): Promise<LocalFile | Obstacle | undefined> {
    const file = await readLocal(this.root, path, { base, maxTextBytes: this.state.contract.maxTextBytes });
    if (typeof file === "object" && file.large) this.blobs.rememberLarge(file.large, join(this.root, path));
    return file;
  }

  /** Reads a file so that `blobs` has it, as a merge needs. Undefined if it is missing or cannot be read now. */
  async load(path: string): Promise<LocalFile | undefined> {
    const file = await this.read(path);
    if (typeof file !== "object") return undefined;
    this.blobs.remember(file.version.oid, file.blob);
    return file;
  }

  /** Notes in the index that a working file is the head's version, which saves reading it again. */
  markUnchanged(path: string, { version, stats, large }: LocalFile): void {
    const file = join(this.root, path);
    const mustBeDated =
      large &&
      Number(stats.mtimeMs) > this.trustedBefore.getTime() &&
      fingerprint(statOf(file)) === fingerprint(stats);
    if (mustBeDated) lutimesSync(file, this.trustedBefore, this.trustedBefore);
    this.indexUpdates.set(path, { version, stats: mustBeDated ? statOf(file) : stats });
  }

  /** `forGit` also replaces the index of the agent's Git, and with it whatever the agent has staged. */
  saveIndex({ forGit }: { forGit: boolean }): Promise<void> {
    this.draftIndex({ forGit });
    return this.unflushed.flush({ mayRevert: true });
  }

  /** Prepares the new index. The next flush puts it in place, as `saveState` does together with the state. */
  draftIndex({ forGit }: { forGit: boolean }): void {
    const time = this.indexTime;
    const isFirst = !existsSync(this.own("index"));
    // A file that leaves the index may stay on disk. It is then an added file, although its folder has not changed.
    if ([...this.indexUpdates.values()].includes(undefined)) removeFile(this.folderCacheFile);
    const bytes =
      isFirst || this.indexUpdates.size > 0 ? this.index.with(this.indexUpdates) : this.index.bytes;
    if (isFirst || !bytes.equals(this.index.bytes)) this.git.writeIndex(this.own("index"), bytes, time);
    // This fails unless we own the file. With the older time, Git merely compares more files.
    else quietly(() => utimesSync(this.own("index"), time, time));
    if (forGit) this.git.writeIndex(join(this.git.gitDir, "index"), bytes, time);
    this.indexUpdates.clear();
    this.loadedIndex = new IndexFile(bytes);
  }

  async replaceIndex(bytes: Buffer): Promise<void> {
    removeFile(this.folderCacheFile);
    this.git.writeIndex(this.own("index"), bytes, this.indexTime);
    this.loadedIndex = new IndexFile(bytes);
    await this.unflushed.flush();
  }

  async saveState(): Promise<void> {
    const needed = new Set([...this.paths.neededBlobs(), ...proposedBlobs(this.state)]);
    await this.blobs.keep(needed);
    this.unflushed.replace(this.own("state.json"), JSON.stringify({ ...this.state, ...this.paths.toJSON() }));
    await this.unflushed.flush();
    this.blobs.keepOnly(needed);
  }
}
