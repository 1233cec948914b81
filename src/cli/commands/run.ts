import { existsSync } from "node:fs";
import { basename } from "node:path";
import type { RunReport } from "../../client/sandbox/run.ts";
import { ERROR_CODES } from "../../model/errors.ts";
import { proposedError } from "../../model/proposals.ts";
import { type Command, WITH_OPTION } from "../command.ts";
import { listed, withReasons } from "../format.ts";
import type { Invocation } from "../invocation.ts";
import { asText } from "../print.ts";
import { credentialHelper, programFiles, self } from "../self.ts";

export const run: Command = {
  name: "run",
  summary: "Run a command in a checkout, and save what it wrote",
  operands: "NAME COMMAND…",
  options: {
    name: { value: "AGENT", help: "Whose work it is (default your agent's name, or else the program's)" },
    message: { short: "m", value: "MESSAGE", help: "What the change is for" },
    role: { value: "ROLE", help: "read, or write (the default)" },
    path: { value: "GLOB", many: true, help: "Let it save only these paths" },
    ...WITH_OPTION,
    writable: { value: "PATH", many: true, help: "Let it write here too, outside the checkout" },
    readable: { value: "PATH", many: true, help: "Let it read a store of your keys, such as ~/.aws" },
    hide: { value: "PATH", many: true, help: "Keep it from reading these too" },
  },
  examples: [
    "cairn run deal -- python3 summarise.py",
    'cairn run deal --name analyst -- claude -p "Update the summary"',
  ],
  details:
    "Put -- before the command. Its work is saved also when it fails or is interrupted, and the exit code is its own unless saving failed, or 7 if it succeeded and its work waits as a proposal. " +
    "It never sees your token, and is confined where bubblewrap works; claude, codex and gemini may also write their own state. With --json its output goes to standard error.",
  async run(invocation) {
    const [project = "", ...command] = invocation.operands;
    if (process.env.CAIRN_RUN_PLAN) return workAndReport(process.env.CAIRN_RUN_PLAN, command);
    const { runInProject } = await import("../../client/sandbox/run.ts");
    const cairn = invocation.cairn();
    const program = basename(command[0] ?? "");
    const message = invocation.text("message") ?? `Run ${program}`;
    if (!message.trim()) throw invocation.misuse("--message must not be empty.");
    const { actor } = await cairn.me();
    const usualName =
      actor.kind === "agent" ? actor.name : (/[a-z\d]([\w.-]{0,62}[a-z\d])?/i.exec(program)?.[0] ?? "run");
    const data = await runInProject(cairn, {
      project,
      knowledge: invocation.all("with") ?? [],
      command,
      message,
      caller: actor,
      agent: {
        name: invocation.text("name") ?? usualName,
        role: invocation.choice("role", ["read", "write"]),
        paths: invocation.all("path"),
      },
      writable: existingPaths(invocation, "writable"),
      readable: existingPaths(invocation, "readable"),
      hidden: existingPaths(invocation, "hide"),
      output: invocation.has("json") ? 2 : 1,
      self: self(),
      programFiles: programFiles(),
      credentialHelper: credentialHelper(),
      onUnconfined: (reason) =>
        say([`The command is not confined, and can read your login: ${reason}. \`cairn doctor\` says more.`]),
    });
    say(describe(data));
    const waiting = data.exitCode === 0 && data.proposals?.[0];
    const problem = data.error ?? (waiting ? proposedError(waiting).toJSON() : undefined);
    process.exitCode = problem ? ERROR_CODES[problem.code].exit : data.exitCode;
    return { data: { ...problem, ...data, error: undefined }, lines: [] };
  },
};

/** This process is the one that `runInProject` started. */
async function workAndReport(plan: string, command: string[]): Promise<undefined> {
  delete process.env.CAIRN_RUN_PLAN;
  const { workInside } = await import("../../client/sandbox/inside.ts");
  const outcome = await workInside(JSON.parse(plan), command);
  await new Promise((sent) => process.send?.(outcome, sent));
}

function existingPaths(invocation: Invocation, option: string): string[] {
  const paths = invocation.all(option) ?? [];
  const missing = paths.find((path) => !existsSync(path));
  if (missing !== undefined) throw invocation.misuse(`--${option} names ${missing}, which does not exist.`);
  return paths;
}

/** Standard output is the command's. */
function say(lines: string[]): void {
  process.stderr.write(asText(lines));
}

function describe({
  run,
  dir,
  seq,
  paths,
  conflicts,
  copies,
  skipped,
  proposals = [],
  error,
  unsavedEarlier,
}: RunReport): string[] {
  return [
    ...listed(`Saved ${run}, up to change ${seq}:`, paths),
    ...listed(
      "Others changed these too, and their versions stand:",
      conflicts.map(({ path }) => path),
    ),
    ...listed("This run's versions are kept as:", copies),
    ...proposals.flatMap(({ id, kept, paths }) =>
      listed(
        kept ? `Could not land, and kept as proposal ${id}:` : `Waiting for a person, as proposal ${id}:`,
        paths,
      ),
    ),
    ...listed(`Left out, and kept in ${dir}:`, withReasons(skipped)),
    ...listed("Earlier runs left unsaved work in:", unsavedEarlier),
    ...(error ? [`cairn: ${error.detail}`, `The unsaved work is kept in ${dir}`, error.hint] : []),
  ];
}
