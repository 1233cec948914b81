import { z } from "zod";
import { ProjectName, Seq, SeqOrMoment } from "../model/schemas/fields.ts";
import { type Endpoints, PROJECT } from "./endpoint.ts";

export const Compacted = z.object({ epoch: z.int().describe("The live epoch"), seq: Seq });
export type Compacted = z.infer<typeof Compacted>;

export const PurgeRequest = z.strictObject({ path: z.string().max(8192).describe("A file or a folder") });

export const PurgePreview = z.object({
  paths: z.array(z.string()).describe("The first 1,000 files that would go, deleted ones included"),
  files: z.int(),
  versions: z.int(),
});
export type PurgePreview = z.infer<typeof PurgePreview>;

export const Purged = Compacted.extend({
  path: z.string(),
  copies: z.array(z.string()).describe("Other paths that hold, or once held, the same bytes"),
  forks: z.array(z.string()).describe("Projects related by forking whose history still holds the path"),
});
export type Purged = z.infer<typeof Purged>;

export const NewFork = z.strictObject({
  name: ProjectName,
  at: SeqOrMoment.optional().describe("The last change to copy; by default the newest"),
});

export const Forked = z.object({ name: z.string(), seq: Seq });
export type Forked = z.infer<typeof Forked>;

export const StorageReport = z.object({
  largeFileBytes: z.int().describe("What all versions of the large files take. `maxLfsBytes` limits this"),
  repositoryBytes: z.int().describe("What all of history takes in Git, with the archive"),
  files: z
    .array(z.object({ path: z.string(), bytes: z.int(), versions: z.int() }))
    .describe("The 50 that take most, deleted ones included. What two share counts for one of them"),
});
export type StorageReport = z.infer<typeof StorageReport>;

export const epochEndpoints = {
  readStorage: {
    method: "GET",
    path: `${PROJECT}/storage`,
    needs: "read",
    summary: "See what a project takes in storage, and which files take most",
    reply: StorageReport,
    sdk: "project.storage",
  },

  compact: {
    method: "POST",
    path: `${PROJECT}/compact`,
    needs: "owner",
    summary: "Start a new epoch, and archive the live one",
    mayRerun: true,
    reply: Compacted,
    sdk: "project.compact",
  },

  previewPurge: {
    method: "GET",
    path: `${PROJECT}/purge`,
    needs: "owner",
    summary: "See what a purge would remove",
    query: PurgeRequest,
    reply: PurgePreview,
  },

  purge: {
    method: "POST",
    path: `${PROJECT}/purge`,
    needs: "owner",
    summary: "Remove a file or folder from all of history, for good",
    body: PurgeRequest,
    reply: Purged,
  },

  fork: {
    method: "POST",
    path: `${PROJECT}/forks`,
    needs: "read",
    servedBy: "control",
    summary: "Copy a project and its history into a new one",
    description: "Needs a person's own token. That person becomes the fork's owner and only member.",
    body: NewFork,
    repeat: "by-key",
    reply: Forked,
    status: 201,
  },
} as const satisfies Endpoints;
