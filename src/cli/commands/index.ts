import type { Command } from "../command.ts";
import { ask } from "./ask.ts";
import { audit } from "./audit.ts";
import { backupCommands } from "./backup.ts";
import { changes } from "./changes.ts";
import { checkoutCommands } from "./checkout.ts";
import { commentCommands } from "./comment.ts";
import { completion } from "./completion.ts";
import { contractCommands } from "./contract.ts";
import { curate } from "./curate.ts";
import { diff } from "./diff.ts";
import { doctor } from "./doctor.ts";
import { historyCommands } from "./history.ts";
import { hookCommands } from "./hook.ts";
import { labelCommands } from "./label.ts";
import { credential, login } from "./login.ts";
import { mcp } from "./mcp.ts";
import { memberCommands } from "./member.ts";
import { mend } from "./mend.ts";
import { personCommands } from "./person.ts";
import { projectCommands } from "./projects.ts";
import { proposalCommands } from "./proposal.ts";
import { read } from "./read.ts";
import { run } from "./run.ts";
import { searchCommands } from "./search.ts";
import { serve } from "./serve.ts";
import { setup } from "./setup.ts";
import { storageCommands } from "./storage.ts";
import { tokenCommands } from "./token.ts";
import { transferCommands } from "./transfer.ts";
import { undoCommands } from "./undo.ts";
import { watch } from "./watch.ts";
import { web } from "./web.ts";
import { webhookCommands } from "./webhook.ts";
import { wikiCommands } from "./wiki.ts";

export const COMMAND_GROUPS: Record<string, Command[]> = {
  "Work in a checkout": [...checkoutCommands, ...transferCommands],
  Search: [...searchCommands, read, ask],
  History: [changes, diff, ...historyCommands, ...undoCommands, ...labelCommands],
  Proposals: proposalCommands,
  Comments: commentCommands,
  Agents: [run, setup, ...hookCommands, mcp, watch],
  Knowledge: [...wikiCommands, curate],
  Projects: [...projectCommands, ...storageCommands, mend, ...contractCommands, ...webhookCommands],
  Access: [login, web, ...tokenCommands, ...memberCommands, ...personCommands, audit, credential],
  Server: [serve, ...backupCommands],
  "This machine": [doctor, completion(() => COMMANDS)],
};

export const COMMANDS: Command[] = Object.values(COMMAND_GROUPS).flat();
