import { readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { sql } from "kysely";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../src/storage/database.ts";
import { commit } from "../server/support.ts";
import { refusal } from "../support/refusal.ts";
import { TestServer } from "../support/server.ts";
import { startReceiver } from "../webhooks/receiver.ts";

const OPTIONS = { args: ["--webhook-allow", "127.0.0.1"] };

async function start() {
  const server = await TestServer.start(OPTIONS);
  onTestFinished(() => server.remove());
  return server;
}

/** Puts a row back in the form that 0.1.0 stored. */
async function restartWith(server, statement) {
  await server.stop();
  const database = await openDatabase(join(server.data, "database/cairn.db"));
  await statement.execute(database);
  await database.destroy();
  await server.start(OPTIONS);
}

const databaseHolds = ({ data }, text) =>
  readdirSync(join(data, "database")).some((name) =>
    readFileSync(join(data, "database", name)).includes(text),
  );

test("a webhook's secret is in no file of the database, and outlives an upgrade and a restore", async () => {
  const [server, receiver] = [await start(), await startReceiver()];
  const project = await server.project();
  const { secret, id } = await project.webhooks.add({ url: receiver.url });
  expect(databaseHolds(server, secret)).toBe(false);
  await restartWith(server, sql`update webhooks set secret = ${secret}`);
  expect(databaseHolds(server, secret)).toBe(false);

  const [backup, data] = ["backup", "restored"].map((name) => join(server.sandbox.dir, name));
  await server.admin.ok(["backup", backup, "--data", server.data]);
  await server.admin.ok(["backup", "restore", backup, "--data", data]);
  await server.stop();
  await Object.assign(server, { data }).start(OPTIONS);
  await project.write("a.md", "A\n");
  await expect.poll(receiver.seqs, { timeout: 30_000 }).toEqual([1]);
  expect(receiver.verified(secret)).toHaveLength(1);

  const keys = readdirSync(join(data, "repositories")).filter((name) => name.startsWith("webhook-key-"));
  rmSync(join(data, "repositories", keys[0]));
  await project.write("b.md", "B\n");
  const lastError = async () => (await project.webhooks.deliveries(id)).deliveries[0].error;
  await expect.poll(lastError, { timeout: 30_000 }).toContain("webhook-key");
});

test("a contract that holds the built-in list protects what it did, and what its owner meant", async () => {
  const server = await start();
  const project = await server.project();
  const agent = (await server.agent(project, "clerk")).sdk.project(project.name);
  const { unprotect: _, ...rest } = await project.contract();
  const stored = ["**/.{claude,codex,cursor,gemini,vscode,devcontainer}", "legal", "!urgent/**"];
  await restartWith(
    server,
    sql`update heads set contract = ${JSON.stringify({ ...rest, protected: stored })}`,
  );
  for (const path of ["legal/a", "!urgent/a", ".mcp.json"])
    expect(await refusal(commit(agent, [{ path, text: "x" }]))).toMatchObject({
      violations: [{ rule: "protected" }],
    });
  await commit(agent, [{ path: ".claude/skills/a.md", text: "x" }]);
  const contract = await project.contract();
  expect(contract).toMatchObject({ protected: ["legal", "\\!urgent/**"], unprotect: [] });
  expect(await project.amendContract(contract)).toEqual(contract);
});
