import type { Change } from "../../model/schemas/changes.ts";
import { type Database, inBatches } from "../database.ts";
import { insertIfAbsent, upsert } from "../inserts.ts";
import { insertRows, marks, runSql } from "../plain-sql.ts";
import type { Tables } from "../tables.ts";
import type { ArchivedEpoch } from "./epoch.ts";
import type { Advance, ChangeRecord, Head, Ledger, StoredRecord } from "./ledger.ts";
import { formatHead, parseHead } from "./stored-head.ts";

export class SqlLedger implements Ledger {
  constructor(private readonly database: Database) {}

  async create(project: string, head: Head): Promise<void> {
    await insertIfAbsent(this.database, "heads", { project, ...headRow(head) });
  }

  async remove(project: string): Promise<void> {
    await this.database.deleteFrom("heads").where("project", "=", project).execute();
  }

  async head(project: string): Promise<Head | undefined> {
    const query = "select * from heads where project = ?";
    const [row] = (await runSql<Tables["heads"]>(this.database, query, [project])).rows;
    if (!row) return undefined;
    const { revision, epoch, seq, commit_id: commit, kind } = row;
    return {
      revision,
      epoch,
      seq,
      commit,
      kind,
      usage: JSON.parse(row.usage),
      contract: JSON.parse(row.contract),
      ...parseHead(row.notes),
    };
  }

  async projects(): Promise<string[]> {
    return (await this.database.selectFrom("heads").select("project").execute()).map(
      ({ project }) => project,
    );
  }

  async archive(project: string): Promise<ArchivedEpoch[]> {
    const row = await this.database
      .selectFrom("archives")
      .select("epochs")
      .where("project", "=", project)
      .executeTakeFirst();
    return row ? JSON.parse(row.epochs) : [];
  }

  advance(
    project: string,
    { from, to, records = [], largeFiles = [], archive }: Advance,
  ): Promise<Head | undefined> {
    const head = { ...from, ...to, revision: from.revision + 1 };
    return this.database.transaction().execute(async (transaction) => {
      const columns = headRow(head);
      const { numAffectedRows } = await runSql(
        transaction,
        `update heads set ${Object.keys(columns).join(" = ?, ")} = ? where project = ? and revision = ?`,
        [...Object.values(columns), project, from.revision],
      );
      if (numAffectedRows !== 1n) return undefined;
      const changes = records.map((record) => changeRow(project, head.epoch, record));
      for (const batch of inBatches(changes)) await insertRows(transaction, "changes", batch);
      for (const batch of inBatches([...new Map(largeFiles.map(({ oid, size }) => [oid, size]))])) {
        const rows = batch.map(([oid, size]) => ({ project, oid, size, seq: head.seq }));
        await upsert(transaction, "large_files", ["project", "oid"], rows, { seq: head.seq }).execute();
      }
      if (archive) {
        const epochs = JSON.stringify(archive);
        await upsert(transaction, "archives", ["project"], { project, epochs }, { epochs }).execute();
      }
      return head;
    });
  }

  async changes(project: string, range: { since: number; limit: number }): Promise<Change[]> {
    return (await this.rows(project, range)).map(({ change }) => change);
  }

  async rows(project: string, { since, limit }: { since: number; limit: number }): Promise<StoredRecord[]> {
    const rows = await this.changesOf(project)
      .selectAll()
      .where("seq", ">", since)
      .orderBy("seq")
      .limit(limit)
      .execute();
    return rows.map((row) => ({ ...toRecord(row), epoch: row.epoch }));
  }

  locate(project: string, seq: number): Promise<{ epoch: number; commit: string } | undefined> {
    return this.changesOf(project)
      .select(["epoch", "commit_id as commit"])
      .where("seq", "=", seq)
      .executeTakeFirst();
  }

  async submitted(project: string, keys: string[]): Promise<Map<string, ChangeRecord>> {
    const records = new Map<string, ChangeRecord>();
    for (const batch of inBatches(keys)) {
      const query = `select * from changes where project = ? and submission in ${marks(batch.length)}`;
      const { rows } = await runSql<Tables["changes"]>(this.database, query, [project, ...batch]);
      for (const row of rows) records.set(row.submission as string, toRecord(row));
    }
    return records;
  }

