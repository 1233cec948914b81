import { groupBy } from "../../../collections/group-by.ts";
import type { Pointer } from "../../../model/pointer.ts";
import { type Database, inBatches } from "../../../storage/database.ts";
import type { Ledger } from "../../../storage/ledger/ledger.ts";
import type { DerivedStore } from "../../derived-stores.ts";

/** Every version of a file may have a sample, and the newest are the likeliest to help. */
const FILES_PER_SAMPLE = 8;

/** Finds a project's large files by samples of their chunks. It only suggests, so it may lag or be lost. */
export class SimilarFiles implements DerivedStore {
  constructor(
    private readonly database: Database,
    private readonly ledger: Ledger,
  ) {}

  async add(project: string, oid: string, samples: number[]): Promise<void> {
    const rows = samples.map((sample) => ({ project, oid, sample, time: Date.now() }));
    await this.database
      .insertInto("chunk_samples")
      .values(rows)
      .onConflict((conflict) => conflict.doNothing())
      .execute();
  }

  /** The files that a change names and that have any of these samples: the most alike first, then the newest. */
  async find(project: string, samples: number[]): Promise<Pointer[]> {
    const withSample = (sample: number) =>
      this.of(project)
        .select(["oid", "time"])
        .where("sample", "=", sample)
        .orderBy("time", "desc")
        .limit(FILES_PER_SAMPLE)
        .execute();
    const rows = (await Promise.all(samples.map(withSample))).flat().sort((a, b) => b.time - a.time);
    const ranked = [...groupBy(rows, ({ oid }) => oid)].sort(([, a], [, b]) => b.length - a.length);
    const sizes = await this.ledger.largeFiles(
      project,
      ranked.map(([oid]) => oid),
    );
    return ranked.flatMap(([oid]) => (sizes.has(oid) ? { oid, size: sizes.get(oid) as number } : []));
  }

  async sources(project: string): Promise<string[]> {
    return (await this.of(project).select("oid").distinct().execute()).map(({ oid }) => oid);
  }

  async forgetSources(project: string, sources: string[]): Promise<void> {
    for (const batch of inBatches(sources)) await this.removal(project).where("oid", "in", batch).execute();
  }

  async fork(fromId: string, toId: string, sources: string[]): Promise<void> {
    const kept = new Set(sources);
    const rows = (await this.of(fromId).selectAll().execute()).filter(({ oid }) => kept.has(oid));
    for (const batch of inBatches(rows.map((row) => ({ ...row, project: toId }))))
      await this.database
        .insertInto("chunk_samples")
        .values(batch)
        .onConflict((conflict) => conflict.doNothing())
        .execute();
  }

  async delete(project: string): Promise<void> {
    await this.removal(project).execute();
  }

  private of(project: string) {
    return this.database.selectFrom("chunk_samples").where("project", "=", project);
  }

  private removal(project: string) {
    return this.database.deleteFrom("chunk_samples").where("project", "=", project);
  }
}
