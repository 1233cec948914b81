import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Parses } from "../../src/documents/parses.ts";
import { openDatabase } from "../../src/storage/database.ts";
import { lacks } from "../support/needs.ts";
import { Sandbox } from "../support/sandbox.ts";
import { Postgres } from "../support/services.ts";

async function listsUnfinished(location) {
  const database = await openDatabase(location);
  const parses = new Parses(database);
  const documents = ["a", "b", "c", "d"].map((source) => ({
    path: `${source}.pdf`,
    source,
    row: source,
    size: 1,
  }));
  await parses.enqueue("own", documents);
  for (const [source, stage] of Object.entries({ c: "ocr", d: "done" }))
    await database.updateTable("parses").set({ stage }).where("source", "=", source).execute();
  const stages = [await parses.stages("own"), await parses.stages("other")];
  await database.destroy();
  expect(stages.map(Object.fromEntries)).toEqual([{ a: "parse", b: "parse", c: "ocr" }, {}]);
}

test("SQLite lists the stage of each parse that search waits for", async () => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  await listsUnfinished(join(sandbox.dir, "cairn.db"));
});

test.skipIf(lacks("postgres"))("so does PostgreSQL", async () => {
  const postgres = await new Postgres().start();
  onTestFinished(() => postgres.remove());
  await listsUnfinished(await postgres.newDatabase());
});
