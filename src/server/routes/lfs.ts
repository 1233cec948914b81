import { z } from "zod";
import { BatchReply, BatchRequest, LFS_TYPE } from "../../api/lfs.ts";
import { requireRole } from "../../model/access.ts";
import { Count, Done } from "../../model/schemas/fields.ts";
import { largeFileContent } from "../../service/read/file-content.ts";
import { answerBatch, storeUpload } from "../../service/transport/lfs.ts";
import type { Transfer } from "../../service/transport/links.ts";
import { streamBody } from "../http/body.ts";
import { FILE_REPLY, Reply } from "../http/reply.ts";
import { type Incoming, projectRoute, publicRoute } from "../http/route.ts";
import { REPOSITORY } from "./git.ts";

const Signature = z.object({ size: Count, expires: Count, signature: z.string().max(200) });

const link = {
  path: "/objects/{projectId}/{oid}",
  description: "The batch API hands out these addresses. Their signature stands in for a token.",
  query: Signature,
  servedBy: "git",
  repeat: "safe",
} as const;

export const lfsRoutes = [
  projectRoute(
    {
      method: "POST",
      path: `${REPOSITORY}/info/lfs/objects/batch`,
      role: "read",
      summary: "Git LFS: get links for large files",
      repeat: "safe",
      description: "Uploads need the role write. A file can be downloaded once a change names it.",
      body: BatchRequest,
      reply: BatchReply,
      replyType: LFS_TYPE,
    },
    async ({ parts, project, grant, body, origin }) => {
      if (body.operation === "upload") requireRole(grant.role, "write");
      return Reply.json(
        await answerBatch(project, body, (transfer) => parts.links.sign(origin, transfer)),
        200,
        LFS_TYPE,
      );
    },
  ),

  publicRoute(
    { ...link, method: "PUT", summary: "Git LFS: upload a large file", reply: Done },
    async (call) => {
      const { project, transfer } = await follow(call, "upload");
      await storeUpload(project, transfer, streamBody(call.message));
    },
  ),

  publicRoute(
    { ...link, method: "GET", summary: "Git LFS: download a large file", ...FILE_REPLY },
    async (call) => {
      const { project, transfer } = await follow(call, "download");
      return Reply.file(largeFileContent(project, transfer), call.message, "application/octet-stream");
    },
  ),
];

async function follow(
  { parts, params, query }: Incoming & { query: z.infer<typeof Signature> },
  operation: Transfer["operation"],
) {
  const transfer = { operation, projectId: params.projectId ?? "", oid: params.oid ?? "", size: query.size };
  await parts.links.verify(transfer, query.expires, query.signature);
  return { project: parts.service.project(transfer.projectId), transfer };
}
