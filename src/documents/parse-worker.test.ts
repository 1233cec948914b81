import { sql } from "kysely";
import { expect, onTestFinished, test, vi } from "vitest";
import { bareProject } from "../../test/support/service.ts";
import { ParserPool } from "./parse/pool.ts";
import { ParseWorker } from "./parse-worker.ts";
import { Parses } from "./parses.ts";

test("a result is flushed only if it replaces a text, which a power cut could not bring back", async () => {
  const { project, database } = await bareProject();
  await sql`create temp table flushes (stage, is_flushed)`.execute(database);
  await sql`create temp trigger note after update of stage on parses begin
    insert into flushes select new.stage, synchronous = 2 from pragma_synchronous; end`.execute(database);
  const parse = vi.spyOn(ParserPool.prototype, "parse");
  parse.mockResolvedValue({ facts: { status: "ready" }, text: Buffer.from("A page"), needsOcr: true });
  const parses = new Parses(database);
  await parses.enqueue("p", [{ path: "a.pdf", row: "a".repeat(40), size: 3 }]);

  const cell = { ...project.cell, isWorker: true };
  const service = { cell, project: () => ({ readBlob: async () => Buffer.from("PDF") }) };
  const worker = new ParseWorker(service, parses, { size: 1 }, () => {});
  onTestFinished(() => worker.close());
  worker.queue.wake();

  await expect
    .poll(async () => (await sql`select * from flushes`.execute(database)).rows, { timeout: 10_000 })
    .toHaveLength(2);
  expect((await sql`select * from flushes`.execute(database)).rows).toEqual([
    { stage: "ocr", is_flushed: 0 },
    { stage: "done", is_flushed: 1 },
  ]);
});
