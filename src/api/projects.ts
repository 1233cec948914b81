import { z } from "zod";
import { ROLES } from "../model/access.ts";
import { KEPT_DAYS } from "../model/deletion.ts";
import { Contract, ProjectKind } from "../model/schemas/contract.ts";
import { NextPage, PageQuery, ProjectName, Seq, Text, Time } from "../model/schemas/fields.ts";
import { API, type Endpoints, PROJECT } from "./endpoint.ts";

const Title = Text.refine(
  (title) => /^\P{Cc}{1,100}$/u.test(title),
  "must be one line of up to 100 characters",
)
  .optional()
  .describe("What the web app calls it, in any letters; by default its name");

export const NewProject = z.strictObject({
  name: ProjectName,
  title: Title,
  kind: ProjectKind.default("files"),
});

export const ProjectSummary = z.object({
  name: z.string(),
  title: Title,
  kind: ProjectKind,
  role: z.enum(ROLES).describe("The caller's role"),
  createdAt: Time,
  id: z.string().describe("Stays the same through a rename. Several deleted projects may have one name"),
  deletedAt: Time.optional(),
  keptUntil: Time.optional(),
});
export type ProjectSummary = z.infer<typeof ProjectSummary>;

export const Deletion = z.object({
  id: z.string(),
  keptUntil: Time.optional().describe("Until then it can be brought back; absent if it was erased"),
});
export type Deletion = z.infer<typeof Deletion>;

export const NewName = z.strictObject({ name: ProjectName, title: Title });

export const Renamed = z.object({ name: z.string(), from: z.string().describe("The name that it had") });

export const Undeletion = z.strictObject({ as: ProjectName.optional().describe("A new name for it") });

export const Undeleted = z.object({ id: z.string(), name: z.string() });
export type Undeleted = z.infer<typeof Undeleted>;

export const ProjectList = z.object({
  projects: z.array(ProjectSummary),
  next: NextPage,
});
export type ProjectList = z.infer<typeof ProjectList>;

export const ProjectState = z.object({
  id: z.string().describe("Names its folders on the server"),
  name: z.string(),
  kind: ProjectKind,
  seq: Seq,
  commit: z.string().nullable(),
  epoch: z.int(),
  usage: z.object({
    files: z.int(),
    treeBytes: z.int(),
    lfsBytes: z.int().describe("The size of the large files at the head"),
    storedBytes: z.int().describe("What all versions of the large files take in storage"),
  }),
  archive: z.object({
    epochs: z.int(),
    bytes: z.int().describe("What the archived repositories take, without large files"),
    oldestSeq: Seq.describe("The oldest change whose files can still be read"),
  }),
});
export type ProjectState = z.infer<typeof ProjectState>;

const DELETED = `${API}/deleted-projects/{nameOrId}`;

export const projectEndpoints = {
  createProject: {
    method: "POST",
    path: `${API}/projects`,
    needs: "token",
    summary: "Create a project",
    description: "Needs a person's own token. That person becomes its owner.",
    body: NewProject,
    repeat: "by-key",
    reply: z.object({ name: z.string(), kind: ProjectKind, seq: z.literal(0) }),
    status: 201,
  },

  listProjects: {
    method: "GET",
    path: `${API}/projects`,
    needs: "token",
    summary: "List the projects that the token can see",
    query: PageQuery.extend({
      deleted: z.stringbool().optional().describe("Lists the deleted ones that are still kept instead"),
    }),
    reply: ProjectList,
    sdk: "cairn.projects",
  },

  readProject: {
    method: "GET",
    path: PROJECT,
    needs: "read",
    summary: "Read a project's head and size",
    reply: ProjectState,
    sdk: "project.state",
  },

  readContract: {
    method: "GET",
    path: `${PROJECT}/contract`,
    needs: "read",
    summary: "Read the contract",
    reply: Contract,
    sdk: "project.contract",
  },

  amendContract: {
    method: "PATCH",
    path: `${PROJECT}/contract`,
    needs: "owner",
    summary: "Change keys of the contract",
    body: Contract.partial(),
    reply: Contract,
    sdk: "project.amendContract",
  },

  renameProject: {
    method: "POST",
    path: `${PROJECT}/rename`,
    needs: "owner",
    summary: "Give a project another name",
    description:
      "Checkouts, tokens and webhooks carry on. The old name is free, and leads here until it is used again.",
    body: NewName,
    mayRerun: true,
    reply: Renamed,
  },

  deleteProject: {
    method: "DELETE",
    path: PROJECT,
    needs: "owner",
    servedBy: "control",
    summary: "Delete a project",
    description: `All access ends and its name is free at once. It can be brought back for ${KEPT_DAYS} days.`,
    query: z.object({ now: z.stringbool().optional().describe("Erases it for good instead") }),
    reply: Deletion,
    retry: "never",
  },

  undeleteProject: {
    method: "POST",
    path: `${DELETED}/undelete`,
    needs: "token",
    summary: "Bring a deleted project back",
    description:
      "For its owners. Members, tokens, webhooks and sources carry on. A name means the project that was deleted last.",
    body: Undeletion,
    reply: Undeleted,
  },

  eraseProject: {
    method: "DELETE",
    path: DELETED,
    needs: "token",
    summary: "Erase a deleted project for good",
    description: "For its owners.",
    reply: Deletion,
    retry: "never",
    sdk: "cairn.eraseProject",
  },
} as const satisfies Endpoints;
