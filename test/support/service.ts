import { EventEmitter } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { Scratch } from "../../src/git/scratch.ts";
import { Caches } from "../../src/service/caches.ts";
import { LargeFileStore } from "../../src/service/content/large-file-store.ts";
import { Events } from "../../src/service/events.ts";
import { ProposalStore } from "../../src/service/proposals/store.ts";
import { GitService } from "../../src/service/service.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { SqlLedger } from "../../src/storage/ledger/sql-ledger.ts";
import { DiskStore } from "../../src/storage/objects/disk-store.ts";

/** The empty project `p` of a Git service in this process, with no server and no background work. Its files lie in `kept`. */
export async function bareProject() {
  const dir = mkdtempSync(join(tmpdir(), "cairn-bare-"));
  const kept = join(dir, "kept");
  const database = await openDatabase(join(dir, "ledger.db"));
  const [ledger, store] = [new SqlLedger(database), new DiskStore(kept)];
  const service = new GitService({
    ledger,
    store,
    largeFiles: new LargeFileStore(store, ledger),
    repositoriesDir: kept,
    proposals: new ProposalStore(database, new Events(database)),
    scratch: new Scratch(join(dir, "scratch")),
    caches: new Caches(),
    headMoves: new EventEmitter(),
    plugins: {},
    log: pino(),
  });
  onTestFinished(async () => {
    await service.close();
    await database.destroy();
    rmSync(dir, { recursive: true });
  });
  await service.createProject("p", "files");
  return { project: service.project("p"), database, ledger, store, kept };
}
