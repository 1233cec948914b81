import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { Checkout } from "../../client/checkout/checkout.ts";
import { knowledgeNames } from "../../client/knowledge/loaded.ts";
import { deriveToken, tokenFileOf } from "./agent-token.ts";
import { commandOf, privateName, writeAgentsLauncher } from "./launcher.ts";

/** For Cursor, when it runs Claude's hooks and has no setup of its own: this process and its shell write as Cursor. */
export async function actAsCursor(root: string): Promise<void> {
  const checkout = Checkout.open(root);
  // A hook that the user wrote by hand keeps the token that it was given.
  if (process.env.CAIRN_TOKEN_FILE !== tokenFileOf(checkout, "claude")) return;
  const { url, authorization } = checkout.project.connection;
  // Named after Claude's token, so that a renewal of that one brings a new one.
  const file = `${privateName(root, "cursor")}-${hash("sha256", authorization).slice(0, 8)}.token`;
  const variables = { CAIRN_URL: url, CAIRN_TOKEN: "", CAIRN_TOKEN_FILE: file };
  if (!existsSync(file))
    await deriveToken(checkout.project, knowledgeNames(checkout), { tool: "cursor", from: "claude", file });
  writeAgentsLauncher(root, "cursor", variables);
  Object.assign(process.env, variables, { CAIRN_COMMAND: commandOf(root, "cursor") });
}
