import { z } from "zod";
import { ROLES } from "../model/access.ts";
import { ProjectKind } from "../model/schemas/contract.ts";
import { ProjectName, Seq, Time } from "../model/schemas/fields.ts";

export const NewProject = z.strictObject({ name: ProjectName, kind: ProjectKind.default("files") });

export const ProjectSummary = z.object({
  name: z.string(),
  kind: ProjectKind,
  role: z.enum(ROLES).describe("The caller's role"),
  createdAt: Time,
  id: z.string().optional().describe("Of a deleted project, since several may have one name"),
  deletedAt: Time.optional(),
  keptUntil: Time.optional(),
});
export type ProjectSummary = z.infer<typeof ProjectSummary>;

export const Deletion = z.object({
  id: z.string(),
  keptUntil: Time.optional().describe("Until then it can be brought back; absent if it was erased"),
});
export type Deletion = z.infer<typeof Deletion>;

export const Undeletion = z.strictObject({ as: ProjectName.optional().describe("A new name for it") });

export const Undeleted = z.object({ id: z.string(), name: z.string() });
export type Undeleted = z.infer<typeof Undeleted>;

export const ProjectList = z.object({
  projects: z.array(ProjectSummary),
  next: z.string().optional().describe("Pass as `after` for the rest"),
});
export type ProjectList = z.infer<typeof ProjectList>;

export const ProjectState = z.object({
  id: z.string().describe("Names its folders on the server"),
  name: z.string(),
  kind: ProjectKind,
  seq: Seq,
  commit: z.string().nullable(),
  epoch: z.int(),
  usage: z.object({ files: z.int(), treeBytes: z.int(), lfsBytes: z.int() }),
  archive: z.object({
    epochs: z.int(),
    bytes: z.int().describe("What the archived repositories take, without large files"),
    oldestSeq: Seq.describe("The oldest change whose files can still be read"),
  }),
});
export type ProjectState = z.infer<typeof ProjectState>;
