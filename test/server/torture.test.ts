import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { build } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { PROPOSING_ACTORS } from "../../torture/actors/proposers.ts";
import { undoer } from "../../torture/actors/undoer.ts";
import { CHECKS } from "../../torture/checks.ts";
import { oneDataFolder } from "../../torture/deployment.ts";
import { COUNTER, History } from "../../torture/history.ts";
import { digestOf, firstRows, RECORD_FILES } from "../../torture/records.ts";
import { torture, usualActors } from "../../torture/torture.ts";

async function tortured(plan, options) {
  const deployment = await oneDataFolder(2, options);
  onTestFinished(() => deployment.remove());
  return torture(deployment, { seed: 1, ...plan });
}

/** A copy of the built package whose ledger has `patch` applied. It lies where it finds its packages. */
async function mutant(patch) {
  mkdirSync("node_modules/.cache", { recursive: true });
  const dir = mkdtempSync(resolve("node_modules/.cache/mutant-"));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  cpSync("dist", dir, { recursive: true });
  cpSync("package.json", join(dir, "package.json"));
  const load = ({ path }) => ({ contents: readFileSync(path, "utf8") + patch, loader: "ts" });
  await build({
    entryPoints: ["src/server/index.ts"],
    outfile: join(dir, "server.js"),
    bundle: true,
    format: "esm",
    platform: "node",
    packages: "external",
    plugins: [{ name: "mutate", setup: (bundler) => bundler.onLoad({ filter: /sql-ledger\.ts$/ }, load) }],
  });
  return { cli: join(dir, "cairn.cjs") };
}

const kindsOf = ({ faults }) => [...new Set(faults.map((fault) => fault.split(":")[0]))];

test("nothing is lost, doubled or torn through kills and dropped replies", { timeout: 300_000 }, async () => {
  const { faults, counts } = await tortured({
    changes: 400,
    kills: 3,
    actors: { ...usualActors(12), ...PROPOSING_ACTORS, undoer },
  });
  expect(faults).toEqual([]);
  expect(counts["killed servers"]).toBe(3);
  expect(counts["server errors"]).toBeUndefined();
  for (const event of [
    "api acknowledged",
    "cli acknowledged",
    "git acknowledged",
    "proposal acknowledged",
    "undone lines",
    "api refused",
    "dropped replies",
  ])
    expect(counts[event], event).toBeGreaterThan(0);
});

test("the checker fails a merge that drops a cell, and an undo that leaves its line", () => {
  const [file] = RECORD_FILES;
  const history = new History();
  const set = (column) => ({
    logs: [],
    records: { path: file.path, edit: { row: 0, column, value: "set" } },
  });
  const attempts = {
    a: set("api"),
    b: set("cli"),
    c: { logs: ["a.log"] },
    d: { logs: ["a.log"], undoes: "c" },
  };
  const outbox = [{ seq: 1, paths: [] }];
  for (const [id, attempt] of Object.entries(attempts)) {
    history.record({ id, door: "api", outcome: "acknowledged", ...attempt });
    outbox.push({ seq: outbox.length + 1, message: id, paths: attempt.records ? [file.path] : attempt.logs });
  }
  const versionWith = (cells) =>
    digestOf(file, file.print(firstRows(file).map((row, at) => (at === 0 ? { ...row, ...cells } : row))));
  const faultsOf = (cells, log) => {
    const recordVersions = new Map([
      ["a", versionWith({ api: "set" })],
      ["b", versionWith(cells)],
    ]);
    const none = { binaries: new Map(), largeVersions: new Map(), damage: [] };
    const files = { [COUNTER]: "0", "a.log": log };
    const evidence = { epoch: 1, outbox, commits: outbox, files, recordVersions, ...none };
    return kindsOf({ faults: CHECKS.flatMap((check) => [...check(history, evidence)]) });
  };
  expect(faultsOf({ api: "set", cli: "set" }, "")).toEqual([]);
  expect(faultsOf({ cli: "set" }, "c\n")).toEqual(["stray", "wrong merge"]);
});

test("the checker fails a ledger without compare-and-swap", async () => {
  // The rows are renumbered too, or their primary key would still refuse the loser.
  const onAnyHead = `
    const advance = SqlLedger.prototype.advance;
    SqlLedger.prototype.advance = async function (project, request) {
      const from = await this.head(project);
      let { seq } = from;
      for (const { change } of request.records) change.seq = ++seq;
      return advance.call(this, project, { ...request, from, to: { ...request.to, seq } });
    };`;
  const report = await tortured(
    { changes: 200, kills: 0, actors: usualActors(8, 0) },
    await mutant(onAnyHead),
  );
  expect(kindsOf(report)).toEqual(expect.arrayContaining(["lost", "outbox"]));
});

test("the checker fails a ledger that forgets submissions", async () => {
  const forgetful = "SqlLedger.prototype.submitted = async () => new Map();";
  const report = await tortured(
    { changes: 200, kills: 0, actors: usualActors(8, 0) },
    await mutant(forgetful),
  );
  expect(kindsOf(report)).toContain("doubled");
});
