import { Bot } from "lucide-react";
import { useState } from "react";
import { allPages, cairn } from "../cairn.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ROLE_NAMES } from "../roles.ts";
import { Avatar, Button, ConfirmButton, Empty, ErrorNote, RelativeTime, Section } from "../ui/index.ts";
import { ConnectAgentDialog } from "./connect-agent.tsx";

export function Agents() {
  const { name, role } = useProject();
  const [isConnecting, setConnecting] = useState(false);
  const {
    data: tokens,
    error,
    refetch,
  } = useProjectQuery(["tokens", isConnecting], async () => {
    const pages = await allPages((after) => cairn.tokens({ project: name, after, limit: 1000 }));
    return pages.flatMap((page) => page.tokens).sort((a, b) => b.createdAt.localeCompare(a.createdAt));
  });
  return (
    <Section
      title="Agents and their tokens"
      lead="Each token works for one person, and can never do more than they can."
      actions={
        <Button icon={Bot} onClick={() => setConnecting(true)}>
          Connect an agent
        </Button>
      }
    >
      {isConnecting && <ConnectAgentDialog onClose={() => setConnecting(false)} />}
      <ErrorNote error={error} />
      {tokens?.length === 0 && (
        <Empty
          icon={Bot}
          title={role === "owner" ? "No agent has access yet" : "You have no agents here yet"}
        />
      )}
      <ul className="card rows wrapping">
        {tokens?.map((token) => (
          <li key={token.id}>
            <Avatar actor={{ name: token.name, kind: token.for ? "agent" : "person" }} size={28} />
            <div className="grow">
              <strong>{token.name}</strong>{" "}
              <span className="muted">{token.for ? `for ${token.for}` : "personal token"}</span>
              <p className="muted small">
                {token.expiresAt ? (
                  <>
                    Expires <RelativeTime time={token.expiresAt} />
                  </>
                ) : (
                  "Does not expire"
                )}
                {token.paths && ` · writes only in ${token.paths.join(", ")}`}
              </p>
            </div>
            {token.for && <span className="badge">{ROLE_NAMES[token.role]}</span>}
            <ConfirmButton
              verb="Revoke"
              subject={`the token of ${token.name}`}
              onConfirm={() => cairn.revokeToken(token.id).then(() => refetch())}
            >
              <p>It loses this project at once, and so do any tokens that it made. Its changes stay.</p>
            </ConfirmButton>
          </li>
        ))}
      </ul>
      <p className="muted small">
        To connect an assistant such as ChatGPT or Claude, add <code>{location.origin}/mcp</code> to it as a
        connector.
      </p>
    </Section>
  );
}
