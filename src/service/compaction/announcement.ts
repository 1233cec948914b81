import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { Poller } from "../../jobs/poller.ts";
import { unavailable } from "../../model/errors.ts";
import type { Head } from "../../storage/ledger/ledger.ts";
import { retryOnNewHead } from "../accept/retry.ts";
import type { Removal } from "../content/sharing/rewrite-layouts.ts";
import type { Project } from "../project.ts";
import { tryUpdateMaintenanceState, updateMaintenanceState } from "./maintenance-state.ts";

/** How long writers wait for a remover that may have died. */
const LEASE_MS = 30_000;
/** A remover stops this long before its lease ends, which covers slow calls and clocks that differ. */
const SAFETY_MS = 20_000;
const RENEW_MS = 2500;
const POLL_MS = 100;

/** Runs `remove`, which may announce in the project's head what it is about to remove. */
export async function withAnnouncement<T>(
  project: Project,
  remove: (removal: Removal) => Promise<T>,
): Promise<T> {
  const announcement = new Announcement(project);
  try {
    return await remove(announcement);
  } finally {
    await announcement.end();
  }
}

class Announcement implements Removal {
  private readonly id = randomUUID();
  private untilMs = 0;
  private renewals?: Poller;

  constructor(private readonly project: Project) {}

  /** Replaces what this one announced before, which is renewed for as long as this has to wait. */
  async announce(oids: string[], { isExclusive }: { isExclusive: boolean }): Promise<void> {
    const attempt = async (from: Head) => {
      // After a lapse, a change may have named a file that the caller found unused.
      if (this.renewals) this.requireHeld();
      const others = this.others(from);
      const isBlocked = isExclusive && others.some((other) => other.isExclusive);
      const mine = { id: this.id, oids, untilMs: Date.now() + LEASE_MS, isExclusive };
      if (isBlocked) return null;
      return (await tryUpdateMaintenanceState(this.project, from, { removals: [...others, mine] })) && mine;
    };
    let made = await retryOnNewHead(this.project, attempt);
    while (!made) made = await sleep(POLL_MS).then(() => retryOnNewHead(this.project, attempt));
    this.untilMs = made.untilMs;
    // If renewing fails, the lease runs out and `requireHeld` says so.
    this.renewals ??= new Poller(
      () => this.renew(),
      RENEW_MS,
      () => {},
    );
  }

  requireHeld(): void {
    if (Date.now() > this.untilMs - SAFETY_MS) throw unavailable("Removing large files took too long.");
  }

  async end(): Promise<void> {
    if (!this.renewals) return;
    await this.renewals.close();
    await updateMaintenanceState(this.project, (head) => ({ removals: this.others(head) }));
  }

  private async renew(): Promise<void> {
    const untilMs = Date.now() + LEASE_MS;
    if (untilMs - this.untilMs < RENEW_MS / 2) return;
    await updateMaintenanceState(this.project, ({ maintenance }) => {
      this.requireHeld();
      const removals = maintenance?.removals?.map((one) =>
        one.id === this.id ? { ...one, untilMs: Math.max(one.untilMs, untilMs) } : one,
      );
      return { removals };
    });
    this.requireHeld();
    this.untilMs = untilMs;
  }

  private others({ maintenance }: Head) {
    return (maintenance?.removals ?? []).filter(({ id, untilMs }) => id !== this.id && untilMs > Date.now());
  }
}
