import type { Command } from "../command.ts";
import { columns } from "../format.ts";

export const doctor: Command = {
  name: "doctor",
  summary: "Check this machine, the login and the checkout",
  examples: ["cairn doctor"],
  details:
    "Each finding comes with a next step. The exit code is 1 if a check failed; a warning leaves it 0.",
  async run(invocation) {
    const { runChecks } = await import("../doctor-checks.ts");
    const checks = await runChecks(invocation);
    const ok = checks.every(({ status }) => status !== "failed");
    if (!ok) process.exitCode = 1;
    const rows = checks.flatMap(({ name, status, detail, hint }) => [
      [status, name, detail],
      ...(hint ? [["", "", hint]] : []),
    ]);
    return { data: { ok, checks }, lines: columns(rows) };
  },
};
