import pMap from "p-map";
import type { Change } from "../../model/schemas/changes.ts";
import { DynamoCursors } from "./dynamo-cursors.ts";
import { DynamoHeads } from "./dynamo-heads.ts";
import { endOf, fromParts, HEADS, keys, type LargeFile, type Part, partitionOf } from "./dynamo-items.ts";
import { all, CALLS_AT_ONCE, DynamoTable, type Item, type Key } from "./dynamo-table.ts";
import type { ArchivedEpoch } from "./epoch.ts";
import type { Advance, ChangeRecord, Head, Ledger, StoredRecord } from "./ledger.ts";
import { parseHead } from "./stored-head.ts";

/** The ledger in one DynamoDB table, which belongs to one cell. */
export class DynamoLedger extends DynamoCursors implements Ledger {
  private readonly heads: DynamoHeads;

  private constructor(table: DynamoTable) {
    super(table);
    this.heads = new DynamoHeads(table);
  }

  static async open(url: URL): Promise<DynamoLedger> {
    return new DynamoLedger(await DynamoTable.open(url));
  }

  close(): void {
    this.table.close();
  }

  create(project: string, head: Head): Promise<void> {
    return this.heads.create(project, head);
  }

  /** Without its head, nothing of a project can be read or added to. */
  async remove(project: string): Promise<void> {
    await this.table.delete(keys.head(project));
    await this.table.deleteAll(this.table.range(partitionOf(project)));
  }

  async head(project: string): Promise<Head | undefined> {
    const item = await this.heads.read(project);
    return item && (parseHead(item.state) as Head);
  }

  async projects(): Promise<string[]> {
    return (await all(this.table.range(HEADS))).map(({ sk }) => sk);
  }

  async archive(project: string): Promise<ArchivedEpoch[]> {
    const key = keys.archive(project);
    for (let head = await this.heads.settled(project); head; ) {
      const [archive] = await this.values<ArchivedEpoch[]>(key, key);
      if (archive || !(await this.table.get(key))) return archive ?? [];
      // Its parts were of two writes, which only a newer head explains.
      const seen = head.revision;
      head = await this.heads.settled(project);
      if (head?.revision === seen) throw new Error(`The ledger has lost part of ${project}'s archive.`);
    }
    return [];
  }

  advance(project: string, advance: Advance): Promise<Head | undefined> {
    return this.heads.advance(project, advance);
  }

  async changes(project: string, range: { since: number; limit: number }): Promise<Change[]> {
    return (await this.rows(project, range)).map(({ change }) => change);
  }

  /** A query is no snapshot, so it stops at the head: past it, there could be gaps. */
  async rows(project: string, { since, limit }: { since: number; limit: number }): Promise<StoredRecord[]> {
    const last = Math.min(since + limit, (await this.heads.settled(project))?.seq ?? 0);
    return last > since ? this.values(keys.row(project, since + 1), keys.row(project, last)) : [];
  }

  async locate(project: string, seq: number): Promise<{ epoch: number; commit: string } | undefined> {
    const [row] = await this.rows(project, { since: seq - 1, limit: 1 });
    return row && { epoch: row.epoch, commit: row.change.commit };
  }

  async submitted(project: string, ids: string[]): Promise<Map<string, ChangeRecord>> {
    const found = await this.lookUp<{ seq: number }>(project, ids, keys.submission);
    const firstParts = await this.table.getAll<Part>(found.map(({ seq }) => keys.row(project, seq)));
    const read = (part: Item<Part>) =>
      part.parts > 1 ? this.values<StoredRecord>(part, part) : all(fromParts<StoredRecord>([part]));
    const rows = (await pMap(firstParts, read, { concurrency: CALLS_AT_ONCE })).flat();
    return new Map(rows.map(({ epoch: _, ...record }) => [record.submission?.key as string, record]));
  }

  async largeFiles(project: string, oids: string[], since = -1): Promise<Map<string, number>> {
    const files = await this.lookUp<LargeFile>(project, oids, keys.largeFile);
    return new Map(files.filter(({ seq }) => seq > since).map(({ oid, size }) => [oid, size]));
  }

  async allLargeFiles(project: string): Promise<string[]> {
    if (!(await this.heads.settled(project))) return [];
    const key = keys.largeFiles(project);
    return (await all(this.table.range<LargeFile>(key.pk, key.sk, endOf(key)))).map(({ oid }) => oid);
  }

  async releaseLargeFiles(project: string, oids: string[], since: number): Promise<void> {
    await this.table.deleteAll(await this.lookUp(project, oids, keys.largeFile), {
      ConditionExpression: "seq <= :since",
      ExpressionAttributeValues: { ":since": since },
    });
  }

  private async lookUp<T>(project: string, names: string[], keyOf: (project: string, name: string) => Key) {
    if (names.length === 0 || !(await this.heads.settled(project))) return [];
    return this.table.getAll<T>(names.map((name) => keyOf(project, name)));
  }

  private values<T>(first: Key, last: Key): Promise<T[]> {
    return all(fromParts<T>(this.table.range<Part>(first.pk, first.sk, endOf(last))));
  }
}