  async largeFiles(project: string, oids: string[], since = -1): Promise<Map<string, number>> {
    const sizes = new Map<string, number>();
    const files = this.database
      .selectFrom("large_files")
      .select(["oid", "size"])
      .where("project", "=", project)
      .where("seq", ">", since);
    for (const batch of inBatches(oids)) {
      for (const { oid, size } of await files.where("oid", "in", batch).execute()) sizes.set(oid, size);
    }
    return sizes;
  }

  async allLargeFiles(project: string): Promise<string[]> {
    const files = this.database.selectFrom("large_files").select("oid").where("project", "=", project);
    return (await files.execute()).map(({ oid }) => oid);
  }

  async releaseLargeFiles(project: string, oids: string[], since: number): Promise<void> {
    const files = this.database
      .deleteFrom("large_files")
      .where("project", "=", project)
      .where("seq", "<=", since);
    for (const batch of inBatches(oids)) await files.where("oid", "in", batch).execute();
  }

  async cursor(project: string, reader: string): Promise<number> {
    return (await this.cursorsOf(project).where("reader", "=", reader).executeTakeFirst())?.seq ?? 0;
  }

  async cursors(project: string): Promise<Map<string, number>> {
    const rows = await this.cursorsOf(project).execute();
    return new Map(rows.map(({ reader, seq }) => [reader, seq]));
  }

  async moveCursor(project: string, reader: string, seq: number): Promise<void> {
    await this.database
      .insertInto("cursors")
      .values({ project, reader, seq })
      .onConflict((conflict) =>
        conflict.columns(["project", "reader"]).doUpdateSet({ seq }).where("cursors.seq", "<", seq),
      )
      .execute();
  }

  async projectsAheadOf(reader: string): Promise<string[]> {
    const rows = await this.database
      .selectFrom("heads")
      .leftJoin("cursors", (join) =>
        join.onRef("cursors.project", "=", "heads.project").on("reader", "=", reader),
      )
      .select("heads.project")
      .where((row) => row("heads.seq", ">", row.fn.coalesce("cursors.seq", row.lit(0))))
      .execute();
    return rows.map(({ project }) => project);
  }

  private cursorsOf(project: string) {
    return this.database.selectFrom("cursors").selectAll().where("project", "=", project);
  }

  private changesOf(project: string) {
    return this.database.selectFrom("changes").where("project", "=", project);
  }
}

function headRow({ revision, epoch, seq, commit, kind, usage, contract, origin, maintenance }: Head) {
  return {
    revision,
    epoch,
    seq,
    commit_id: commit,
    kind,
    usage: JSON.stringify(usage),
    contract: JSON.stringify(contract),
    notes: formatHead({ origin, maintenance }),
  };
}

function changeRow(
  project: string,
  epoch: number,
  { change, merged, submission }: ChangeRecord,
): Tables["changes"] {
  return {
    project,
    seq: change.seq,
    epoch,
    commit_id: change.commit,
    actor: JSON.stringify(change.actor),
    run: change.run,
    time: Date.parse(change.time),
    message: change.message,
    paths: JSON.stringify(change.paths),
    merged: JSON.stringify(merged),
    submission: submission?.key ?? null,
    digest: submission?.digest ?? null,
    undoes: change.undoes ? JSON.stringify(change.undoes) : null,
    accepted: change.proposal
      ? JSON.stringify({ proposal: change.proposal, acceptedBy: change.acceptedBy })
      : null,
  };
}

function toRecord(row: Tables["changes"]): ChangeRecord {
  const change: Change = {
    seq: row.seq,
    commit: row.commit_id,
    actor: JSON.parse(row.actor),
    run: row.run,
    time: new Date(row.time).toISOString(),
    message: row.message,
    paths: JSON.parse(row.paths),
    ...(row.undoes !== null && { undoes: JSON.parse(row.undoes) }),
    ...(row.accepted !== null && JSON.parse(row.accepted)),
  };
  const { submission: key, digest } = row;
  const submission = key === null ? undefined : { key, digest: digest as string };
  return { change, merged: JSON.parse(row.merged), submission };
}
