import { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { CreateTableCommand, DescribeTableCommand, DynamoDBClient } from "@aws-sdk/client-dynamodb";
import { DynamoDBDocument, type TransactWriteCommandInput } from "@aws-sdk/lib-dynamodb";
import pMap from "p-map";
import { CairnError, unavailable } from "../../model/errors.ts";
import { asOutage, awsClient, withRegion } from "../aws.ts";
import { inBatches } from "../database.ts";

export type Key = { pk: string; sk: string };
export type Item<Fields = object> = Key & Fields;

export interface Condition {
  ConditionExpression?: string;
  ExpressionAttributeNames?: Record<string, string>;
  ExpressionAttributeValues?: Record<string, unknown>;
}
export type Update = Condition & { Key: Key; UpdateExpression: string };

/** DynamoDB takes 100 actions in a transaction, and 100 keys in a batch. */
export const MAX_ACTIONS = 100;
export const CALLS_AT_ONCE = 16;
const MAX_TRIES = 12;
const CREATION_SECONDS = 120;
const CONTENDED = /Transaction(Conflict|InProgress)|Throttl|Throughput/;
const outage = asOutage("ledger");

/** One table, read consistently. A write returns false when its condition does not hold. */
export class DynamoTable {
  private readonly client: DynamoDBDocument;
  private readonly named: { TableName: string };

  private constructor(url: URL) {
    this.client = DynamoDBDocument.from(awsClient(url, (settings) => new DynamoDBClient(settings)));
    this.named = { TableName: url.hostname };
  }

  /** `url` is `dynamodb://TABLE?endpoint=URL&region=NAME`. */
  static async open(url: URL): Promise<DynamoTable> {
    const identify = async (at: URL) => (await new DynamoTable(at).describe()).Table?.TableArn;
    try {
      const table = new DynamoTable(await withRegion(url, identify));
      await table.createIfMissing();
      return table;
    } catch (cause) {
      throw new CairnError(
        "failed",
        `The table ${url.hostname} cannot be opened: ${(cause as Error).message}`,
        {
          hint: "Check the address and its region, and that the AWS keys may use and create the table.",
          cause,
        },
      );
    }
  }

  close(): void {
    this.client.destroy();
  }

  async get<T>(Key: Key): Promise<Item<T> | undefined> {
    const { Item } = await this.client.get({ ...this.named, Key, ConsistentRead: true }).catch(outage);
    return Item as Item<T> | undefined;
  }

  /** Those that exist, in any order. */
  async getAll<T>(keys: Key[]): Promise<Item<T>[]> {
    const { TableName } = this.named;
    const read = async (batch: Key[]) => {
      const found = [];
      for (let Keys = batch, tries = 0; Keys.length > 0; tries++) {
        if (tries > 0) await backOff(tries);
        const RequestItems = { [TableName]: { Keys, ConsistentRead: true } };
        const { Responses, UnprocessedKeys } = await this.client.batchGet({ RequestItems }).catch(outage);
        found.push(...(Responses?.[TableName] ?? []));
        Keys = (UnprocessedKeys?.[TableName]?.Keys ?? []) as Key[];
      }
      return found as Item<T>[];
    };
    const distinct = [...new Map(keys.map((key) => [`${key.pk} ${key.sk}`, key])).values()];
    return (await pMap(inBatches(distinct, MAX_ACTIONS), read, { concurrency: CALLS_AT_ONCE })).flat();
  }

  /** A partition's items in order, both ends included. */
  async *range<T>(pk: string, first = " ", last = "\u{10ffff}"): AsyncGenerator<Item<T>> {
    const query = {
      ...this.named,
      KeyConditionExpression: "pk = :pk AND sk BETWEEN :first AND :last",
      ExpressionAttributeValues: { ":pk": pk, ":first": first, ":last": last },
      ConsistentRead: true,
    };
    let ExclusiveStartKey: Record<string, unknown> | undefined;
    do {
      const page = await this.client.query({ ...query, ExclusiveStartKey }).catch(outage);
      yield* (page.Items ?? []) as Item<T>[];
      ExclusiveStartKey = page.LastEvaluatedKey;
    } while (ExclusiveStartKey);
  }

  put<T>(Item: Item<T>, condition?: Condition): Promise<boolean> {
    return written(() => this.client.put({ ...this.named, Item, ...condition }));
  }

  delete({ pk, sk }: Key, condition?: Condition): Promise<boolean> {
    return written(() => this.client.delete({ ...this.named, Key: { pk, sk }, ...condition }));
  }

  async deleteAll(keys: Iterable<Key> | AsyncIterable<Key>, condition?: Condition): Promise<void> {
    await pMap(keys, (key) => this.delete(key, condition), { concurrency: CALLS_AT_ONCE });
  }

  /** All or nothing. `onDoubt` is told when an earlier try, whose reply never came, may have done the work. */
  transact(update: Update, items: Item[], onDoubt?: () => void): Promise<boolean> {
    const TransactItems: TransactWriteCommandInput["TransactItems"] = [
      { Update: { ...this.named, ...update } },
      ...items.map((Item) => ({ Put: { ...this.named, Item } })),
    ];
    return written(() => this.client.transactWrite({ TransactItems }), onDoubt);
  }

  private describe() {
    return this.client.send(new DescribeTableCommand(this.named));
  }

  private async createIfMissing(): Promise<void> {
    const create = new CreateTableCommand({
      ...this.named,
      BillingMode: "PAY_PER_REQUEST",
      AttributeDefinitions: ["pk", "sk"].map((AttributeName) => ({ AttributeName, AttributeType: "S" })),
      KeySchema: [
        { AttributeName: "pk", KeyType: "HASH" },
        { AttributeName: "sk", KeyType: "RANGE" },
      ],
    });
    for (const deadline = Date.now() + CREATION_SECONDS * 1000; Date.now() < deadline; await sleep(200)) {
      const found = await this.describe().catch(unless("ResourceNotFoundException"));
      if (!found) await this.client.send(create).catch(unless("ResourceInUseException"));
      else if (found.Table?.TableStatus !== "CREATING") return;
    }
    throw new Error("it is still being created");
  }
}

interface Refusal extends Error {
  CancellationReasons?: { Code?: string }[];
  $metadata?: { attempts?: number };
}

async function written(write: () => Promise<unknown>, onDoubt?: () => void): Promise<boolean> {
  for (let tries = 1; ; tries++) {
    try {
      await write();
      return true;
    } catch (error) {
      const { name, CancellationReasons = [], $metadata } = error as Refusal;
      const reasons = [name, ...CancellationReasons.map(({ Code }) => Code)].join();
      if (($metadata?.attempts ?? 1) > 1) onDoubt?.();
      if (reasons.includes("ConditionalCheckFailed")) return false;
      if (!CONTENDED.test(reasons)) outage(error);
      await backOff(tries);
    }
  }
}

async function backOff(tries: number): Promise<void> {
  if (tries >= MAX_TRIES) throw unavailable("The ledger is too busy.");
  await sleep(Math.random() * Math.min(5 * 2 ** tries, 500));
}

const unless = (name: string) => (error: Error) => (error.name === name ? undefined : Promise.reject(error));

export const all = <T>(items: AsyncIterable<T>): Promise<T[]> => Readable.from(items).toArray();
