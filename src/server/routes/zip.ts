import contentDisposition from "content-disposition";
import { z } from "zod";
import { Count } from "../../model/schemas/fields.ts";
import { openView } from "../../service/read/view.ts";
import { zipFolder } from "../../service/read/zip.ts";
import { Reply } from "../http/reply.ts";
import { PROJECT, projectRoute } from "../http/route.ts";
import { withoutEndSlash } from "./history.ts";

const ZIP_TYPE = "application/zip";

const zipRoute = (path: string, summary: string) =>
  projectRoute(
    {
      method: "GET",
      path,
      role: "read",
      summary,
      description: "It holds the real bytes, uncompressed, and is sent as it is made.",
      query: z.object({ at: Count.optional().describe("A seq; by default the head") }),
      reply: ZIP_TYPE,
    },
    async ({ project, grant, params, query }) => {
      const rootName = params.project as string;
      const { seq, name, body } = await zipFolder(
        await openView({ project, grant }, query.at),
        withoutEndSlash(params.path ?? ""),
        rootName,
      );
      const fallback = `${name.replace(/[^\w .-]/g, "_")}.zip`;
      const headers = { "content-disposition": contentDisposition(`${name}.zip`, { fallback }) };
      return new Reply(body, ZIP_TYPE, { headers: { ...headers, "cairn-seq": seq } });
    },
  );

export const zipRoutes = [
  zipRoute(`${PROJECT}/zip`, "Download the whole project as a zip"),
  zipRoute(`${PROJECT}/zip/{path}`, "Download a folder as a zip"),
];
