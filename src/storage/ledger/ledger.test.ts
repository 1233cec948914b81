import { hash, randomUUID } from "node:crypto";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks } from "../../../test/support/needs.ts";
import { Sandbox } from "../../../test/support/sandbox.ts";
import { AWS_ENV, lacksMoto, Moto, Postgres } from "../../../test/support/services.ts";
import { DEFAULT_CONTRACT } from "../../model/contract.ts";
import { openDatabase } from "../database.ts";
import { DynamoLedger } from "./dynamo-ledger.ts";
import type { Ledger } from "./ledger.ts";
import { SqlLedger } from "./sql-ledger.ts";

/** Every back end passes the same tests. `open` gets a folder of its own. */
const BACK_ENDS = [
  {
    name: "SQLite",
    skip: false,
    async open(dir) {
      const database = await openDatabase(join(dir, "cairn.db"));
      return { ledger: new SqlLedger(database), close: () => database.destroy() };
    },
  },
  {
    name: "PostgreSQL",
    skip: lacks("postgres"),
    async open() {
      const postgres = await new Postgres().start();
      const database = await openDatabase(await postgres.newDatabase());
      return {
        ledger: new SqlLedger(database),
        close: () => database.destroy().then(() => postgres.remove()),
      };
    },
  },
  {
    name: "DynamoDB",
    skip: lacksMoto(),
    async open() {
      Object.assign(process.env, AWS_ENV);
      const moto = await new Moto().start();
      return { ledger: await DynamoLedger.open(new URL(moto.newTable())), close: () => moto.remove() };
    },
  },
];

const EMPTY = {
  revision: 0,
  epoch: 1,
  seq: 0,
  commit: null,
  kind: "files",
  usage: { files: 0, treeBytes: 0, lfsBytes: 0 },
  contract: DEFAULT_CONTRACT,
};
const FILE = { oid: "a".repeat(64), size: 5_000_000_000 };

function record(seq, key = `key-${seq}`) {
  const actor = { name: "bot", kind: "agent", for: "ada" };
  const time = "2027-01-02T03:04:05.678Z";
  const change = {
    seq,
    commit: `commit-${seq}`,
    actor,
    run: null,
    time,
    message: "é 😀 '\n",
    paths: ["a\\b"],
    ...(seq === 2 && { undoes: [1] }),
  };
  return { change, merged: ["a\\b"], submission: { key, digest: "digest" } };
}

