import { LRUCache } from "lru-cache";
import { type Credential, type SigningKeys, verifyCredential } from "../api/credential.ts";
import type { Grant } from "../model/access.ts";
import { DEFAULT_CONTRACT } from "../model/contract.ts";
import type { ProjectKind } from "../model/schemas/contract.ts";
import { firstHead } from "../storage/ledger/ledger.ts";
import { removeFolder } from "../system/files.ts";
import type { Cell } from "./cell.ts";
import { Project } from "./project.ts";

/** Each open project may hold a Git process. */
const MAX_OPEN_PROJECTS = 32;

/** One replica of the Git service. It knows callers only by their short-lived credential. */
export class GitService {
  private readonly verified = new LRUCache<string, Credential>({ max: 10_000 });
  private readonly projects: LRUCache<string, Project>;
  /** Every project that is still in use, even if evicted from `projects`, so that none gets a second write queue. */
  private readonly held = new Map<string, WeakRef<Project>>();
  private readonly released = new FinalizationRegistry<string>((id) => {
    if (!this.held.get(id)?.deref()) this.held.delete(id);
  });

  constructor(
    readonly cell: Cell,
    private readonly keys: SigningKeys,
  ) {
    this.projects = new LRUCache({
      max: MAX_OPEN_PROJECTS,
      memoMethod: (id) => this.heldOrNew(id),
      dispose: (project) => void project.close(),
    });
  }

  async admit(signed: string): Promise<Grant> {
    const known = this.verified.get(signed);
    if (known && known.expiresAtMs > Date.now()) return known.grant;
    const credential = await verifyCredential(signed, "replica", this.keys);
    this.verified.set(signed, credential);
    return credential.grant;
  }

  project(id: string): Project {
    return this.projects.memo(id);
  }

  /** Uses a project briefly, without evicting a busy one from the cache of open projects. */
  async visit<T>(id: string, look: (project: Project) => Promise<T>): Promise<T> {
    const project = this.heldOrNew(id);
    try {
      return await look(project);
    } finally {
      if (!this.projects.has(id)) void project.close();
    }
  }

  queueDepth(): number {
    return [...this.projects.values()].reduce((depth, { queue }) => depth + queue.depth, 0);
  }

  createProject(id: string, kind: ProjectKind): Promise<void> {
    const contract = { ...DEFAULT_CONTRACT, ...this.cell.plugins[kind]?.contract };
    return this.cell.ledger.create(id, firstHead(kind, contract));
  }

  /** Safe to repeat. */
  async deleteProject(id: string): Promise<void> {
    const project = this.project(id);
    await project.queue.alone(() => this.cell.ledger.remove(id));
    await project.close();
    this.projects.delete(id);
    this.held.delete(id);
    await Promise.all([removeFolder(project.dir), this.cell.store.remove(id)]);
  }

  async close(): Promise<void> {
    await Promise.all([...this.projects.values()].map((project) => project.close()));
  }

  private heldOrNew(id: string): Project {
    let project = this.held.get(id)?.deref();
    if (!project) {
      project = new Project(id, this.cell, { awaitsPacks: this.cell.isShared });
      this.held.set(id, new WeakRef(project));
      this.released.register(project, id);
    }
    return project;
  }
}
