import { accessEndpoints } from "./access.ts";
import { askEndpoints } from "./ask.ts";
import { auditEndpoints } from "./audit.ts";
import { changeEndpoints } from "./changes.ts";
import { checkoutEndpoints } from "./checkouts.ts";
import { commentEndpoints } from "./comments.ts";
import { epochEndpoints } from "./epochs.ts";
import { gitEndpoints } from "./git.ts";
import { historyEndpoints } from "./history.ts";
import { labelEndpoints } from "./labels.ts";
import { lfsEndpoints } from "./lfs.ts";
import { mcpEndpoints } from "./mcp.ts";
import { memberEndpoints } from "./members.ts";
import { oauthEndpoints } from "./oauth.ts";
import { projectEndpoints } from "./projects.ts";
import { proposalEndpoints } from "./proposals.ts";
import { searchEndpoints } from "./search.ts";
import { serverEndpoints } from "./server.ts";
import { signInEndpoints } from "./sign-in.ts";
import { undoEndpoints } from "./undo.ts";
import { webhookEndpoints } from "./webhooks.ts";
import { wikiEndpoints } from "./wiki.ts";
import { zipEndpoints } from "./zip.ts";

/** The whole HTTP API, in the order of its reference. It loads zod, so clients import only its type. */
export const ENDPOINTS = {
  ...projectEndpoints,
  ...epochEndpoints,
  ...changeEndpoints,
  ...historyEndpoints,
  ...undoEndpoints,
  ...proposalEndpoints,
  ...labelEndpoints,
  ...commentEndpoints,
  ...zipEndpoints,
  ...searchEndpoints,
  ...askEndpoints,
  ...wikiEndpoints,
  ...mcpEndpoints,
  ...accessEndpoints,
  ...memberEndpoints,
  ...auditEndpoints,
  ...webhookEndpoints,
  ...signInEndpoints,
  ...oauthEndpoints,
  ...checkoutEndpoints,
  ...gitEndpoints,
  ...lfsEndpoints,
  ...serverEndpoints,
};
