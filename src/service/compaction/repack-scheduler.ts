import type { Logger } from "pino";
import { repack } from "../../git/repack.ts";
import { listPacks, type Repository } from "../../git/repository.ts";

const PACKS_BEFORE_REPACK = 64;
const SHOW_HEAD_AFTER_MS = 100;

/** Updates the ref and combines packs after writes, in the background. Skipping it costs only speed. */
export class RepackScheduler {
  private packs?: number;
  private head = "";
  private scheduled?: NodeJS.Timeout;
  private repacking?: Promise<void>;

  constructor(
    private readonly repository: Repository,
    private readonly log: Logger,
  ) {}

  afterWrite(head: string): void {
    this.head = head;
    if (this.packs !== undefined) this.packs++;
    this.scheduled ??= setTimeout(() => this.run(), SHOW_HEAD_AFTER_MS);
  }

  async finish(): Promise<void> {
    if (this.scheduled) this.run();
    await this.repacking;
  }

  private run(): void {
    clearTimeout(this.scheduled);
    this.scheduled = undefined;
    try {
      this.repository.writeMainRef(this.head);
      this.packs ??= listPacks(this.repository.packDir).length;
      if (this.packs >= PACKS_BEFORE_REPACK) this.repacking ??= this.repack();
    } catch (error) {
      this.log.warn({ err: error }, "updating a repository failed");
    }
  }

  private async repack(): Promise<void> {
    this.packs = 0;
    await repack(this.repository).catch((err) => this.log.warn({ err }, "repacking failed"));
    this.repacking = undefined;
  }
}
