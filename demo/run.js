// Scripted agents and a person work at once, on a temporary server: `npm run demo`.
// With `-- --web` the server stays up afterwards, to look at the result in the web app.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { EDITS, startBudget } from "./edits.js";

const CLI = fileURLToPath(new URL("../dist/cairn.cjs", import.meta.url));
const AGENT = fileURLToPath(new URL("agent.js", import.meta.url));

// A home of its own keeps the demo away from your login.
const home = mkdtempSync(join(tmpdir(), "cairn-demo-"));
const env = { PATH: process.env.PATH, HOME: home };
const start = (args, stdio) => spawn(process.execPath, [CLI, ...args], { cwd: home, env, stdio });
const quietly = (args) =>
  JSON.parse(execFileSync(process.execPath, [CLI, ...args, "--json"], { cwd: home, env }));
const show = (path) => console.log(`\n$ cat ${path}\n${readFileSync(join(home, path), "utf8").trimEnd()}`);

function cairn(args, folder = "") {
  console.log(`\n$ cairn ${args.map((arg) => (arg.includes(" ") ? `"${arg}"` : arg)).join(" ")}`);
  execFileSync(process.execPath, [CLI, ...args], { cwd: join(home, folder), env, stdio: "inherit" });
}

/** Resolves, once every agent has edited its files, to a function that lets them save one by one. */
async function startAgents(project, messages) {
  const starting = Object.entries(messages).map(async ([name, message]) => {
    const args = ["run", project, "--name", name, "-m", message, "--", process.execPath, AGENT, name];
    const run = start(args, ["pipe", "pipe", "inherit"]);
    const ended = once(run, "exit");
    await Promise.race([once(run.stdout, "data"), ended]);
    return { name, message, run, ended };
  });
  const agents = await Promise.all(starting);
  return async () => {
    for (const { name, message, run, ended } of agents) {
      console.log(`\n$ cairn run ${project} --name ${name} -m "${message}" -- node agent.js ${name}`);
      run.stdin.end();
      const [code] = await ended;
      if (code !== 0) console.log(`It ended with exit code ${code}.`);
    }
  };
}

async function playClash() {
  console.log("Three agents edit the same version. Two of them clash, and one fails. No work is lost.");
  mkdirSync(join(home, "start"));
  writeFileSync(join(home, "start/verdict.md"), "Undecided.\n");
  writeFileSync(join(home, "start/log.md"), "# Log\n\n");
  cairn(["create", "quarter", "--from", "start"]);
  const finish = await startAgents("quarter", {
    optimist: "Advise expanding",
    sceptic: "Advise waiting",
    librarian: "List the files, then fail",
  });
  await finish();
  cairn(["checkout", "quarter"]);
  show("quarter/log.md");
  show("quarter/verdict.md");
}

async function playBudget() {
  console.log(
    "\nThree agents and a manager edit one workbook, and one paragraph of a memo, at once. All of it lands.",
  );
  cairn(["create", "budget"]);
  env.CAIRN_TOKEN = quietly(["member", "add", "manager", "--role", "owner", "--project", "budget"]).token;
  cairn(["checkout", "budget"]);
  startBudget(join(home, "budget"));
  cairn(["submit", "-m", "Draft the plan"], "budget");
  cairn(["label", "add", "Draft"], "budget");
  const finish = await startAgents("budget", {
    scout: "Add the East region",
    pricer: "Raise the price in the South",
    analyst: "Update the forecast for the North",
  });
  EDITS.manager(join(home, "budget"));
  await finish();
  cairn(["submit", "-m", "Expect growth in the West"], "budget");
  cairn(["diff", "Draft..", "--words"], "budget");
  show("budget/memo.md");
}

const server = start(["serve", "--port", "0", "--log-level", "error"], ["ignore", "pipe", "inherit"]);
const stopped = once(server, "exit");
try {
  await Promise.race([once(server.stdout, "data"), stopped]);
  await playClash();
  await playBudget();
  if (process.argv.includes("--web")) {
    console.log(`\nOpen ${quietly(["web"]).url}\nCtrl+C ends the demo.`);
    await Promise.race([once(process, "SIGINT"), stopped]);
  }
} finally {
  server.kill();
  await stopped;
  rmSync(home, { recursive: true, force: true });
}
