import { LRUCache } from "lru-cache";
import type { ControlPlane, Pass } from "../control/control-plane.ts";

/** How long another process may go on honouring a token that has been revoked. */
const TRUST_MS = 2000;

/** Stands before the Git service, and trades a caller's token for the short-lived credential that the service trusts. */
export class AccessProxy {
  /** Grows whenever access may have been taken away. */
  revocations = 0;
  private readonly passes = new LRUCache<string, Promise<Pass>>({ max: 10_000, ttl: TRUST_MS });
  private readonly cells = new LRUCache<string, string>({ max: 10_000 });

  constructor(private readonly control: ControlPlane) {}

  async passFor(secret: string, projectName: string, projectIds?: string): Promise<Pass> {
    const key = JSON.stringify([secret, projectName, projectIds]);
    const known = await this.passes.get(key)?.catch(() => undefined);
    if (known && known.expiresAtMs > Date.now()) return known;
    const pass = this.control.issuePass(secret, projectName, "replica", projectIds);
    this.passes.set(key, pass);
    pass.catch(() => this.passes.delete(key));
    return pass;
  }

  /** Cached without a time limit, since a project never changes its cell. */
  async cellOf(projectId: string): Promise<string | undefined> {
    const cell = this.cells.get(projectId) ?? (await this.control.projects.cellOf(projectId));
    this.cells.set(projectId, cell);
    return cell;
  }

  /** Waits for a project to take a name, which may have led to another until now. */
  async afterNaming<T>(naming: Promise<T>): Promise<T> {
    const result = await naming;
    this.passes.clear();
    return result;
  }

  /** Waits for a change of access, and makes it count at once in this process. */
  async afterChange<T>(changing: Promise<T>): Promise<T> {
    const result = await changing;
    this.revocations++;
    this.passes.clear();
    return result;
  }
}
