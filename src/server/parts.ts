import { join } from "node:path";
import type { Logger } from "pino";
import { registerCell } from "../control/cells.ts";
import { ControlPlane } from "../control/control-plane.ts";
import { statusOf } from "../control/deletions.ts";
import { Keyring } from "../control/keyring.ts";
import { Poller } from "../jobs/poller.ts";
import { Pool } from "../jobs/pool.ts";
import { Knowledge } from "../knowledge/knowledge.ts";
import { LiveFeeds } from "../service/history/live.ts";
import { GitService } from "../service/service.ts";
import { Links } from "../service/transport/lfs.ts";
import { removeFolder } from "../system/files.ts";
import { cellOn, openBackEnds } from "./back-ends.ts";
import { assembleCell } from "./cell-parts.ts";
import { lookUpCitations } from "./citations.ts";
import { remoteCell } from "./cluster/cell-link.ts";
import { Directory } from "./cluster/directory.ts";
import { requireCellsStorage } from "./cluster/storage-mark.ts";
import type { Config } from "./config.ts";
import type { DataFolder } from "./data-folder.ts";
import { BodyReader } from "./http/body-reader.ts";
import { RateLimit, RequestLimits } from "./http/limits.ts";
import { LiveAccess } from "./live-access.ts";
import { Metrics } from "./metrics.ts";
import { AccessProxy } from "./proxy.ts";

/** Everything that routes may call. */
export interface Parts extends Awaited<ReturnType<typeof assemble>> {}

const KEY_LIFE_MS = 24 * 3600 * 1000;

/** Every process has all the parts. Its roles decide which of them it serves, and whether it does background work. */
export async function assemble(config: Config, data: DataFolder, log: Logger, distDir: string) {
  const backEnds = await openBackEnds(config, data);
  const { controlDatabase, ledger } = backEnds;
  const { credentialSeconds, role, rateLimit } = config;
  if (role.includes("git") || role.includes("worker")) {
    await requireCellsStorage(config, backEnds).catch(async (error) => {
      await backEnds.close();
      throw error;
    });
  }
  const pool = new Pool(join(distDir, "job-worker.js"));
  const keys = new Keyring(controlDatabase, KEY_LIFE_MS);
  const knowledge: Knowledge = new Knowledge({
    project: (id) => service.project(id),
    lookUp: (grant, cited) =>
      lookUpCitations({ control, directory, service, knowledge, ownCell: config.cell }, grant, cited),
  });
  const service: GitService = new GitService(
    {
      ...cellOn(backEnds, data, log),
      pool,
      plugins: { knowledge },
      statusOf: (id) => statusOf(controlDatabase, id),
      isWorker: role.includes("worker"),
    },
    keys,
  );
  const cell = await assembleCell(service, config, data, backEnds, distDir);
  if (role.includes("git")) await registerCell(controlDatabase, config.cell, config.cellCapacity);
  const directory = new Directory(controlDatabase);
  const cells = (id: string) =>
    id === config.cell && role.includes("git") ? cell.ownCell : remoteCell(id, directory, keys);
  const { oidcIssuer: issuer, oidcClient: clientId, oidcSecret: clientSecret, oidcAuth, oidcAdmit } = config;
  const provider = issuer
    ? { issuer, clientId, clientSecret, secretMethod: oidcAuth, admitsAll: oidcAdmit === "all" }
    : undefined;
  const control = new ControlPlane({ ...config, database: controlDatabase, cells, keys, provider });
  const report = (err: unknown) => log.warn({ err }, "clearing away what was deleted failed");
  const sweeps = role.includes("control")
    ? new Poller(() => control.sweep(report), config.sweepSeconds * 1000, report)
    : undefined;
  const proxy = new AccessProxy(control);
  const refusal = `A token may make ${rateLimit} requests a second.`;
  return {
    ...cell,
    config,
    control,
    cells,
    directory,
    knowledge,
    rateLimit: new RateLimit({ perSecond: rateLimit, burst: 2 * rateLimit, refusal }),
    limits: new RequestLimits(),
    bodies: new BodyReader(data.scratch, {}, pool),
    metrics: new Metrics(service, cell.derived.followerNames),
    proxy,
    links: new Links(service.cell, keys, credentialSeconds),
    live: new LiveFeeds(service.cell),
    liveAccess: new LiveAccess(controlDatabase, proxy),
    /** The one-file client. */
    clientFile: join(distDir, "one-file.cjs"),
    log,
    async checkReady() {
      await control.projects.cellOf("");
      if (role.includes("git")) await ledger.head("none");
    },
    async close() {
      await sweeps?.close();
      await cell.close();
      await pool.close();
      await backEnds.close();
      await removeFolder(data.scratch);
    },
  };
}
