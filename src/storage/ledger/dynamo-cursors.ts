import { randomUUID } from "node:crypto";
import pMap from "p-map";
import { endOf, HEADS, keys, partitionOf } from "./dynamo-items.ts";
import { all, CALLS_AT_ONCE, type DynamoTable, type Item, type Key } from "./dynamo-table.ts";

type Cursor = { reader: string; seq: number };
type Moved = Item<{ nonce: string }>;

const MOVED = "moved";
const READERS = "readers";

/** Says that some reader may lag in this project. It is written with the head. */
export function movedItem(project: string): Moved {
  return { pk: MOVED, sk: project, nonce: randomUUID() };
}

/** The ledger's cursors. Asking who lags costs as much as there are busy projects, however many idle ones there are. */
export class DynamoCursors {
  private readonly enrolled = new Set<string>();

  constructor(protected readonly table: DynamoTable) {}

  async cursor(project: string, reader: string): Promise<number> {
    return (await this.table.get<Cursor>(keys.cursor(project, reader)))?.seq ?? 0;
  }

  async cursors(project: string): Promise<Map<string, number>> {
    const key = keys.cursors(project);
    const cursors = await all(this.table.range<Cursor>(key.pk, key.sk, endOf(key)));
    return new Map(cursors.map(({ reader, seq }) => [reader, seq]));
  }

  async moveCursor(project: string, reader: string, seq: number): Promise<void> {
    const cursor = { ...keys.cursor(project, reader), reader, seq };
    await this.table.put(cursor, {
      ConditionExpression: "attribute_not_exists(seq) OR seq < :seq",
      ExpressionAttributeValues: { ":seq": seq },
    });
    // The project may have been removed meanwhile.
    if (!(await this.table.get(keys.head(project)))) await this.table.delete(cursor);
  }

  /** Also drops the marks of projects in which nobody lags. */
  async projectsAheadOf(reader: string): Promise<string[]> {
    await this.enrol(reader);
    // Marks are read first: a reader that enrols later renews them, and so spoils their removal.
    const marks = await all(this.table.range<Moved>(MOVED));
    if (marks.length === 0) return [];
    const readers = (await all(this.table.range(READERS))).map(({ sk }) => sk);
    const [heads, cursors] = await Promise.all([
      this.table.getAll<{ seq: number }>(marks.map(({ sk }) => keys.head(sk))),
      this.table.getAll<Cursor>(marks.flatMap(({ sk }) => readers.map((name) => keys.cursor(sk, name)))),
    ]);
    const seqs = new Map(heads.map(({ sk, seq }) => [sk, seq]));
    const cursorSeqs = new Map(cursors.map(({ pk, reader: name, seq }) => [`${pk} ${name}`, seq]));
    const lags = (name: string, { sk: project }: Key) =>
      (seqs.get(project) ?? 0) > (cursorSeqs.get(`${partitionOf(project)} ${name}`) ?? 0);
    const drop = (mark: Moved) =>
      this.table.delete(mark, {
        ConditionExpression: "nonce = :nonce",
        ExpressionAttributeValues: { ":nonce": mark.nonce },
      });
    const settled = marks.filter((mark) => !readers.some((name) => lags(name, mark)));
    await pMap(settled, drop, { concurrency: CALLS_AT_ONCE });
    return marks.filter((mark) => lags(reader, mark)).map(({ sk }) => sk);
  }

  /** A reader that the table has never seen lags everywhere. */
  private async enrol(reader: string): Promise<void> {
    if (this.enrolled.has(reader)) return;
    const key = { pk: READERS, sk: reader };
    if (!(await this.table.get<{ isReady?: true }>(key))?.isReady) {
      await this.table.put(key);
      const mark = ({ sk }: Key) => this.table.put(movedItem(sk));
      await pMap(this.table.range(HEADS), mark, { concurrency: CALLS_AT_ONCE });
      await this.table.put({ ...key, isReady: true });
    }
    this.enrolled.add(reader);
  }
}
