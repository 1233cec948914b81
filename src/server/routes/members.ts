import { z } from "zod";
import { memberEndpoints } from "../../api/members.ts";
import { ActorName } from "../../model/schemas/fields.ts";
import { validate } from "../http/body.ts";
import { routesOf } from "../http/route.ts";

export const memberRoutes = routesOf(memberEndpoints, {
  async listMembers({ parts, access }) {
    const { members, sources } = parts.control;
    const people = { members: await members.list(access.id), admins: await members.admins() };
    if (access.role !== "owner") return people;
    return {
      ...people,
      invitations: await members.invitations(access.id),
      followers: await sources.followers(access),
    };
  },

  async addMember({ parts, caller, access, params, body }) {
    const { name } = validate(z.object({ name: ActorName }), params);
    const member = await parts.control.members.set(caller, access.id, name, body.role);
    parts.proxy.forgetPasses();
    return member;
  },

  async changeRole({ parts, caller, access, params, body }) {
    const member = await parts.control.members.changeRole(caller, access.id, params.name, body.role);
    parts.proxy.forgetPasses();
    return member;
  },

  async removeMember({ parts, caller, access, params }) {
    await parts.control.members.remove(caller, access.id, params.name);
    parts.proxy.forgetPasses();
  },

  async leave({ parts, caller, access }) {
    await parts.control.members.leave(caller, access.id);
    parts.proxy.forgetPasses();
  },

  revokeInvitation: ({ parts, caller, access, params }) =>
    parts.control.members.revokeInvitation(caller, access.id, params.id),

  listPeople: ({ parts, caller, query }) => parts.control.people.list(caller, query),

  async removePerson({ parts, caller, params }) {
    await parts.control.people.remove(caller, params.name);
    parts.proxy.forgetPasses();
  },
});
