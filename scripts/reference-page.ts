// What the pages of reference share.
import type { ErrorCode } from "../src/model/errors.ts";

export const MADE = "<!-- Made from the code by `npm run docs`. -->";
export const MEANINGS: Record<ErrorCode, string> = {
  failed: "Any other failure",
  damaged: "A stored file is damaged or missing",
  "not-found": "There is no such file, change, project or other thing",
  exists: "The name or the place is taken",
  diverged: "The server no longer has a change that you hold, as after a restore from a backup",
  invalid: "The arguments or the request are wrong",
  conflict: "Someone else changed the same place. Nothing was saved",
  "stale-base": "What you worked from has changed, and no merge was tried. Read it again",
  unauthorized: "The token is missing, unknown, expired or revoked",
  forbidden: "The token may not do that",
  contract: "The project's rules refuse the change",
  unavailable: "The server is away or busy. Try again later",
  proposed: "The work is saved as a proposal, and has not landed",
};
export const code = (text) => `\`${text}\``;
const row = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
export const table = (head, rows) =>
  rows.length === 0 ? [] : [[head, head.map(() => "---"), ...rows].map(row).join("\n")];
export const anchorOf = (heading) =>
  heading
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");
export const page = (blocks) => `${blocks.flat(Number.POSITIVE_INFINITY).filter(Boolean).join("\n\n")}\n`;
