import { availableParallelism } from "node:os";
import { join } from "node:path";
import type { CellLink } from "../control/cells.ts";
import { isOwner } from "../control/membership.ts";
import { Documents } from "../documents/documents.ts";
import { parserVersion } from "../documents/parse/version.ts";
import { Parses } from "../documents/parses.ts";
import { Pictures } from "../documents/pictures/pictures.ts";
import { toSeqOrMoment } from "../model/schemas/fields.ts";
import { Search } from "../search/search.ts";
import { Comments } from "../service/comments/comments.ts";
import { CommentLifeCycle } from "../service/comments/life-cycle.ts";
import { VersionTexts } from "../service/comments/versions.ts";
import { Deduplicator } from "../service/compaction/deduplicator.ts";
import { Maintenance } from "../service/compaction/maintenance.ts";
import { Scrubber } from "../service/content/scrubber.ts";
import { SimilarFiles } from "../service/content/sharing/similar-files.ts";
import { DerivedStores } from "../service/derived-stores.ts";
import { HistoryIndex } from "../service/history/history-index.ts";
import { Moments } from "../service/history/moments.ts";
import { inboxOf } from "../service/inbox.ts";
import { Labels } from "../service/labels.ts";
import type { GitService } from "../service/service.ts";
import { PackCache } from "../service/transport/pack-cache.ts";
import { Uploads } from "../service/transport/uploads.ts";
import { eraseDeleted } from "../storage/database.ts";
import { SecretKeys } from "../webhooks/secret-keys.ts";
import { Webhooks } from "../webhooks/webhooks.ts";
import type { BackEnds } from "./back-ends.ts";
import type { Config } from "./config.ts";
import type { DataFolder } from "./data-folder.ts";

const MAX_PARSERS = 8;

const decodeLegacy = async (bytes: Buffer) =>
  (await import("../documents/parse/decode-text.ts")).decodeText(bytes);

/** Starts all that serves the projects of this process's cell. Closing the result closes `service` too. */
export async function assembleCell(
  service: GitService,
  config: Config,
  data: DataFolder,
  { controlDatabase, cellDatabase: database }: BackEnds,
  distDir: string,
) {
  const parsers = {
    size: Math.min(availableParallelism(), MAX_PARSERS),
    workerFile: join(distDir, "parse-worker.js"),
    ocrLanguages: config.ocrLanguages,
  };
  const parses = new Parses(database, parserVersion(config.ocrLanguages));
  await parses.requeueOutdated();
  const documents = new Documents(service, parses, parsers);
  const pictures = new Pictures(parsers.workerFile);
  const search = new Search(service, documents, {
    cacheDir: join(data.cache, "search"),
    workerFile: join(distDir, "search-worker.js"),
    answersQueries: config.role.includes("git"),
    followersCaughtUp: (): Promise<void> => derived.catchUp(),
  });
  // Other roles need not have the cell's repositories, where the key lies.
  if (config.role.includes("git") || config.role.includes("worker"))
    await new SecretKeys(service.cell.repositoriesDir).encryptStored(database);
  const webhooks = new Webhooks(service, database, config.webhookAllow, (project, name) =>
    isOwner(controlDatabase, project, name),
  );
  const history = new HistoryIndex(database);
  const labels = new Labels(database);
  const moments = new Moments(labels, history);
  const comments = new Comments(database, history, new VersionTexts(documents, decodeLegacy));
  const packs = new PackCache();
  const { largeFiles, ledger, store, log } = service.cell;
  const similar = new SimilarFiles(database, ledger);
  const uploads = new Uploads(store.localFile?.("uploads") ?? join(data.cache, "uploads"), config, (err) =>
    log.warn({ err }, "removing old uploads failed"),
  );
  const derived = new DerivedStores(service, [
    documents,
    search,
    history,
    webhooks,
    similar,
    uploads,
    labels,
    new CommentLifeCycle(service, database, comments),
    service.cell.events,
    { delete: (id) => service.cell.proposals.delete(id) },
    { dropCache: () => packs.dropRemoved() },
    // Last, since SQLite's log holds copies of the rows that the others have deleted.
    { dropCache: () => eraseDeleted(database) },
  ]);
  const deduplicator = new Deduplicator(service.cell, similar, config);
  const maintenance = new Maintenance(service, derived, deduplicator, config);
  largeFiles.damage.on("found", (project, { oid, path }) =>
    log.error({ project, oid, path }, "a large file is damaged or missing; `cairn verify` lists them all"),
  );
  largeFiles.damage.on("gone", (project, { oid }) => {
    log.info({ project, oid }, "a damaged large file has been mended or removed");
    derived
      .run("sourceMended", project, oid)
      .catch((err) => log.warn({ err }, "reading a mended file failed"));
  });
  const scrubber = new Scrubber(service.cell, config);
  const ownCell: CellLink = {
    isUp: async () => true,
    createProject: (id, kind) => service.createProject(id, kind),
    async forkProject(id, sourceId, given) {
      const asked = { at: given === undefined ? undefined : toSeqOrMoment(given, "at") };
      const { at } = await moments.resolve(service.project(sourceId), asked);
      return (await maintenance.fork(sourceId, id, at)).seq;
    },
    inbox: (grants, limit) => inboxOf(service, database, grants, limit),
    async deleteProject(id) {
      await maintenance.mutex.run(id, () => service.deleteProject(id));
      await derived.run("delete", id);
    },
  };
  const close = async () => {
    for (const part of [pictures, scrubber, deduplicator, maintenance, derived, service]) await part.close();
  };
  return {
    service,
    documents,
    history,
    labels,
    moments,
    comments,
    search,
    pictures,
    webhooks,
    derived,
    maintenance,
    packs,
    similar,
    uploads,
    ownCell,
    close,
  };
}
