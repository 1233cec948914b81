import { z } from "zod";
import { memberEndpoints } from "../../api/members.ts";
import { listInvitations, revokeInvitation } from "../../control/invitations.ts";
import { ActorName } from "../../model/schemas/fields.ts";
import { validate } from "../http/body.ts";
import { routesOf } from "../http/route.ts";

export const memberRoutes = routesOf(memberEndpoints, {
  async listMembers({ parts, access }) {
    const { database, members, sources } = parts.control;
    const people = { members: await members.list(access.id), admins: await members.admins() };
    if (access.role !== "owner") return people;
    const invitations = await listInvitations(database, access.id);
    return { ...people, invitations, followers: await sources.followers(access) };
  },

  async addMember({ parts, caller, access, params, body }) {
    const { name } = validate(z.object({ name: ActorName }), params);
    return parts.proxy.afterChange(parts.control.members.set(caller, access.id, name, body.role));
  },

  changeRole: ({ parts, caller, access, params, body }) =>
    parts.proxy.afterChange(parts.control.members.changeRole(caller, access.id, params.name, body.role)),

  removeMember: ({ parts, caller, access, params }) =>
    parts.proxy.afterChange(parts.control.members.remove(caller, access.id, params.name)),

  leave: ({ parts, caller, access }) =>
    parts.proxy.afterChange(parts.control.members.leave(caller, access.id)),

  revokeInvitation: ({ parts, caller, access, params }) =>
    revokeInvitation(parts.control.database, caller, access.id, params.id),

  listPeople: ({ parts, caller, query }) => parts.control.people.list(caller, query),

  removePerson: ({ parts, caller, params }) =>
    parts.proxy.afterChange(parts.control.people.remove(caller, params.name)),
});
