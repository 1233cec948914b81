import { useState } from "react";
import type { IssuedToken } from "../../src/client/browser.ts";
import { fallBackTo } from "../../src/model/errors.ts";
import { foldName } from "../../src/model/paths.ts";
import { allPages, cairn } from "../cairn.ts";
import { useProject } from "../project-context.tsx";
import { CopyBox, Dialog, Field, Form, linesOf, type Values } from "../ui/index.ts";

const TOOLS = {
  claude: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  cursor: "Cursor",
  mcp: "An app that connects by MCP",
  "": "Another agent or script",
};
const ACCESS = { write: "Read and change files", read: "Only read" };
const LIFE_DAYS = { 1: "1 day", 30: "30 days", 90: "90 days", 365: "1 year" };
/** Where the one-line install puts `cairn`. */
const BIN = "$HOME/.local/lib/cairn/bin";

export function ConnectAgentDialog({ onClose }: { onClose(): void }) {
  const { name: project, mayWrite } = useProject();
  const [made, setMade] = useState<{ tool: string; issued: IssuedToken; isReplacement: boolean }>();
  async function connect({ name = "", tool = "", role, days, paths }: Values) {
    const issued = await cairn.createToken({
      name: name.trim(),
      projects: [project],
      role: role === "write" ? "write" : "read",
      ttlSeconds: Number(days) * 86_400,
      paths: linesOf(paths),
    });
    setMade({ tool, issued, isReplacement: await revokeEarlier(project, issued) });
  }
  return (
    <Dialog wide={made !== undefined} title="Connect an agent" onClose={onClose}>
      {made ? (
        <>
          {made.tool === "mcp" ? (
            <p>Paste this into the app's list of MCP servers.</p>
          ) : (
            <p>
              Paste this into a terminal where <strong>{made.issued.name}</strong> runs. It needs Git and
              curl, and makes a folder, <code>{project}</code>, for the agent to work in.
            </p>
          )}
          <CopyBox label="Line to paste" text={lineFor(project, made.tool, made.issued.token)} />
          <p className="muted small">
            The line holds the agent's token, which is shown only now. Treat it like a password.
            {made.isReplacement && ` The token that ${made.issued.name} had before has ended.`}
          </p>
        </>
      ) : (
        <Form submit="Get the line to paste" onSubmit={connect}>
          <Field
            label="Name"
            name="name"
            required
            maxLength={64}
            placeholder="analyst"
            autoComplete="off"
            hint="Shown beside everything that it changes. If you have an agent of this name here, its token is replaced."
          />
          <Field label="It runs in" name="tool" options={TOOLS} />
          <div className="fields">
            {mayWrite && <Field label="It may" name="role" options={ACCESS} />}
            <Field label="For" name="days" options={LIFE_DAYS} defaultValue="90" />
          </div>
          {mayWrite && (
            <Field
              label="Only change these folders"
              name="paths"
              rows={2}
              hint="Optional. One on each line. A line that starts with ! is an exception."
            />
          )}
        </Form>
      )}
    </Dialog>
  );
}

/** Ends this person's other tokens of the same agent in this project, and says whether there were any. */
async function revokeEarlier(project: string, issued: IssuedToken): Promise<boolean> {
  const pages = await allPages((after) => cairn.tokens({ project, after, limit: 1000 }));
  const earlier = pages
    .flatMap((page) => page.tokens)
    .filter((token) => token.id !== issued.id && token.for === issued.for && token.projects?.length === 1)
    .filter((token) => foldName(token.name) === foldName(issued.name));
  // One may have gone with the token that minted it.
  for (const { id } of earlier) await cairn.revokeToken(id).catch(fallBackTo(undefined, "not-found"));
  return earlier.length > 0;
}

/** A tool that `cairn setup` knows keeps a token in a file, so this one stays out of the shell's environment. */
function lineFor(project: string, tool: string, token: string): string {
  if (tool === "mcp")
    return JSON.stringify({
      url: `${location.origin}/mcp?project=${project}`,
      headers: { Authorization: `Bearer ${token}` },
    });
  const install = `curl -fsS '${location.origin}/install.sh' | sh && export PATH="${BIN}:$PATH"`;
  const access = `CAIRN_URL='${location.origin}' CAIRN_TOKEN=${token}`;
  // Pasted again, the line may start inside the checkout.
  const enter = `{ [ ! -d ${project} ] || cd ${project}; }`;
  const checkout = `export ${access} && cairn checkout ${project} && ${enter}`;
  return tool
    ? `${install} && (${checkout} && cairn setup ${tool}) && ${enter}`
    : `${install} && ${checkout}`;
}
