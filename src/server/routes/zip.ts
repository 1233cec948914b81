import contentDisposition from "content-disposition";
import { withoutEndSlash } from "../../api/history.ts";
import { ZIP_TYPE, zipEndpoints } from "../../api/zip.ts";
import { openView } from "../../service/read/view.ts";
import { zipFolder } from "../../service/read/zip.ts";
import { Reply } from "../http/reply.ts";
import { type Call, routesOf } from "../http/route.ts";

export const zipRoutes = routesOf(zipEndpoints, {
  zipProject: (call) => zipReply(call, ""),
  zipFolder: (call) => zipReply(call, call.params.path),
});

async function zipReply(
  { project, grant, params, query }: Call<typeof zipEndpoints.zipProject>,
  path: string,
) {
  const rootName = params.project;
  const { seq, name, body } = await zipFolder(
    await openView({ project, grant }, query.at),
    withoutEndSlash(path),
    rootName,
  );
  const fallback = `${name.replace(/[^\w .-]/g, "_")}.zip`;
  const headers = { "content-disposition": contentDisposition(`${name}.zip`, { fallback }) };
  return new Reply(body, ZIP_TYPE, { headers: { ...headers, "cairn-seq": seq } });
}
