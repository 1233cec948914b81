import { ANY_PROJECT } from "./cell.ts";
import { Follower, type Following } from "./follower.ts";
import type { Project } from "./project.ts";
import type { GitService } from "./service.ts";

/**
 * Data that is made from a project's files or changes, such as parsed text or an index. A store implements the
 * steps that concern it, and each must be safe to repeat. A **source** is a blob's id or a large file's hash.
 */
export interface DerivedStore {
  /** A store without one is built, and catches up, when it is queried. */
  follower?: Following;
  /** The sources that it holds anything for. */
  sources?(projectId: string): Promise<string[]>;
  /** No version that is still kept uses these sources. */
  forgetSources?(projectId: string, sources: string[]): Promise<void>;
  /** A large file that was damaged is sound again, or gone. */
  sourceMended?(projectId: string, source: string): Promise<void>;
  /** A new project starts with these sources, and ends at `seq`. Copy what would be costly to make again. */
  fork?(fromId: string, toId: string, sources: string[], seq: number): Promise<void>;
  /** The changes whose files must stay readable past `archiveDays`. */
  keptSeqs?(projectId: string): Promise<number[]>;
  /** Archived history is about to be freed, and can still be read. */
  beforeFreeing?(project: Project): Promise<void>;
  /** A file or folder is about to be purged. Nothing remembers its path afterwards. */
  forgetPath?(project: Project, path: string): Promise<void>;
  /** A path has been purged from history. Runs in one process, for data that all of them share. */
  purge?(projectId: string): Promise<void>;
  /** The project's files and changes are gone. Runs in one process. */
  delete?(projectId: string): Promise<void>;
  /** Drops what this machine alone holds. It follows `purge` and `delete`, and a purge by another process. */
  dropCache?(projectId: string): Promise<void>;
  close?(): Promise<void>;
}

type Step = Exclude<keyof DerivedStore, "follower" | "sources" | "keptSeqs" | "close">;

/** Takes all of a cell's derived stores through each step of their life cycle, in the order of the list. */
export class DerivedStores {
  readonly followerNames: string[];
  private readonly followers: Follower[];

  constructor(
    private readonly service: GitService,
    private readonly stores: DerivedStore[],
  ) {
    const following = stores.flatMap(({ follower }) => follower ?? []);
    this.followerNames = following.map(({ name }) => name);
    // Each store has a follower of its own, so that a slow one delays no other.
    this.followers = service.cell.isWorker ? following.map((one) => new Follower(service, one)) : [];
    service.cell.headMoves.on(ANY_PROJECT, this.notify);
  }

  async sources(projectId: string): Promise<string[]> {
    return (await Promise.all(this.stores.map((store) => store.sources?.(projectId) ?? []))).flat();
  }

  async keptSeqs(projectId: string): Promise<number[]> {
    return (await Promise.all(this.stores.map((store) => store.keptSeqs?.(projectId) ?? []))).flat();
  }

  /** Waits for this process's followers. */
  async catchUp(): Promise<void> {
    await Promise.all(this.followers.map((follower) => follower.catchUp()));
  }

  async run<S extends Step>(step: S, ...args: Parameters<Required<DerivedStore>[S]>): Promise<void> {
    for (const store of this.stores)
      await (store[step] as ((...given: typeof args) => unknown) | undefined)?.(...args);
    if (step === "purge" || step === "delete") await this.run("dropCache", args[0] as string);
  }

  /** A store may use those before it, so the last closes first. */
  async close(): Promise<void> {
    this.service.cell.headMoves.off(ANY_PROJECT, this.notify);
    for (const part of [...this.followers, ...this.stores.toReversed()]) await part.close?.();
  }

  private readonly notify = (projectId: string): void => {
    for (const follower of this.followers) follower.notify(projectId);
  };
}
