import { z } from "zod";

export const LFS_TYPE = "application/vnd.git-lfs+json";

export const BatchRequest = z.object({
  operation: z.enum(["upload", "download"]),
  objects: z.array(z.object({ oid: z.string().max(200), size: z.number() })).max(1000),
  hash_algo: z.literal("sha256").optional(),
});
export type BatchRequest = z.infer<typeof BatchRequest>;

const Link = z.object({
  href: z.string(),
  header: z.record(z.string(), z.string()).optional(),
  expires_in: z.int(),
});
export type Link = z.infer<typeof Link>;

export const BatchReply = z.object({
  transfer: z.literal("basic"),
  objects: z.array(
    z.object({
      oid: z.string(),
      size: z.number(),
      authenticated: z.boolean().optional(),
      actions: z.object({ upload: Link.optional(), download: Link.optional() }).optional(),
      error: z.object({ code: z.int(), message: z.string() }).optional(),
    }),
  ),
});
export type BatchReply = z.infer<typeof BatchReply>;
