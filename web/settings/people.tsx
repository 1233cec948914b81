import { navigate } from "wouter/use-browser-location";
import type { Member, Role } from "../../src/client/browser.ts";
import { cairn } from "../cairn.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ROLE_NAMES } from "../roles.ts";
import { useSession } from "../session.tsx";
import { Avatar, ConfirmButton, ErrorNote, Section, toast, useAction } from "../ui/index.ts";
import { InviteButton, ROLES_EXPLAINED } from "./invite.tsx";
import { OtherAccess } from "./other-access.tsx";
import { RoleMenu } from "./role-menu.tsx";

export function People() {
  const { project, name: projectName, role: ownRole } = useProject();
  const { person, refresh } = useSession();
  const { data: access, error, refetch } = useProjectQuery(["access"], () => cairn.access(projectName));
  const reload = () => refetch();
  const isOwner = ownRole === "owner";
  const setRole = useAction(async (name: string, role: Role) => {
    // A refusal may mean that this list is out of date.
    await project.changeRole(name, role).then(refresh).finally(reload);
    toast(`${name} now has the role ${ROLE_NAMES[role]}.`);
  });
  const { members = [], admins = [] } = access ?? {};
  const outside = admins.filter((admin) => !members.some(({ name }) => name === admin));
  const leave = async () => {
    await project.leave();
    navigate("/projects");
    await refresh();
  };
  const controls = ({ name, role }: Member) => (
    <>
      {isOwner ? (
        <RoleMenu member={{ name, role }} onChange={(role) => setRole.run(name, role)} />
      ) : (
        <span className="badge">{ROLE_NAMES[role]}</span>
      )}
      {name === person?.name ? (
        <ConfirmButton verb="Leave" subject={projectName} onConfirm={leave}>
          <p>
            {admins.includes(name)
              ? STILL_ADMIN
              : "You and your agents lose access to it. Your changes stay."}
          </p>
        </ConfirmButton>
      ) : (
        isOwner && (
          <ConfirmButton
            verb="Remove"
            subject={name}
            onConfirm={() => project.removeMember(name).then(reload)}
          >
            <p>{admins.includes(name) ? STILL_ADMIN : REMOVAL}</p>
          </ConfirmButton>
        )
      )}
    </>
  );
  const who = (name: string) => (
    <>
      <Avatar actor={{ name, kind: "person" }} size={28} />
      <div className="grow">
        <strong>{name}</strong> {name === person?.name && <span className="muted">(you)</span>}
        {admins.includes(name) && <p className="muted small">Admin of this server, who owns every project</p>}
      </div>
    </>
  );
  return (
    <>
      <Section title="People" lead={ROLES_EXPLAINED} actions={isOwner && <InviteButton onInvited={reload} />}>
        <ErrorNote error={error ?? setRole.error} />
        <ul className="card rows wrapping">
          {members.map((member) => (
            <li key={member.name}>
              {who(member.name)}
              {controls(member)}
            </li>
          ))}
          {outside.map((name) => (
            <li key={name}>{who(name)}</li>
          ))}
        </ul>
      </Section>
      {access && <OtherAccess access={access} onEnded={reload} />}
    </>
  );
}

const STILL_ADMIN = "An admin of the server has access to every project, member or not.";
const REMOVAL =
  "They and their agents lose access to this project. Open invitations end too, since they may hold one. Their changes stay.";
