import { Replay, type ReplayOptions } from "../../git/replay.ts";
import { unavailable } from "../../model/errors.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import type { Advance, Head } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import type { Project } from "../project.ts";
import { tryUpdateMaintenanceState, updateMaintenanceState } from "./maintenance-state.ts";
import { MAX_PAUSE_MS } from "./writer-pause.ts";

/** With this few changes left to copy, it is quicker to pause the writers than to catch up once more. */
const NEAR_ENOUGH = 50;
const MAX_CATCH_UPS = 5;
const PAUSE_MS = 200;
const MAX_BUILDS = 5;

/** A new repository that is being built. Each call copies what it still lacks of `source`, and describes the result. */
type CatchUp = (source: Epoch) => Promise<Epoch & { commit: string }>;

type CopyOptions = { firstSeq: number } & Pick<ReplayOptions, "rootMessage" | "without">;

/** One try at replacing repositories. It claims new epoch numbers, and is abandoned if another process drops that claim. */
export class Rebuild {
  private readonly replays: Replay[] = [];
  private readonly claimed: number[] = [];

  private constructor(private readonly project: Project) {}

  /** Runs `work` until it returns a result, and leaves nothing of the tries that did not. */
  static async run<T>(project: Project, work: (rebuild: Rebuild) => Promise<T | undefined>): Promise<T> {
    for (let builds = 0; builds < MAX_BUILDS; builds++) {
      const rebuild = new Rebuild(project);
      try {
        const result = await work(rebuild);
        if (result !== undefined) return result;
      } catch (error) {
        // If the claim is gone, another process may have removed the files in use, so the error is ignored.
        if (rebuild.isValid(await project.head())) throw error;
      } finally {
        await rebuild.close();
      }
    }
    throw unavailable("Other servers kept compacting first.");
  }

  /** Takes `count` unused epoch numbers, and returns the head to build from. */
  async claim(count: number): Promise<Head> {
    const head = await updateMaintenanceState(this.project, ({ epoch, maintenance }) => {
      const last = maintenance?.lastEpoch ?? epoch;
      const mine = Array.from({ length: count }, (_, n) => ({ epoch: last + 1 + n, atMs: Date.now() }));
      return { lastEpoch: last + count, claims: [...(maintenance?.claims ?? []), ...mine] };
    });
    this.claimed.push(...(head.maintenance?.claims ?? []).slice(-count).map(({ epoch }) => epoch));
    crashPoint("compact:claimed");
    return head;
  }

  /** Begins a repository under the next of the claimed numbers. */
  async begin(source: Epoch, { firstSeq, ...options }: CopyOptions): Promise<CatchUp> {
    const { project } = this;
    const epoch = this.claimed[this.replays.length] as number;
    const target = project.repository(epoch);
    const root = await project.commitAt(source, firstSeq);
    const replay = new Replay(project.repository(source.epoch), target, {
      root,
      mark: `epoch-${epoch}`,
      ...options,
    });
    this.replays.push(replay);
    return async ({ seq, commit: tip }: Epoch) => {
      const commit = await replay.extendTo(tip as string);
      target.writeMainRef(commit);
      const origin = { firstSeq, copiedSeq: seq, copiedCommit: commit, bytes: target.bytes() };
      return { epoch, seq, commit, origin };
    };
  }

  /**
   * Catches up with the head while writers carry on, then holds them for the last few changes and switches.
   * `alsoChange` says what else the switch changes. Undefined when this rebuild has lost its claim.
   */
  async switchTo(
    catchUp: CatchUp,
    alsoChange: (from: Head) => Promise<Pick<Advance, "to" | "archive">>,
  ): Promise<Head | undefined> {
    const { project } = this;
    for (let round = 0, copied = -Infinity; round < MAX_CATCH_UPS; round++) {
      const head = await project.head();
      if (!this.isValid(head)) return undefined;
      if (round > 1 && head.seq - copied <= NEAR_ENOUGH) break;
      copied = (await catchUp(head)).seq;
      crashPoint("compact:built");
    }
    let losses = 0;
    const attempt = async (seen: Head) => {
      if (!this.isValid(seen)) return "void";
      const pauseUntilMs = Date.now() + Math.min(losses * PAUSE_MS, MAX_PAUSE_MS);
      const from = losses === 0 ? seen : await tryUpdateMaintenanceState(project, seen, { pauseUntilMs });
      if (!from) return undefined;
      losses++;
      const [copy, { to, archive }] = await Promise.all([catchUp(from), alsoChange(from)]);
      crashPoint("compact:caught-up");
      const maintenance = {
        ...from.maintenance,
        ...to.maintenance,
        claims: undefined,
        pauseUntilMs: undefined,
      };
      return project.cell.ledger.advance(project.id, { from, to: { ...to, ...copy, maintenance }, archive });
    };
    const head = await project.queue.alone(() => retryOnNewHead(project, attempt));
    if (head === "void") return undefined;
    crashPoint("compact:switched");
    project.announce();
    return head;
  }

  /** Whether it still has its claim. */
  isValid({ maintenance }: Head): boolean {
    return this.claimed.every((mine) => maintenance?.claims?.some(({ epoch }) => epoch === mine));
  }

  private async close(): Promise<void> {
    await Promise.all(this.replays.map((replay) => replay.close()));
    if (this.claimed.length > 0 && this.isValid(await this.project.head())) {
      await updateMaintenanceState(this.project, ({ maintenance }) => ({
        claims: maintenance?.claims?.filter(({ epoch }) => !this.claimed.includes(epoch)),
      }));
    }
    await this.project.removeUnlistedRepositories();
  }
}
