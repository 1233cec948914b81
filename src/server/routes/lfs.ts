import { lfsEndpoints, MAX_PATCH_HEADER_BYTES } from "../../api/lfs.ts";
import { requireRole } from "../../model/access.ts";
import { largeFileContent } from "../../service/read/view.ts";
import { readChunkList, readSpans } from "../../service/transport/chunks.ts";
import { answerBatch, type Transfer } from "../../service/transport/lfs.ts";
import { invalid, streamBody } from "../http/body.ts";
import { Reply } from "../http/reply.ts";
import { type Call, routesOf } from "../http/route.ts";

const BYTES = "application/octet-stream";

export const lfsRoutes = routesOf(lfsEndpoints, {
  async lfsBatch({ parts, project, grant, body, origin, message }) {
    if (body.operation === "upload") requireRole(grant.role, "write");
    // A page may connect to no other host, and the proxy that serves it knows no cell's store.
    const direct = message.headers.origin === undefined && body.direct;
    return answerBatch(
      project,
      { ...body, direct },
      { ...parts, sign: (transfer) => parts.links.sign(origin, transfer) },
    );
  },

  async lfsUpload(call) {
    const { project, transfer } = await verifyLink(call, "upload");
    const { base, offset = 0 } = call.query;
    const length = base ? offset + Number(call.message.headers["content-length"]) : transfer.size;
    if (!(offset < length || offset === 0) || !(length <= transfer.size + MAX_PATCH_HEADER_BYTES))
      throw invalid(
        "A patch needs a Content-Length no larger than its file, and `offset` must lie inside the body.",
      );
    const file = { oid: transfer.oid, size: transfer.size };
    await call.parts.uploads.receive(project, file, {
      base,
      offset,
      length,
      bytes: streamBody(call.message),
    });
  },

  async lfsDownload(call) {
    const { project, transfer } = await verifyLink(call, "download");
    return Reply.file(largeFileContent(project, transfer), call.message, BYTES);
  },

  listChunks: async ({ project, params }) => new Reply(await readChunkList(project, params.oid), BYTES),

  readSpans: async ({ project, params, body }) =>
    new Reply(await readSpans(project, params.oid, body.spans), BYTES),
});

async function verifyLink(
  { parts, params, query }: Call<typeof lfsEndpoints.lfsDownload>,
  operation: Transfer["operation"],
) {
  const transfer = { operation, projectId: params.projectId, oid: params.oid, size: query.size };
  await parts.links.verify(transfer, query.expires, query.signature);
  return { project: parts.service.project(transfer.projectId), transfer };
}
