import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { Meddler } from "../../../test/support/meddler.ts";
import { AWS_ENV, lacksMoto, Moto } from "../../../test/support/services.ts";
import { DynamoLedger } from "./dynamo-ledger.ts";
import { all, DynamoTable } from "./dynamo-table.ts";

const EMPTY = { revision: 0, epoch: 1, seq: 0, commit: null };
const refusal = (status, type, rest = {}) =>
  Response.json({ __type: `com.amazonaws.dynamodb.v20120810#${type}`, ...rest }, { status });

describe.skipIf(lacksMoto())("the ledger on a DynamoDB that misbehaves", () => {
  let moto: Moto;
  let meddler: Meddler;
  let table: DynamoTable;
  /** `rival` has an undisturbed line to the same table. */
  let ledger: DynamoLedger;
  let rival: DynamoLedger;

  beforeAll(async () => {
    Object.assign(process.env, AWS_ENV);
    moto = await new Moto().start();
    meddler = await Meddler.before(moto.endpoint);
    const url = moto.newTable();
    [ledger, rival, table] = await Promise.all([
      DynamoLedger.open(new URL(url.replace(moto.endpoint, meddler.endpoint))),
      DynamoLedger.open(new URL(url)),
      DynamoTable.open(new URL(url)),
    ]);
  });
  afterEach(() => {
    meddler.meddle = undefined;
  });
  afterAll(() => {
    meddler.close();
    return moto.remove();
  });

  async function begin() {
    const id = randomUUID();
    await ledger.create(id, EMPTY);
    return id;
  }

  function append(by, id, from, count = 1, message = "mine") {
    const records = Array.from({ length: count }, (_, index) => ({
      change: { seq: from.seq + index + 1, message },
      merged: [],
    }));
    return by.advance(id, { from, to: { seq: from.seq + count }, records });
  }

  /** `meddle` is also told which transaction this is, from 1. */
  function onTransactions(meddle) {
    let count = 0;
    meddler.meddle = (call) =>
      call.request.headers["x-amz-target"].endsWith("TransactWriteItems") ? meddle(call, ++count) : undefined;
  }

  const messages = async (id) =>
    (await rival.changes(id, { since: 0, limit: 999 })).map((row) => row.message);
  const staged = (id) => all(table.range(`project#${id}`, "staged", "staged~"));

  test("a transaction that conflicts is tried again, and is no lost race", async () => {
    const id = await begin();
    const CancellationReasons = [{ Code: "TransactionConflict" }, { Code: "None" }];
    onTransactions((_, count) =>
      count <= 3 ? refusal(400, "TransactionCanceledException", { CancellationReasons }) : undefined,
    );
    expect(await append(ledger, id, EMPTY)).toMatchObject({ seq: 1 });
    expect(await messages(id)).toEqual(["mine"]);
  });

  test.each([
    [0, "landed"],
    [3, "landed"],
    [16, "unavailable"],
  ])("a write whose reply is lost, with %i more after it, is %s", async (later, outcome) => {
    const id = await begin();
    onTransactions(async ({ pass, response }, count) => {
      if (count > 1) return;
      const reply = await pass();
      for (let turn = 0; turn < later; turn++) await append(rival, id, await rival.head(id), 1, "theirs");
      response.destroy();
      return reply;
    });
    const result = append(ledger, id, EMPTY).then(
      (head) => head && "landed",
      ({ code }) => code,
    );
    expect(await result).toBe(outcome);
    expect(await messages(id)).toEqual(["mine", ...Array(later).fill("theirs")]);
  });

  test("a large write that loses its race leaves nothing", async () => {
    const id = await begin();
    onTransactions(async () => void (await append(rival, id, EMPTY, 1, "theirs")));
    expect(await append(ledger, id, EMPTY, 256)).toBeUndefined();
    expect([await messages(id), await staged(id)]).toEqual([["theirs"], []]);
  });

  test("a large write that dies before the head moves is never seen, and is cleared away", async () => {
    const id = await begin();
    onTransactions(() => refusal(500, "InternalServerError"));
    await expect(append(ledger, id, EMPTY, 120)).rejects.toMatchObject({ code: "unavailable" });
    expect([await messages(id), (await staged(id)).length]).toEqual([[], 1]);
    await append(rival, id, EMPTY, 100, "theirs");
    expect([await messages(id), await staged(id)]).toEqual([Array(100).fill("theirs"), []]);
  });

  test.each([0, 1])(
    "one that dies after the head moves is whole, with %i writes before a read",
    async (later) => {
      const id = await begin();
      onTransactions((_, count) => (count > 1 ? refusal(500, "InternalServerError") : undefined));
      const head = await append(ledger, id, EMPTY, 200);
      if (later) await append(rival, id, head);
      expect(await messages(id)).toHaveLength(200 + later);
    },
  );

  test("every read is consistent, and a project in which nobody lags costs a poll nothing", async () => {
    const id = await begin();
    const reads = [];
    meddler.meddle = ({ request, body }) => {
      if (/Get|Query|Scan/.test(request.headers["x-amz-target"])) reads.push(String(body));
    };
    await append(ledger, id, EMPTY);
    await ledger.submitted(id, ["key"]);
    await ledger.locate(id, 1);
    for (const project of await ledger.projectsAheadOf("reader"))
      await ledger.moveCursor(project, "reader", 999);
    await ledger.projectsAheadOf("reader");
    expect(reads.filter((body) => !body.includes('"ConsistentRead":true'))).toEqual([]);
    const before = reads.length;
    expect(await ledger.projectsAheadOf("reader")).toEqual([]);
    expect(reads).toHaveLength(before + 1);
  });
});
