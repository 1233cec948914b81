import { randomBytes } from "node:crypto";
import pMap from "p-map";
import { unavailable } from "../../model/errors.ts";
import { movedItem } from "./dynamo-cursors.ts";
import { keys, slicesOf } from "./dynamo-items.ts";
import { CALLS_AT_ONCE, type DynamoTable, type Item, type Update } from "./dynamo-table.ts";
import type { Advance, Head } from "./ledger.ts";
import { formatHead } from "./stored-head.ts";

type HeadItem = {
  revision: number;
  seq: number;
  /** The whole head, as JSON. */
  state: string;
  /** How many staged slices of this revision have yet to be put in their places. */
  unplaced: number;
  /** The ids of the last few writes, by their revision. */
  [receipt: `w${number}`]: string;
};

const RECEIPTS = 16;
const receiptOf = (revision: number) => `w${revision % RECEIPTS}` as const;

/**
 * Moves heads. What does not fit into the head's transaction is staged beforehand, where nobody looks, and that
 * transaction makes it count. Whoever comes next, be it the writer or a reader, first puts it in its places.
 */
export class DynamoHeads {
  constructor(private readonly table: DynamoTable) {}

  async create(project: string, head: Head): Promise<void> {
    const { revision, seq } = head;
    const item: HeadItem = { revision, seq, state: formatHead(head), unplaced: 0 };
    await this.table.put(
      { ...keys.head(project), ...item },
      { ConditionExpression: "attribute_not_exists(pk)" },
    );
  }

  read(project: string): Promise<HeadItem | undefined> {
    return this.table.get<HeadItem>(keys.head(project));
  }

  /** The head, once everything up to it can be read. */
  async settled(project: string): Promise<HeadItem | undefined> {
    for (;;) {
      const head = await this.read(project);
      if (!head?.unplaced) return head;
      await this.placeSlice(project, head);
    }
  }

  async advance(project: string, advance: Advance): Promise<Head | undefined> {
    const { from, to } = advance;
    const head = { ...from, ...to, revision: from.revision + 1 };
    const write = randomBytes(9).toString("base64url");
    const [first = [], ...rest] = slicesOf(project, head, advance);
    const staged = rest.map((slice, index) => ({
      ...keys.staged(project, head.revision, write, rest.length - index),
      slice: JSON.stringify(slice),
    }));
    await pMap(staged, (item) => this.table.put(item), { concurrency: CALLS_AT_ONCE });
    const items = head.seq > from.seq ? [...first, movedItem(project)] : first;
    if (!(await this.swap(project, head, { write, items, unplaced: staged.length }))) {
      await this.table.deleteAll(staged);
      return undefined;
    }
    // It has landed, whatever becomes of this.
    if (staged.length > 0) await this.tidy(project, head.revision).catch(() => {});
    return head;
  }

  private async swap(
    project: string,
    head: Head,
    { write, items, unplaced }: { write: string; items: Item[]; unplaced: number },
  ): Promise<boolean> {
    const { revision, seq } = head;
    const update: Update = {
      Key: keys.head(project),
      ConditionExpression: "revision = :from AND unplaced = :none",
      UpdateExpression: `SET revision = :to, seq = :seq, #state = :state, unplaced = :unplaced, ${receiptOf(revision)} = :write`,
      ExpressionAttributeNames: { "#state": "state" },
      ExpressionAttributeValues: {
        ":from": revision - 1,
        ":none": 0,
        ":to": revision,
        ":seq": seq,
        ":state": formatHead(head),
        ":unplaced": unplaced,
        ":write": write,
      },
    };
    let isInDoubt = false;
    const onDoubt = () => {
      isInDoubt = true;
    };
    while (!(await this.table.transact(update, items, onDoubt))) {
      const now = await this.settled(project);
      if (now?.revision === revision - 1) continue;
      if (isInDoubt && now && now.revision >= revision + RECEIPTS) {
        throw unavailable("The ledger's answer was lost.");
      }
      return now?.[receiptOf(revision)] === write;
    }
    return true;
  }

  /** The condition keeps a process that froze here from writing over what came later. */
  private async placeSlice(project: string, head: HeadItem): Promise<void> {
    const { revision, unplaced } = head;
    const key = keys.staged(project, revision, head[receiptOf(revision)], unplaced);
    const staged = await this.table.get<{ slice: string }>(key);
    const update: Update = {
      Key: keys.head(project),
      ConditionExpression: "revision = :revision AND unplaced = :unplaced",
      UpdateExpression: "SET unplaced = :left",
      ExpressionAttributeValues: { ":revision": revision, ":unplaced": unplaced, ":left": unplaced - 1 },
    };
    if (staged) return void (await this.table.transact(update, JSON.parse(staged.slice)));
    const now = await this.read(project);
    if (now?.revision === revision && now.unplaced === unplaced)
      throw new Error(`The ledger has lost its item ${key.sk}.`);
  }

  /** Also removes what writers that died had staged. */
  private async tidy(project: string, revision: number): Promise<void> {
    await this.settled(project);
    const [first, next] = [keys.staged(project, 0), keys.staged(project, revision + 1)];
    await this.table.deleteAll(this.table.range(first.pk, first.sk, next.sk));
  }
}
