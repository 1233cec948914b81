import type { Command } from "../command.ts";
import { ask } from "./ask.ts";
import { audit } from "./audit.ts";
import { backupCommands } from "./backup.ts";
import { changes } from "./changes.ts";
import { checkout, resolve, status, submit, sync } from "./checkout.ts";
import { completion } from "./completion.ts";
import { contractCommands } from "./contract.ts";
import { curate } from "./curate.ts";
import { diff } from "./diff.ts";
import { doctor } from "./doctor.ts";
import { blame, log, ls, show } from "./history.ts";
import { hookCommands } from "./hook.ts";
import { credential, login } from "./login.ts";
import { mcp } from "./mcp.ts";
import { memberCommands } from "./member.ts";
import { mend } from "./mend.ts";
import { personCommands } from "./person.ts";
import { create, deleteProject, projects, undelete } from "./projects.ts";
import { run } from "./run.ts";
import { find, grep } from "./search.ts";
import { serve } from "./serve.ts";
import { setup } from "./setup.ts";
import { compact, fork, purge } from "./storage.ts";
import { tokenCommands } from "./token.ts";
import { download, evict } from "./transfer.ts";
import { restore, undo } from "./undo.ts";
import { watch } from "./watch.ts";
import { web } from "./web.ts";
import { webhookCommands } from "./webhook.ts";
import { wikiCommands } from "./wiki.ts";

export const COMMAND_GROUPS: Record<string, Command[]> = {
  "Work in a checkout": [checkout, status, submit, sync, resolve, download, evict],
  Search: [grep, find, ask],
  History: [changes, log, diff, ls, show, blame, undo, restore],
  Agents: [run, setup, ...hookCommands, mcp, watch],
  Knowledge: [...wikiCommands, curate],
  Projects: [
    create,
    projects,
    fork,
    deleteProject,
    undelete,
    compact,
    purge,
    mend,
    ...contractCommands,
    ...webhookCommands,
  ],
  Access: [login, web, ...tokenCommands, ...memberCommands, ...personCommands, audit, credential],
  Server: [serve, ...backupCommands],
  "This machine": [doctor, completion(() => COMMANDS)],
};

export const COMMANDS: Command[] = Object.values(COMMAND_GROUPS).flat();
