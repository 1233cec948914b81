import { lfsEndpoints } from "../../api/lfs.ts";
import { requireRole } from "../../model/access.ts";
import { largeFileContent } from "../../service/read/view.ts";
import { answerBatch, storeUpload, type Transfer } from "../../service/transport/lfs.ts";
import { streamBody } from "../http/body.ts";
import { Reply } from "../http/reply.ts";
import { type Call, routesOf } from "../http/route.ts";

export const lfsRoutes = routesOf(lfsEndpoints, {
  async lfsBatch({ parts, project, grant, body, origin, message }) {
    if (body.operation === "upload") requireRole(grant.role, "write");
    // A page may connect to no other host, and the proxy that serves it knows no cell's store.
    const direct = message.headers.origin === undefined && body.direct;
    return answerBatch(project, { ...body, direct }, (transfer) => parts.links.sign(origin, transfer));
  },

  async lfsUpload(call) {
    const { project, transfer } = await verifyLink(call, "upload");
    await storeUpload(project, transfer, streamBody(call.message));
  },

  async lfsDownload(call) {
    const { project, transfer } = await verifyLink(call, "download");
    return Reply.file(largeFileContent(project, transfer), call.message, "application/octet-stream");
  },
});

async function verifyLink(
  { parts, params, query }: Call<typeof lfsEndpoints.lfsUpload>,
  operation: Transfer["operation"],
) {
  const transfer = { operation, projectId: params.projectId, oid: params.oid, size: query.size };
  await parts.links.verify(transfer, query.expires, query.signature);
  return { project: parts.service.project(transfer.projectId), transfer };
}
