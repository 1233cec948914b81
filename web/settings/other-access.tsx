import { Link } from "wouter";
import type { Access } from "../../src/client/browser.ts";
import { cairn } from "../cairn.ts";
import { useProject } from "../project-context.tsx";
import { ROLE_NAMES } from "../roles.ts";
import { ConfirmButton, plural, RelativeTime, Section } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";

/** All that can read or write the project besides its people. Only an owner is told of any. */
export function OtherAccess({ access, onEnded }: { access: Access; onEnded(): void }) {
  const { project, name } = useProject();
  const { invitations = [], followers = [], tokens = [], webhooks = [] } = access;
  if ([invitations, followers, tokens, webhooks].every((list) => list.length === 0)) return null;
  const tab = (key: string, count: number, noun: string) =>
    count > 0 && (
      <li>
        <Link href={projectUrl(name, `/settings/${key}`)}>{plural(count, noun)}</Link>
      </li>
    );
  return (
    <Section title="Other access" lead="Whatever else can read or change this project.">
      <ul className="card rows wrapping">
        {invitations.map(({ id, role, from, expiresAt }) => (
          <li key={id}>
            <div className="grow">
              <strong>Open invitation</strong> <span className="muted">from {from}</span>
              <p className="muted small">
                Expires <RelativeTime time={expiresAt} />
              </p>
            </div>
            <span className="badge">{ROLE_NAMES[role]}</span>
            <ConfirmButton
              verb="Revoke"
              subject={`the invitation from ${from}`}
              onConfirm={() => project.revokeInvitation(id).then(onEnded)}
            >
              <p>Its link stops working at once.</p>
            </ConfirmButton>
          </li>
        ))}
        {followers.map((wiki) => (
          <li key={wiki}>
            <div className="grow">
              <strong>{wiki}</strong>
              <p className="muted small">A wiki that is kept up to date from this project</p>
            </div>
            <ConfirmButton
              verb="Unlink"
              subject={wiki}
              onConfirm={() => cairn.project(wiki).wiki.removeSource(name).then(onEnded)}
            >
              <p>It learns nothing more from this project. Its pages stay.</p>
            </ConfirmButton>
          </li>
        ))}
        {tab("agents", tokens.length, "token")}
        {tab("webhooks", webhooks.length, "webhook")}
      </ul>
    </Section>
  );
}
