import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import type { Consent, ConsentRequest } from "../../src/api/oauth.ts";
import { cairn } from "../cairn.ts";
import { ONCE } from "../queries.ts";
import { ROLE_NAMES } from "../roles.ts";
import { useSession } from "../session.tsx";
import { Button, ErrorNote, Field, Form, useAction } from "../ui/index.ts";
import { Gate } from "./gate.tsx";

const ROLE_HINTS = {
  read: "It can read and search all files in these projects, and their history.",
  write: "It can read, change and delete files in these projects. You can undo its changes.",
};

/** Without `consent`, the answer is no. */
async function answer(consent?: Consent): Promise<void> {
  const { url } = await cairn.call("answerConsentRequest", { body: { query: location.search, consent } });
  location.replace(url);
}

/** Where an MCP client sends a person to ask for access. The browser leaves it only by a click, so it redirects for nobody. */
export default function ConsentScreen() {
  const { data: request, error } = useQuery({
    ...ONCE,
    queryKey: ["consent", location.search],
    queryFn: () => cairn.call("readConsentRequest", { body: { query: location.search } }),
  });
  if (error) {
    return (
      <Gate title="This request does not work">
        <ErrorNote error={error} />
        <Link href="/" className="button">
          Go to Cairn
        </Link>
      </Gate>
    );
  }
  if (!request) return null;
  return request.problem ? (
    <Gate title={`${request.name} cannot connect`} lead={request.problem}>
      <Form submit={`Go back to ${request.redirectHost}`} onSubmit={() => answer()} />
    </Gate>
  ) : (
    <Question request={request} />
  );
}

function Question({ request }: { request: ConsentRequest }) {
  const { person, projects } = useSession();
  const deny = useAction(() => answer());
  return (
    <Gate title={`Connect ${request.name}?`} lead={`It asks to work in Cairn for you, ${person?.name}.`}>
      <Parties request={request} />
      {projects.length > 0 ? (
        <ConsentForm request={request} />
      ) : (
        <p className="muted">You have no project to give it. Ask an owner for an invitation.</p>
      )}
      <Button onClick={deny.run}>Deny</Button>
      <ErrorNote error={deny.error} />
    </Gate>
  );
}

function Parties({ request: { name, publisher, redirectHost, isLocal } }: { request: ConsentRequest }) {
  return (
    <>
      <dl className="parties">
        <dt>Who asks</dt>
        <dd>
          <strong>{name}</strong>
          <p className="muted small">
            {publisher ? `As described by ${publisher}` : "It chose this name itself. Nobody has checked it."}
          </p>
        </dd>
        <dt>Access goes to</dt>
        <dd>
          <strong>{isLocal ? "A program on this computer" : redirectHost}</strong>
          {isLocal && <p className="muted small">{redirectHost}</p>}
        </dd>
      </dl>
      <p className="notice small">
        {isLocal
          ? "Any program on this computer can ask under this name. Allow it only if you have just started this yourself."
          : `Allow it only if you have just started this yourself, at ${redirectHost}.`}
      </p>
    </>
  );
}

/** No project is chosen beforehand, so one stray click gives nothing away. */
function ConsentForm({ request }: { request: ConsentRequest }) {
  const { projects } = useSession();
  const [chosen, setChosen] = useState<string[]>([]);
  const [role, setRole] = useState<Consent["role"]>("read");
  const toggle = (name: string) =>
    setChosen(chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name]);
  return (
    <Form submit="Allow" onSubmit={({ name = "" }) => answer({ name: name.trim(), role, projects: chosen })}>
      <fieldset className="choices">
        <legend>Projects</legend>
        <div>
          {projects.map((project) => (
            <label key={project.name} className="row">
              <input
                type="checkbox"
                checked={chosen.includes(project.name)}
                required={chosen.length === 0}
                onChange={() => toggle(project.name)}
              />
              <span className="grow">{project.title ?? project.name}</span>
              {project.role === "read" && <span className="muted small">you can only read</span>}
            </label>
          ))}
        </div>
      </fieldset>
      <Field
        label="Role"
        hint={ROLE_HINTS[role]}
        options={Object.fromEntries(request.roles.map((one) => [one, ROLE_NAMES[one]]))}
        value={role}
        onChange={({ target }) => setRole(target.value as Consent["role"])}
      />
      <Field
        label="Name"
        name="name"
        hint="Shown beside its changes, and in each project's agents, where you can revoke it."
        defaultValue={request.name}
        autoComplete="off"
        required
        maxLength={64}
      />
    </Form>
  );
}
