import { writeSync } from "node:fs";
import { CairnError, ERROR_CODES, hasCode } from "../model/errors.ts";
import { describeConflicts } from "./conflicts.ts";
import { listed, printable } from "./format.ts";
import { clearProgress } from "./progress.ts";
import { describeOwnProposals } from "./proposal-text.ts";

/** Writes to stdout without setting up its stream, which costs more than most commands' whole output. */
export async function print(text: string | Uint8Array): Promise<void> {
  let rest = Buffer.from(text);
  while (rest.length > 0) {
    try {
      rest = rest.subarray(writeSync(1, rest));
    } catch (error) {
      if (!hasCode(error, "EAGAIN")) throw error;
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
  }
}

export function asText(lines: string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}

/** The one place where an error becomes words and an exit code. */
export async function report(thrown: unknown, asJson: boolean): Promise<number> {
  // The reader has left, as `head` does.
  if (hasCode(thrown, "EPIPE")) return 0;
  const error = CairnError.from(thrown);
  const { message, hint, conflicts = [], violations = [], incoming = [] } = error;
  clearProgress();
  if (asJson) await print(`${JSON.stringify(error)}\n`);
  const lines = [
    ...`cairn: ${message}`.split("\n"),
    ...describeConflicts("Conflicts:", conflicts),
    ...listed(
      "Refused:",
      violations.length > 3 ? violations.map(({ path, detail }) => `${path}: ${detail}`) : [],
    ),
    ...listed("Changed by others, and updated here:", incoming),
    ...describeOwnProposals(error),
    hint,
  ];
  if (!asJson) process.stderr.write(asText(lines));
  return ERROR_CODES[error.code].exit;
}
