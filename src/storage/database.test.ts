import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { Sandbox } from "../../test/support/sandbox.ts";
import { connectTo, withoutFlush } from "./database.ts";

test("only the write that asked for it goes without a flush, even if it fails", async () => {
  const sandbox = new Sandbox();
  const database = await connectTo(join(sandbox.dir, "cell.db"));
  onTestFinished(() => database.destroy().then(() => sandbox.remove()));
  const flushes = async (connection) =>
    (await sql`select synchronous from pragma_synchronous`.execute(connection)).rows[0].synchronous === 2;
  for (let round = 0; round < 2; round++) {
    expect(await Promise.all([withoutFlush(database, flushes), flushes(database)])).toEqual([false, true]);
    await expect(withoutFlush(database, () => Promise.reject(new Error("full")))).rejects.toThrow("full");
    expect(await flushes(database)).toBe(true);
  }
});
