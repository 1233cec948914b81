import { useQuery } from "@tanstack/react-query";
import { allPages, cairn } from "../cairn.ts";
import { ROLE_NAMES } from "../roles.ts";
import { Avatar, ConfirmButton, ErrorNote, Section } from "../ui/index.ts";
import { ResetLinkButton } from "./reset-link.tsx";

/** For the admin. */
export function Everyone() {
  const {
    data: pages,
    error,
    refetch,
  } = useQuery({
    queryKey: ["people"],
    queryFn: () => allPages((after) => cairn.people({ after, limit: 1000 })),
  });
  return (
    <Section title="Everyone on this server" lead="Only you, as its admin, see this list.">
      <ErrorNote error={error} />
      <ul className="card rows wrapping">
        {pages
          ?.flatMap((page) => page.people)
          .map(({ name, admin, projects }) => (
            <li key={name}>
              <Avatar actor={{ name, kind: "person" }} size={28} />
              <div className="grow">
                <strong>{name}</strong>
                <p className="muted small">
                  {admin
                    ? "Admin of every project"
                    : projects.map((one) => `${one.name} (${ROLE_NAMES[one.role]})`).join(", ") ||
                      "In no project"}
                </p>
              </div>
              {!admin && <ResetLinkButton name={name} />}
              {!admin && (
                <ConfirmButton
                  verb="Remove"
                  subject={name}
                  onConfirm={() => cairn.removePerson(name).then(() => refetch())}
                >
                  <p>
                    They can no longer sign in. Their agents stop, and open invitations to their projects end.
                    Their changes stay, and you become the owner of what they alone owned.
                  </p>
                </ConfirmButton>
              )}
            </li>
          ))}
      </ul>
    </Section>
  );
}
