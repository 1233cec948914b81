import { z } from "zod";
import manifest from "../../../package.json" with { type: "json" };
import { openApiDocument } from "../http/openapi.ts";
import { API, publicRoute, type Route } from "../http/route.ts";
import { accessRoutes } from "./access.ts";
import { askRoutes } from "./ask.ts";
import { auditRoutes } from "./audit.ts";
import { changeRoutes } from "./changes.ts";
import { checkoutRoutes } from "./checkouts.ts";
import { clientRoute } from "./client.ts";
import { deletionRoutes } from "./deletions.ts";
import { epochRoutes } from "./epochs.ts";
import { gitRoutes } from "./git.ts";
import { healthRoutes } from "./health.ts";
import { historyRoutes } from "./history.ts";
import { lfsRoutes } from "./lfs.ts";
import { mcpRoutes } from "./mcp.ts";
import { memberRoutes } from "./members.ts";
import { projectRoutes } from "./projects.ts";
import { searchRoutes } from "./search.ts";
import { signInRoutes } from "./sign-in.ts";
import { webhookRoutes } from "./webhooks.ts";
import { wikiRoutes } from "./wiki.ts";
import { zipRoutes } from "./zip.ts";

export const ROUTES: Route[] = [
  ...projectRoutes,
  ...deletionRoutes,
  ...epochRoutes,
  ...changeRoutes,
  ...historyRoutes,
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
  ...checkoutRoutes,
  ...gitRoutes,
  ...lfsRoutes,
  clientRoute,
  ...healthRoutes,
  publicRoute(
    {
      method: "GET",
      path: `${API}/openapi.json`,
      summary: "This API as an OpenAPI document",
      reply: z.looseObject({}),
    },
    () => openApiDocument(ROUTES, manifest.version),
  ),
];