describe.for(BACK_ENDS)("the ledger on $name", ({ skip, open }) => {
  if (skip) return test.skip("is not installed");
  const sandbox = new Sandbox();
  let ledger: Ledger;
  let close: () => Promise<void>;
  beforeAll(async () => {
    ({ ledger, close } = await open(sandbox.dir));
  });
  afterAll(() => close().finally(() => sandbox.remove()));

  async function begin(count = 0) {
    const id = randomUUID();
    await ledger.create(id, EMPTY);
    let head = EMPTY;
    while (head.seq < count) head = await append(id, head);
    return { id, head };
  }

  function append(id, from, key) {
    const seq = from.seq + 1;
    return ledger.advance(id, {
      from,
      to: { seq, commit: `commit-${seq}` },
      records: [record(seq, key)],
      largeFiles: [FILE],
    });
  }

  test("gives back what was written, to its own project only", async () => {
    const [{ id, head }, other] = [await begin(3), await begin()];
    expect(await ledger.head(id)).toEqual(head);
    expect(await ledger.changes(id, { since: 1, limit: 1 })).toEqual([record(2).change]);
    expect(await ledger.locate(id, 2)).toEqual({ epoch: 1, commit: "commit-2" });
    expect(await ledger.locate(id, 4)).toBeUndefined();
    expect([...(await ledger.submitted(id, ["key-2", "key-9"]))]).toEqual([["key-2", record(2)]]);
    expect([...(await ledger.largeFiles(id, [FILE.oid, "b"]))]).toEqual([[FILE.oid, FILE.size]]);
    expect(await ledger.head(other.id)).toEqual(EMPTY);
    expect((await ledger.submitted(other.id, ["key-2"])).size).toBe(0);
    expect((await ledger.largeFiles(other.id, [FILE.oid])).size).toBe(0);
  });

  test("lets one of many racers win, and keeps nothing of the others", async () => {
    const { id, head } = await begin(1);
    const keys = Array.from({ length: 16 }, (_, index) => `racer-${index}`);
    const results = await Promise.all(keys.map((key) => append(id, head, key)));
    const winners = keys.filter((_, index) => results[index]);
    expect(winners).toHaveLength(1);
    expect([...(await ledger.submitted(id, keys)).keys()]).toEqual(winners);
  });

  test("refuses a head from before a change of contract, which adds no row", async () => {
    const { id, head } = await begin(1);
    await ledger.advance(id, { from: head, to: { contract: { ...DEFAULT_CONTRACT, maxFiles: 1 } } });
    expect(await append(id, head)).toBeUndefined();
    expect(await ledger.head(id)).toMatchObject({ seq: 1, contract: { maxFiles: 1 } });
  });

  test("takes a change of 10,000 paths, and a long archive that then shrinks", async () => {
    const { id, head } = await begin();
    const noise = (index) => hash("sha512", String(index));
    const wide = record(1);
    wide.change.paths = Array.from({ length: 10_000 }, (_, index) => noise(index));
    const archive = Array.from({ length: 5000 }, (_, epoch) => ({ epoch, commit: noise(epoch) }));
    const next = await ledger.advance(id, {
      from: head,
      to: { seq: 2 },
      records: [wide, record(2)],
      archive,
    });
    expect(await ledger.rows(id, { since: 0, limit: 1 })).toEqual([{ ...wide, epoch: 1 }]);
    expect(await ledger.changes(id, { since: 1, limit: 9 })).toEqual([record(2).change]);
    expect(await ledger.archive(id)).toEqual(archive);
    await ledger.advance(id, { from: next, to: {}, archive: archive.slice(-1) });
    expect(await ledger.archive(id)).toEqual(archive.slice(-1));
  });

  test("names many large files at once, and releases only those that no later change names", async () => {
    const { id, head } = await begin();
    const files = Array.from({ length: 250 }, (_, size) => ({ oid: hash("sha256", String(size)), size }));
    const oids = [FILE, ...files].map(({ oid }) => oid);
    const largeFiles = [FILE, FILE, ...files];
    await append(
      id,
      await ledger.advance(id, { from: head, to: { seq: 1 }, records: [record(1)], largeFiles }),
    );
    expect((await ledger.largeFiles(id, [...oids, ...oids, "x".repeat(5000)])).size).toBe(251);
    await ledger.releaseLargeFiles(id, oids.slice(0, 3), 1);
    expect([...(await ledger.largeFiles(id, oids.slice(0, 3))).keys()]).toEqual([FILE.oid]);
    expect([...(await ledger.largeFiles(id, oids, 1)).keys()]).toEqual([FILE.oid]);
    expect(new Set(await ledger.allLargeFiles(id))).toEqual(new Set([FILE.oid, ...oids.slice(3)]));
  });

  test("tells a new reader of projects that the others have finished with", async () => {
    const { id, head } = await begin(1);
    await ledger.moveCursor(id, "first", 1);
    expect(await ledger.projectsAheadOf("first")).not.toContain(id);
    expect(await ledger.projectsAheadOf("second")).toContain(id);
    await append(id, head);
    expect(await ledger.projectsAheadOf("first")).toContain(id);
    expect(await ledger.projects()).toContain(id);
  });

  test("keeps nothing of a write that fails half way", async () => {
    const { id, head } = await begin(1);
    const broken = { ...record(3), merged: [1n] };
    await expect(
      ledger.advance(id, { from: head, to: { seq: 3 }, records: [record(2), broken] }),
    ).rejects.toThrow();
    expect(await ledger.head(id)).toEqual(head);
    expect(await ledger.changes(id, { since: 1, limit: 9 })).toEqual([]);
  });

  test("moves cursors only forward, and knows who lags", async () => {
    const { id } = await begin(2);
    expect(await ledger.cursor(id, "reader")).toBe(0);
    await ledger.moveCursor(id, "reader", 1);
    expect(await ledger.projectsAheadOf("reader")).toContain(id);
    for (const seq of [2, 1]) await ledger.moveCursor(id, "reader", seq);
    expect(await ledger.cursor(id, "reader")).toBe(2);
    expect([...(await ledger.cursors(id))]).toEqual([["reader", 2]]);
    expect(await ledger.projectsAheadOf("reader")).not.toContain(id);
  });

  test("leaves a project alone when it is created again, and forgets it whole when removed", async () => {
    const { id, head } = await begin(1);
    await ledger.create(id, EMPTY);
    expect(await ledger.head(id)).toEqual(head);
    await ledger.remove(id);
    await ledger.remove(id);
    expect(await append(id, head)).toBeUndefined();
    expect(await ledger.head(id)).toBeUndefined();
    expect(await ledger.changes(id, { since: 0, limit: 9 })).toEqual([]);
    expect((await ledger.largeFiles(id, [FILE.oid])).size).toBe(0);
  });

  test("takes a group larger than one statement", async () => {
    const { id, head } = await begin();
    const records = Array.from({ length: 1200 }, (_, index) => record(index + 1));
    await ledger.advance(id, { from: head, to: { seq: 1200, commit: "commit-1200" }, records });
    expect(await ledger.changes(id, { since: 0, limit: 2000 })).toEqual(records.map(({ change }) => change));
    expect(
      (
        await ledger.submitted(
          id,
          records.map(({ submission }) => submission.key),
        )
      ).size,
    ).toBe(1200);
  });
});
