import fc from "fast-check";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { lacks } from "../../../test/support/needs.ts";
import { Postgres } from "../../../test/support/services.ts";
import { type Database, openDatabase } from "../../storage/database.ts";
import { ProjectView } from "../read/view.ts";
import { extendIndex, forgetIndex } from "./history-index.ts";
import { Past } from "./past.ts";
import { Timeline } from "./timeline.ts";

const [time, actor, run] = [fc.nat(30), fc.constantFrom("ann", "bob"), fc.constantFrom("r1", "r2")];
const outboxes = fc.array(fc.record({ time, actor, run, path: fc.constantFrom("a", "d/a", "d/b") }), {
  maxLength: 30,
  size: "max",
});
const filters = fc.record(
  { from: time, until: time, actor, run, path: fc.constantFrom("a", "d", "d/b"), since: time, before: time },
  { requiredKeys: [] },
);

/** A project that is only an outbox. A change of one path needs no repository to be indexed. */
function projectWith(id, rows) {
  const changes = rows.map(({ time, actor, run, path }, index) => ({
    seq: index + 1,
    time: new Date(time).toISOString(),
    actor: { name: actor },
    run,
    paths: [path],
  }));
  return {
    id,
    cell: { ledger: { changes: async (_id, { since, limit }) => changes.slice(since, since + limit) } },
  };
}

function passes(
  row,
  seq,
  { from = 0, until = 99, since = 0, before = 99, actor = row.actor, run = row.run, path = row.path },
) {
  const inRange = row.time >= from && row.time < until && seq > since && seq < before;
  return inRange && row.actor === actor && row.run === run && `${row.path}/`.startsWith(`${path}/`);
}

for (const engine of ["SQLite", "PostgreSQL"]) {
  describe.skipIf(engine === "PostgreSQL" && lacks("initdb"))(`the index on ${engine}`, () => {
    let postgres: Postgres | undefined;
    let database: Database;
    beforeAll(async () => {
      postgres = engine === "PostgreSQL" ? new Postgres() : undefined;
      await postgres?.start();
      database = await openDatabase((await postgres?.newDatabase()) ?? ":memory:");
    });
    afterAll(async () => {
      await database.destroy();
      await postgres?.remove();
    });

    test("finds what a scan would, with backdated changes, rival writers and a forgotten past", async () => {
      const check = async (rows, queries) => {
        const [project, head] = [projectWith("p", rows), { seq: rows.length }];
        await forgetIndex(database, "p");
        await Promise.all(
          [head.seq >> 1, head.seq, head.seq].map((seq) => extendIndex(database, project, { seq })),
        );
        const timeline = new Timeline(database, new Past(new ProjectView({ project }, head)));
        for (const filter of queries) {
          const scanned = rows.flatMap((row, index) => (passes(row, index + 1, filter) ? [index + 1] : []));
          expect((await timeline.find(filter, 5)).map(({ seq }) => seq)).toEqual(
            scanned.reverse().slice(0, 5),
          );
        }
      };
      await fc.assert(fc.asyncProperty(outboxes, fc.array(filters, { minLength: 20 }), check), {
        seed: 3,
        numRuns: 20,
      });
    });
  });
}
