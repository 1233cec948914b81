import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Poller } from "../../jobs/poller.ts";
import { fallBackTo, hasCode } from "../../model/errors.ts";
import { quietly } from "../../system/files.ts";
import type { Cell } from "../cell.ts";
import { Project } from "../project.ts";
import { inventoryOf } from "../read/inventory.ts";
import type { LargeFile } from "./damage.ts";
import { checkerOf } from "./sharing/whole-projects.ts";

interface ScrubOptions {
  sweepSeconds: number;
  /** From the start of one round to the next. */
  scrubSeconds: number;
  /** In MiB a second. */
  scrubRate: number;
}

/** How far a round has come. It lies in the store, so that a restart or another worker carries on from it. */
interface Round {
  startedAtMs: number;
  /** The last file that was checked, as `PROJECT/HASH`. Absent once the round is over. */
  after?: string;
  worker?: string;
  notedAtMs?: number;
}

const ROUND_KEY = "scrub.json";
const SAVE_EVERY_MS = 30_000;
/** What opening a file or a project counts as, so that many small ones are paced too. */
const OPENING_BYTES = 128 * 1024;

/** The store has listed any damage that it met. A file that is not found has gone with its history. */
const carryOn = fallBackTo(undefined, "damaged", "not-found");

/** Reads every large file now and then, slowly, so that damage is found while a backup still has the file. */
export class Scrubber {
  private readonly id = randomUUID();
  private readonly closing = new AbortController();
  private readonly pollers: Poller[];
  private round: Round = { startedAtMs: 0 };

  constructor(
    private readonly cell: Cell,
    private readonly options: ScrubOptions,
  ) {
    const jobs = [() => this.reviewDamage()];
    // A server that has just started has enough to do, so the first turn is passed over.
    let turns = 0;
    if (cell.isWorker && options.scrubRate > 0)
      jobs.push(async () => (turns++ > 0 ? this.scrub() : undefined));
    this.pollers = jobs.map((job) => new Poller(job, options.sweepSeconds * 1000, this.report));
  }

  async close(): Promise<void> {
    this.closing.abort();
    await Promise.all(this.pollers.map((poller) => poller.close()));
  }

  /** A file may have been put back into the store by hand, or have gone with its history. */
  private async reviewDamage(): Promise<void> {
    const { largeFiles, ledger, isWorker } = this.cell;
    const listed = await largeFiles.damage.refresh();
    for (const [id, file] of isWorker ? listed : []) {
      const isNamed = (await ledger.largeFiles(id, [file.oid])).get(file.oid) === file.size;
      if (!isNamed) await largeFiles.damage.remove(id, file);
      else await largeFiles.recheck(id, file, this.pace).catch(carryOn);
    }
  }

  private async scrub(): Promise<void> {
    const { store, ledger } = this.cell;
    const saved = await store.read(ROUND_KEY).then(text, fallBackTo("", "not-found"));
    const last: Round = quietly(() => JSON.parse(saved)) ?? { startedAtMs: 0 };
    if (last.after === undefined && Date.now() - last.startedAtMs < this.options.scrubSeconds * 1000) return;
    const isAnothers = last.worker && last.worker !== this.id;
    if (isAnothers && Date.now() - (last.notedAtMs ?? 0) < 4 * SAVE_EVERY_MS) return;
    this.round = last.after === undefined ? { startedAtMs: Date.now(), after: "" } : last;
    const [firstId = ""] = this.round.after?.split("/") ?? [];
    const ids = (await ledger.projects()).filter((id) => id >= firstId).sort();
    try {
      for (const id of ids) {
        await this.advance(OPENING_BYTES);
        const project = new Project(id, this.cell);
        await this.scrubProject(project)
          .catch((error) => {
            if (hasCode(error, "unavailable", "ABORT_ERR")) throw error;
            this.report(error);
          })
          .finally(() => project.close());
      }
      this.round.after = undefined;
    } finally {
      if (ids.length > 0 || saved) await this.saveRound(undefined);
    }
  }

  private async scrubProject(project: Project): Promise<void> {
    const { largeFiles: files } = await inventoryOf(project, (await project.epochs()).epochs);
    const check = checkerOf(project, this.advance);
    for (const oid of [...files.keys()].sort()) {
      const position = `${project.id}/${oid}`;
      if (position <= (this.round.after ?? "")) continue;
      await this.advance(OPENING_BYTES);
      await check(files.get(oid) as LargeFile).catch(carryOn);
      this.round.after = position;
    }
  }

  private readonly advance = async (bytes: number): Promise<void> => {
    await this.pace(bytes);
    if (Date.now() - (this.round.notedAtMs ?? 0) > SAVE_EVERY_MS) await this.saveRound(this.id);
  };

  private readonly pace = (bytes: number): Promise<void> => {
    const { scrubRate } = this.options;
    return sleep(scrubRate && (1000 * bytes) / (scrubRate * 1024 ** 2), undefined, {
      signal: this.closing.signal,
    });
  };

  private saveRound(worker: string | undefined): Promise<void> {
    Object.assign(this.round, { worker, notedAtMs: Date.now() });
    return this.cell.store.put(ROUND_KEY, [Buffer.from(JSON.stringify(this.round))]);
  }

  /** A project that is not found has been erased. */
  private readonly report = (error: unknown): void => {
    if (!hasCode(error, "not-found", "ABORT_ERR")) this.cell.log.warn({ err: error }, "scrubbing failed");
  };
}
