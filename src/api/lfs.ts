import { z } from "zod";
import { END_BYTES, MAX_PARTS, MAX_SPANS } from "../model/parts.ts";
import { Count, Done } from "../model/schemas/fields.ts";
import { type Endpoints, FILE_REPLY, PROJECT } from "./endpoint.ts";
import { REPOSITORY } from "./git.ts";

const LFS_TYPE = "application/vnd.git-lfs+json";

const Whole = z.int().min(0);

export const LfsObject = z.object({
  oid: z.string().max(200),
  size: z.number(),
  path: z.string().max(8192).optional().describe("Where an upload is to go. Asks for a `base`"),
  samples: z.array(Whole).max(4).optional().describe("The first 6 bytes of its first chunks' hashes"),
});

export const BatchRequest = z.object({
  operation: z.enum(["upload", "download"]),
  objects: z.array(LfsObject).max(1000),
  resume: z.boolean().optional().describe("True if the client can continue a `partial` upload"),
  direct: z.boolean().optional().describe("False asks for links to this server, never to its object store"),
  inline: z
    .boolean()
    .optional()
    .describe("True if a small download's link may be a `data:` URL of its bytes"),
  hash_algo: z.literal("sha256").optional(),
});
export type BatchRequest = z.infer<typeof BatchRequest>;

export const Link = z.object({
  href: z.string(),
  header: z.record(z.string(), z.string()).optional(),
  expires_in: z.int(),
});
export type Link = z.infer<typeof Link>;

export const PatchBase = z.object({
  oid: z.string(),
  size: Whole,
  end: z.string().describe(`Its last ${END_BYTES} bytes, in base64`),
});
export type PatchBase = z.infer<typeof PatchBase>;

export const PartialUpload = z.object({
  length: Whole.describe("Of the whole body that was being sent"),
  received: Whole,
});
export type PartialUpload = z.infer<typeof PartialUpload>;

/** A patch's first line. Each part is a length, and for a copy also where it starts in the base. */
export const PatchHeader = z
  .array(z.unknown())
  .max(MAX_PARTS)
  .pipe(z.array(z.tuple([Whole, Whole.optional()])));
export const MAX_PATCH_HEADER_BYTES = 24 * MAX_PARTS + 2;

export const BatchAnswer = z.object({
  oid: z.string(),
  size: z.number(),
  authenticated: z.boolean().optional(),
  actions: z
    .object({ upload: Link.optional(), download: Link.optional() })
    .optional()
    .describe("Absent for an upload that the server holds already"),
  base: PatchBase.optional().describe("A similar file of the project, of which the upload may be a patch"),
  partial: z.array(PartialUpload).optional().describe("What has arrived of earlier tries"),
  error: z.object({ code: z.int(), message: z.string() }).optional(),
});

export const BatchReply = z.object({ transfer: z.literal("basic"), objects: z.array(BatchAnswer) });
export type BatchReply = z.infer<typeof BatchReply>;

const Hash = z.string().regex(/^[0-9a-f]{64}$/);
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
    description: `${signedLink.description} See [Large files](large-files.md#on-the-wire) for patches.`,
    query: Signature.extend({
      base: Hash.optional().describe("The body is a patch of this file"),
      offset: Count.optional().describe("The body is the rest of a `partial` upload, from this byte on"),
    }),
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

  listChunks: {
    method: "GET",
    path: `${PROJECT}/large-files/{oid}/chunks`,
    needs: "read",
    summary: "List a large file's chunks",
    description: "For each chunk, its length in 4 bytes and the first 12 bytes of its SHA-256.",
    reply: "application/octet-stream",
  },

  readSpans: {
    method: "POST",
    path: `${PROJECT}/large-files/{oid}/spans`,
    needs: "read",
    summary: "Read spans of a large file",
    description: "The spans are in order and do not overlap. The reply is their bytes, one after another.",
    repeat: "safe",
    body: z.object({ spans: z.array(z.object({ start: Whole, length: z.int().min(1) })).max(MAX_SPANS) }),
    reply: "application/octet-stream",
  },
} as const satisfies Endpoints;
