// npm run torture -- [--writers N] [--changes N] [--kills N] [--servers N] [--seed N] [--minutes N] [postgres|dynamodb]
// With a ledger, the servers are replicas behind a proxy, and their database and object store fail too.
import { parseArgs } from "node:util";
import { eagerSweeps, KEEPING_ACTORS } from "./actors/keeping.ts";
import { LARGE_EDITORS } from "./actors/large-editors.ts";
import { PROPOSING_ACTORS } from "./actors/proposers.ts";
import { RECORD_EDITORS } from "./actors/record-editors.ts";
import { saboteur } from "./actors/saboteur.ts";
import { undoer } from "./actors/undoer.ts";
import { behindProxy, LEDGERS } from "./cluster.ts";
import { oneDataFolder } from "./deployment.ts";
import { torture, usualActors } from "./torture.ts";

const DEFAULTS = {
  writers: 32,
  changes: 5000,
  kills: 10,
  servers: 2,
  seed: Date.now() % 1_000_000,
  minutes: 24 * 60,
};
const CLI_SHARE = 0.0105;
const RACING_SHARE = 0.2;
const FAULTS_SHOWN = 20;

const options = Object.fromEntries(Object.keys(DEFAULTS).map((name) => [name, { type: "string" } as const]));
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [ledger] = positionals;
if (ledger && !LEDGERS.includes(ledger)) throw new Error(`The ledger is ${LEDGERS.join(" or ")}.`);
const given = Object.entries(values).map(([name, value]) => [name, Number(value)]);
const settings = { ...DEFAULTS, ...(ledger && { servers: 3 }), ...Object.fromEntries(given) };
if (!Object.values(settings).every(Number.isSafeInteger) || settings.writers < 3 || settings.servers < 1)
  throw new Error("Each option takes a whole number, with at least 3 writers and 1 server.");
console.error(settings);

const ending = new AbortController();
setTimeout(() => ending.abort(), settings.minutes * 60_000).unref();
// Ctrl-C would reach the servers too, which the checker still needs.
process.once("SIGUSR2", () => ending.abort());
console.error(`To end early and check: kill -USR2 ${process.pid}`);

let seconds = 0;
const deployment = await (ledger ? behindProxy : oneDataFolder)(settings.servers, {
  ledger,
  args: [...eagerSweeps(settings.changes), "--log-level", "warn"],
});
try {
  const { faults, ...report } = await torture(deployment, {
    ...settings,
    cliShare: CLI_SHARE,
    racingShare: RACING_SHARE,
    signal: ending.signal,
    actors: {
      ...usualActors(settings.writers),
      ...KEEPING_ACTORS,
      ...PROPOSING_ACTORS,
      ...LARGE_EDITORS,
      ...RECORD_EDITORS,
      undoer,
      saboteur,
    },
    onProgress({ acknowledged, counts }) {
      if (++seconds % 10 === 0)
        console.error(
          `${seconds} s: ${acknowledged} changes, ${counts["cli acknowledged"] ?? 0} by the CLI, ${counts["killed servers"] ?? 0} kills`,
        );
    },
  });
  const warnings = deployment.log().match(/.+/g) ?? [];
  for (const line of warnings.slice(-FAULTS_SHOWN)) console.error(line.slice(0, 300));
  const harnessMib = Math.round(process.resourceUsage().maxRSS / 1024);
  console.log(JSON.stringify({ ...settings, ...report, harnessMib, faults: faults.length }, null, 2));
  for (const fault of faults.slice(0, FAULTS_SHOWN)) console.log(fault);
  process.exitCode = faults.length > 0 ? 1 : 0;
} finally {
  await deployment.remove();
}
