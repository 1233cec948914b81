import { z } from "zod";
import { Count, Done } from "../model/schemas/fields.ts";
import { type Endpoints, FILE_REPLY } from "./endpoint.ts";
import { REPOSITORY } from "./git.ts";

const LFS_TYPE = "application/vnd.git-lfs+json";

export const LfsObject = z.object({ oid: z.string().max(200), size: z.number() });

export const BatchRequest = z.object({
  operation: z.enum(["upload", "download"]),
  objects: z.array(LfsObject).max(1000),
  direct: z.boolean().optional().describe("False asks for links to this server, never to its object store"),
  hash_algo: z.literal("sha256").optional(),
});
export type BatchRequest = z.infer<typeof BatchRequest>;

export const Link = z.object({
  href: z.string(),
  header: z.record(z.string(), z.string()).optional(),
  expires_in: z.int(),
});
export type Link = z.infer<typeof Link>;

export const BatchAnswer = z.object({
  oid: z.string(),
  size: z.number(),
  authenticated: z.boolean().optional(),
  actions: z
    .object({ upload: Link.optional(), download: Link.optional() })
    .optional()
    .describe("Absent for an upload that the server holds already"),
  error: z.object({ code: z.int(), message: z.string() }).optional(),
});

export const BatchReply = z.object({ transfer: z.literal("basic"), objects: z.array(BatchAnswer) });
export type BatchReply = z.infer<typeof BatchReply>;

const Signature = z.object({ size: Count, expires: Count, signature: z.string().max(200) });

const signedLink = {
  path: "/objects/{projectId}/{oid}",
  description: "The batch API hands out these addresses. Their signature stands in for a token.",
  query: Signature,
  servedBy: "git",
  repeat: "safe",
} as const;

export const lfsEndpoints = {
  lfsBatch: {
    method: "POST",
    path: `${REPOSITORY}/info/lfs/objects/batch`,
    needs: "read",
    summary: "Git LFS: get links for large files",
    repeat: "safe",
    description: "Uploads need the role write. A file can be downloaded once a change names it.",
    body: BatchRequest,
    reply: BatchReply,
    replyType: LFS_TYPE,
  },

  lfsUpload: {
    ...signedLink,
    method: "PUT",
    needs: "nothing",
    summary: "Git LFS: upload a large file",
    takesBytes: true,
    reply: Done,
  },

  lfsDownload: {
    ...signedLink,
    method: "GET",
    needs: "nothing",
    summary: "Git LFS: download a large file",
    ...FILE_REPLY,
  },
} as const satisfies Endpoints;
