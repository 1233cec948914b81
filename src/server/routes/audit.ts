import { auditEndpoints } from "../../api/audit.ts";
import { routesOf } from "../http/route.ts";

export const auditRoutes = routesOf(auditEndpoints, {
  readAudit: ({ parts, caller, query }) => parts.control.audit.read(caller, query),
});
