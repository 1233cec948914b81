import { z } from "zod";
import { Done, NextPage, PageQuery, Role, Time } from "../model/schemas/fields.ts";
import { API, type Endpoints, PROJECT } from "./endpoint.ts";

export const Member = z.object({ name: z.string(), role: Role });
export type Member = z.infer<typeof Member>;

export const Invitation = z.object({
  id: z.string(),
  role: Role,
  from: z.string().describe("Who made it"),
  expiresAt: Time,
});
export type Invitation = z.infer<typeof Invitation>;

export const MemberList = z.object({
  members: z.array(Member),
  admins: z.array(z.string()).describe("They own every project, members or not"),
  invitations: z.array(Invitation).optional().describe("For an owner: the links that nobody has used yet"),
  followers: z
    .array(z.string())
    .optional()
    .describe("For an owner: the wikis that have this project as a source"),
});
export type MemberList = z.infer<typeof MemberList>;

export const PersonList = z.object({
  people: z.array(
    z.object({
      name: z.string(),
      admin: z.boolean(),
      projects: z.array(z.object({ name: z.string(), role: Role })),
      createdAt: Time,
    }),
  ),
  next: NextPage,
});
export type PersonList = z.infer<typeof PersonList>;

export const AddedMember = Member.extend({
  token: z.string().optional().describe("For a person who had no token for the project; shown this once"),
});
export type AddedMember = z.infer<typeof AddedMember>;

const MEMBERS = `${PROJECT}/members`;
export const NewRole = z.strictObject({ role: Role });

export const memberEndpoints = {
  listMembers: {
    method: "GET",
    path: MEMBERS,
    needs: "read",
    servedBy: "control",
    summary: "List who has access",
    description: "The agents are at `GET /api/v1/tokens?project=NAME`, and the webhooks at their own route.",
    reply: MemberList,
    sdk: "project.memberList",
  },

  addMember: {
    method: "PUT",
    path: `${MEMBERS}/{name}`,
    needs: "owner",
    servedBy: "control",
    summary: "Add a member, or change a role",
    body: NewRole,
    reply: AddedMember,
    retry: "with-key",
  },

  changeRole: {
    method: "PATCH",
    path: `${MEMBERS}/{name}`,
    needs: "owner",
    servedBy: "control",
    summary: "Change the role of someone who is a member",
    description: "A lower role ends the open invitations to a higher one.",
    body: NewRole,
    reply: Member,
  },

  removeMember: {
    method: "DELETE",
    path: `${MEMBERS}/{name}`,
    needs: "owner",
    servedBy: "control",
    summary: "Remove a member, and with that their agents",
    description: "It also ends the project's open invitations, since they may hold one.",
    reply: Done,
    sdk: "project.removeMember",
  },

  leave: {
    method: "DELETE",
    path: `${PROJECT}/membership`,
    needs: "read",
    servedBy: "control",
    summary: "Leave a project",
    reply: Done,
    retry: "never",
    sdk: "project.leave",
  },

  revokeInvitation: {
    method: "DELETE",
    path: `${PROJECT}/invitations/{id}`,
    needs: "owner",
    servedBy: "control",
    summary: "End an open invitation",
    reply: Done,
    sdk: "project.revokeInvitation",
  },

  listPeople: {
    method: "GET",
    path: `${API}/people`,
    needs: "token",
    summary: "List everyone on the server, for its admin",
    query: PageQuery,
    reply: PersonList,
    sdk: "cairn.people",
  },

  removePerson: {
    method: "DELETE",
    path: `${API}/people/{name}`,
    needs: "token",
    summary: "Remove a person from the server, for its admin",
    description:
      "Their tokens, agents and sign-ins end. The admin becomes the owner of what they alone owned.",
    reply: Done,
    sdk: "cairn.removePerson",
  },
} as const satisfies Endpoints;
