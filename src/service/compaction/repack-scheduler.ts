import type { Logger } from "pino";
import { mayHoldCopies, packsToCombine, repack } from "../../git/repack.ts";
import { listPacks, type Repository } from "../../git/repository.ts";
import { quietly } from "../../system/files.ts";

const PACKS_BEFORE_REPACK = 64;
const SHOW_HEAD_AFTER_MS = 100;
const QUIET_MS = 10_000;

/** Updates the ref and combines packs after writes, in the background. Skipping it costs only speed. */
export class RepackScheduler {
  private packs?: number;
  private head = "";
  private scheduled?: NodeJS.Timeout;
  private quiet?: NodeJS.Timeout;
  private repacking?: Promise<void>;

  constructor(
    private readonly repository: Repository,
    private readonly log: Logger,
  ) {}

  afterWrite(head: string): void {
    this.head = head;
    if (this.packs !== undefined) this.packs++;
    this.scheduled ??= setTimeout(() => this.run(), SHOW_HEAD_AFTER_MS);
    this.quiet ??= setTimeout(() => this.whenQuiet(), QUIET_MS).unref();
    this.quiet.refresh();
  }

  async finish(): Promise<void> {
    if (this.scheduled) this.run();
    clearTimeout(this.quiet);
    this.quiet = undefined;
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

  private whenQuiet(): void {
    if (this.repacking) return void this.quiet?.refresh();
    const { packs, count } = quietly(() => packsToCombine(this.repository)) ?? { packs: [] };
    if (mayHoldCopies(packs.slice(0, count))) this.repacking = this.repack(mayHoldCopies);
  }

  private async repack(isWorthIt?: typeof mayHoldCopies): Promise<void> {
    this.packs = 0;
    await repack(this.repository, isWorthIt).catch((err) => this.log.warn({ err }, "repacking failed"));
    this.repacking = undefined;
  }
}
