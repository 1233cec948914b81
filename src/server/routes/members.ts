import { z } from "zod";
import { AddedMember, Member, MemberList, PersonList } from "../../api/access.ts";
import { ActorName, Done, PageQuery, Role } from "../../model/schemas/fields.ts";
import { validate } from "../http/body.ts";
import { API, callerRoute, memberRoute, PROJECT } from "../http/route.ts";

const MEMBERS = `${PROJECT}/members`;
const NewRole = z.strictObject({ role: Role });

export const memberRoutes = [
  memberRoute(
    {
      method: "GET",
      path: MEMBERS,
      role: "read",
      summary: "List who has access",
      description:
        "The agents are at `GET /api/v1/tokens?project=NAME`, and the webhooks at their own route.",
      reply: MemberList,
    },
    async ({ parts, access }): Promise<MemberList> => {
      const { members, sources } = parts.control;
      const people = { members: await members.list(access.id), admins: await members.admins() };
      if (access.role !== "owner") return people;
      return {
        ...people,
        invitations: await members.invitations(access.id),
        followers: await sources.followers(access),
      };
    },
  ),

  memberRoute(
    {
      method: "PUT",
      path: `${MEMBERS}/{name}`,
      role: "owner",
      summary: "Add a member, or change a role",
      body: NewRole,
      reply: AddedMember,
    },
    async ({ parts, caller, access, params, body }) => {
      const { name } = validate(z.object({ name: ActorName }), params);
      const member = await parts.control.members.set(caller, access.id, name, body.role);
      parts.proxy.forgetPasses();
      return member;
    },
  ),

  memberRoute(
    {
      method: "PATCH",
      path: `${MEMBERS}/{name}`,
      role: "owner",
      summary: "Change the role of someone who is a member",
      description: "A lower role ends the open invitations to a higher one.",
      body: NewRole,
      reply: Member,
    },
    async ({ parts, caller, access, params, body }) => {
      const member = await parts.control.members.changeRole(caller, access.id, params.name ?? "", body.role);
      parts.proxy.forgetPasses();
      return member;
    },
  ),

  memberRoute(
    {
      method: "DELETE",
      path: `${MEMBERS}/{name}`,
      role: "owner",
      summary: "Remove a member, and with that their agents",
      description: "It also ends the project's open invitations, since they may hold one.",
      reply: Done,
    },
    async ({ parts, caller, access, params }) => {
      await parts.control.members.remove(caller, access.id, params.name ?? "");
      parts.proxy.forgetPasses();
    },
  ),

  memberRoute(
    {
      method: "DELETE",
      path: `${PROJECT}/membership`,
      role: "read",
      summary: "Leave a project",
      reply: Done,
    },
    async ({ parts, caller, access }) => {
      await parts.control.members.leave(caller, access.id);
      parts.proxy.forgetPasses();
    },
  ),

  memberRoute(
    {
      method: "DELETE",
      path: `${PROJECT}/invitations/{id}`,
      role: "owner",
      summary: "End an open invitation",
      reply: Done,
    },
    ({ parts, caller, access, params }) =>
      parts.control.members.revokeInvitation(caller, access.id, params.id ?? ""),
  ),

  callerRoute(
    {
      method: "GET",
      path: `${API}/people`,
      summary: "List everyone on the server, for its admin",
      query: PageQuery,
      reply: PersonList,
    },
    ({ parts, caller, query }) => parts.control.roster.list(caller, query),
  ),

  callerRoute(
    {
      method: "DELETE",
      path: `${API}/people/{name}`,
      summary: "Remove a person from the server, for its admin",
      description:
        "Their tokens, agents and sign-ins end. The admin becomes the owner of what they alone owned.",
      reply: Done,
    },
    async ({ parts, caller, params }) => {
      await parts.control.roster.remove(caller, params.name ?? "");
      parts.proxy.forgetPasses();
    },
  ),
];
