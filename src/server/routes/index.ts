import { accessRoutes } from "./access.ts";
import { askRoutes } from "./ask.ts";
import { auditRoutes } from "./audit.ts";
import { changeRoutes } from "./changes.ts";
import { checkoutRoutes } from "./checkouts.ts";
import { commentRoutes } from "./comments.ts";
import { consentRoutes } from "./consent.ts";
import { epochRoutes } from "./epochs.ts";
import { gitRoutes } from "./git.ts";
import { historyRoutes } from "./history.ts";
import { labelRoutes } from "./labels.ts";
import { lfsRoutes } from "./lfs.ts";
import { mcpRoutes } from "./mcp.ts";
import { memberRoutes } from "./members.ts";
import { projectRoutes } from "./projects.ts";
import { proposalRoutes } from "./proposals.ts";
import { searchRoutes } from "./search.ts";
import { serverRoutes } from "./server.ts";
import { signInRoutes } from "./sign-in.ts";
import { undoRoutes } from "./undo.ts";
import { webhookRoutes } from "./webhooks.ts";
import { wikiRoutes } from "./wiki.ts";
import { zipRoutes } from "./zip.ts";

/** A route for each endpoint of `src/api`. */
export const ROUTES = [
  ...projectRoutes,
  ...epochRoutes,
  ...changeRoutes,
  ...historyRoutes,
  ...undoRoutes,
  ...proposalRoutes,
  ...labelRoutes,
  ...commentRoutes,
  ...zipRoutes,
  ...searchRoutes,
  ...askRoutes,
  ...wikiRoutes,
  ...mcpRoutes,
  ...accessRoutes,
  ...memberRoutes,
  ...auditRoutes,
  ...webhookRoutes,
  ...signInRoutes,
  ...consentRoutes,
  ...checkoutRoutes,
  ...gitRoutes,
  ...lfsRoutes,
  ...serverRoutes,
];
