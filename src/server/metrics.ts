import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { GitService } from "../service/service.ts";

const SECONDS = [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 60];
/** Past this many lagging projects the lag is a lower bound, so that a scrape stays cheap. */
const MAX_PROJECTS_MEASURED = 200;

/** Prometheus metrics. No label names a project or a person, since they are served without a token. */
export class Metrics {
  readonly registry = new Registry();
  private readonly requests: Counter<"route" | "status">;

  constructor(service: GitService, followers: string[]) {
    const registers = [this.registry];
    collectDefaultMetrics({ register: this.registry, eventLoopMonitoringPrecision: 1000 });
    this.requests = new Counter({
      name: "cairn_requests_total",
      help: "Requests answered",
      labelNames: ["route", "status"],
      registers,
    });
    service.cell.acceptances = new Histogram({
      name: "cairn_acceptance_seconds",
      help: "From a change's arrival to its answer. The outcome is accepted, or an error's code such as conflict or stale-base",
      labelNames: ["door", "outcome"],
      buckets: SECONDS,
      registers,
    });
    new Gauge({
      name: "cairn_queue_depth",
      help: "Changes waiting or being accepted in this process",
      registers,
      collect() {
        this.set(service.queueDepth());
      },
    });
    new Gauge({
      name: "cairn_damaged_files",
      help: "Large files in this cell that were found damaged or missing, and have not been mended",
      registers,
      collect() {
        this.set(service.cell.largeFiles.damage.size);
      },
    });
    new Gauge({
      name: "cairn_outbox_lag_changes",
      help: "Changes in this cell that a follower of the outbox has not read yet",
      labelNames: ["follower"],
      registers,
      async collect() {
        // The other metrics matter most when the ledger is down.
        for (const follower of followers)
          this.set({ follower }, await lagOf(service, follower).catch(() => Number.NaN));
      },
    });
  }

  countRequest(route: string, status: number): void {
    this.requests.inc({ route, status });
  }
}

async function lagOf({ cell: { ledger } }: GitService, follower: string): Promise<number> {
  let lag = 0;
  for (const project of (await ledger.projectsAheadOf(follower)).slice(0, MAX_PROJECTS_MEASURED)) {
    const read = await ledger.cursor(project, follower);
    lag += ((await ledger.head(project))?.seq ?? read) - read;
  }
  return lag;
}
