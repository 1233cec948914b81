import { z } from "zod";
import { AuditPage } from "../../api/audit.ts";
import { PageQuery } from "../../model/schemas/fields.ts";
import { API, callerRoute } from "../http/route.ts";

export const auditRoutes = [
  callerRoute(
    {
      method: "GET",
      path: `${API}/audit`,
      summary: "Read the log of changes to access and rules, newest first",
      description: "An owner may read a project's, and an admin all of it.",
      query: PageQuery.extend({ project: z.string().optional() }),
      reply: AuditPage,
    },
    ({ parts, caller, query }) => parts.control.audit.read(caller, query),
  ),
];
