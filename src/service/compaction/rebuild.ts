import { Replay, type ReplayOptions } from "../../git/replay.ts";
import { unavailable } from "../../model/errors.ts";
import type { Epoch } from "../../storage/ledger/epoch.ts";
import type { Advance, Head } from "../../storage/ledger/ledger.ts";
import { crashPoint } from "../../system/crash-point.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import type { Project } from "../project.ts";
import { tryUpdateMaintenanceState, updateMaintenanceState } from "./maintenance-state.ts";
import { MAX_PAUSE_MS } from "./writer-pause.ts";

/** So few changes are copied faster than they could be chased. */
const NEAR_ENOUGH = 50;
const MAX_CATCH_UPS = 5;
const PAUSE_MS = 200;
const MAX_BUILDS = 5;

/** A new repository being built from an epoch. */
interface NewRepository {
  /** Copies what it lacks of its source, and describes the result. */
  extendTo(source: Epoch): Promise<Epoch & { commit: string }>;
}

type CopyOptions = { firstSeq: number } & Pick<ReplayOptions, "rootMessage" | "without">;

/** One try at replacing repositories. It holds their numbers, and is void once another switch or a sweep takes them. */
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
        // Whoever made it void may have removed what it was reading or writing.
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
      const mine = Array.from({ length: count }, (_, index) => ({
        epoch: last + 1 + index,
        atMs: Date.now(),
      }));
      return { lastEpoch: last + count, claims: [...(maintenance?.claims ?? []), ...mine] };
    });
    this.claimed.push(...(head.maintenance?.claims ?? []).slice(-count).map(({ epoch }) => epoch));
    crashPoint("compact:claimed");
    return head;
  }

  /** Begins a repository under the next of the claimed numbers. */
  async begin(source: Epoch, { firstSeq, ...options }: CopyOptions): Promise<NewRepository> {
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
    const extendTo = async ({ seq, commit: tip }: Epoch) => {
      const commit = await replay.extendTo(tip as string);
      target.writeMainRef(commit);
      return {
        epoch,
        seq,
        commit,
        origin: { firstSeq, copiedSeq: seq, copiedCommit: commit, bytes: target.bytes() },
      };
    };
    return { extendTo };
  }

  /**
   * Catches up with the head while writers carry on, then holds them for the last few changes and switches.
   * `alsoChange` says what else the switch changes. Undefined when this rebuild has become void.
   */
  async switchTo(
    live: NewRepository,
    alsoChange: (from: Head) => Promise<Pick<Advance, "to" | "archive">>,
  ): Promise<Head | undefined> {
    const { project } = this;
    for (let round = 0, copied = -Infinity; round < MAX_CATCH_UPS; round++) {
      const head = await project.head();
      if (!this.isValid(head)) return undefined;
      if (round > 1 && head.seq - copied <= NEAR_ENOUGH) break;
      copied = (await live.extendTo(head)).seq;
      crashPoint("compact:built");
    }
    let losses = 0;
    const attempt = async (seen: Head) => {
      if (!this.isValid(seen)) return "void";
      const pauseUntilMs = Date.now() + Math.min(losses * PAUSE_MS, MAX_PAUSE_MS);
      const from = losses === 0 ? seen : await tryUpdateMaintenanceState(project, seen, { pauseUntilMs });
      if (!from) return undefined;
      losses++;
      const [copy, { to, archive }] = await Promise.all([live.extendTo(from), alsoChange(from)]);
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

  private isValid({ maintenance }: Head): boolean {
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
