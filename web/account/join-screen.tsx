// biome-ignore-all lint/correctness/useHookAtTopLevel: `useLink` is a call of the SDK, not a hook
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "wouter";
import { navigate, useLocationProperty } from "wouter/use-browser-location";
import type { LinkPurpose, LinkUse } from "../../src/api/sign-in.ts";
import { hasCode } from "../../src/model/errors.ts";
import { cairn } from "../cairn.ts";
import { ONCE } from "../queries.ts";
import { ROLE_NAMES } from "../roles.ts";
import { useSession } from "../session.tsx";
import { Button, ErrorNote, Form } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import {
  NameField,
  NewPasswordField,
  PasswordForm,
  ProviderButton,
  SignInForm,
  toPersonName,
} from "./forms.tsx";
import { Gate } from "./gate.tsx";

/** Where a one-time link leads. It is spent by a click, never by being opened, since mail scanners open links. */
export default function JoinScreen() {
  const secret = useLocationProperty(() => location.hash.slice(1));
  const { data, error } = useQuery({
    ...ONCE,
    queryKey: ["link", secret],
    queryFn: () => cairn.account.linkPurpose(secret),
  });
  if (error) {
    return (
      <Gate title="This link does not work">
        {hasCode(error, "not-found") ? (
          <p className="muted">It has been used, or has expired. Ask for a new one.</p>
        ) : (
          <ErrorNote error={error} />
        )}
        <Link href="/" className="button">
          Go to Cairn
        </Link>
      </Gate>
    );
  }
  if (!data) return null;
  const { from, invitation } = data;
  return invitation ? (
    <Invitation secret={secret} from={from} {...invitation} />
  ) : (
    <Welcome secret={secret} name={from} />
  );
}

function Welcome({ secret, name }: { secret: string; name: string }) {
  const { refresh } = useSession();
  const [needsPassword, setNeedsPassword] = useState(false);
  const enter = () => navigate("/", { replace: true });
  async function signIn() {
    await cairn.account.useLink({ secret });
    const { person } = await refresh();
    if (person?.mayCreateProjects && !person.hasPassword) setNeedsPassword(true);
    else enter();
  }
  return needsPassword ? (
    <Gate title="Choose a password" lead={`With it you can sign in as ${name} from any browser.`}>
      <PasswordForm onDone={enter} />
      <Button variant="ghost" onClick={enter}>
        Not now
      </Button>
    </Gate>
  ) : (
    <Gate title="Welcome to Cairn" lead="This link signs you in, once.">
      <Form submit={`Continue as ${name}`} onSubmit={signIn} />
    </Gate>
  );
}

type InvitationProps = NonNullable<LinkPurpose["invitation"]> & { secret: string; from: string };

function Invitation({ secret, from, project, role }: InvitationProps) {
  const { person, refresh } = useSession();
  const [hasAccount, setHasAccount] = useState(false);
  async function join(newcomer?: LinkUse["newcomer"]) {
    await cairn.account.useLink({ secret, newcomer });
    await refresh();
    navigate(projectUrl(project), { replace: true });
  }
  return (
    <Gate title={`Join ${project}`} lead={`${from} has invited you. Your role: ${ROLE_NAMES[role]}.`}>
      {person?.mayCreateProjects ? (
        <Form submit={`Join as ${person.name}`} onSubmit={() => join()} />
      ) : (
        <>
          {hasAccount ? (
            <SignInForm />
          ) : (
            <Form
              submit="Join"
              onSubmit={({ name = "", password = "" }) => join({ name: toPersonName(name), password })}
            >
              <NameField hint="Others see it beside your changes, and you sign in with it." />
              <NewPasswordField />
            </Form>
          )}
          <ProviderButton invitation={secret} returnTo={projectUrl(project)} />
          <Button variant="ghost" onClick={() => setHasAccount(!hasAccount)}>
            {hasAccount ? "I am new here" : "I already have an account"}
          </Button>
        </>
      )}
    </Gate>
  );
}
