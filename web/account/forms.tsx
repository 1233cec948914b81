import { cairn } from "../cairn.ts";
import { useSession } from "../session.tsx";
import { Button, ErrorNote, Field, Form, useAction } from "../ui/index.ts";

/** Phones type a curled apostrophe, and keyboards a straight one. */
export const toPersonName = (typed = "") => typed.trim().replace(/[‘’]/g, "'").replace(/\s+/g, " ");

export function NameField({ hint }: { hint?: string }) {
  return <Field label="Name" name="name" hint={hint} autoComplete="username" required maxLength={64} />;
}

export function NewPasswordField() {
  return (
    <Field
      label="New password"
      name="password"
      type="password"
      hint="At least 10 characters."
      autoComplete="new-password"
      required
      minLength={10}
    />
  );
}

export function SignInForm({ onDone }: { onDone?(): void }) {
  const { refresh } = useSession();
  return (
    <Form
      submit="Sign in"
      onSubmit={({ name = "", password = "" }) =>
        cairn.account.signIn(toPersonName(name), password).then(refresh).then(onDone)
      }
    >
      <NameField />
      <Field label="Password" name="password" type="password" autoComplete="current-password" required />
    </Form>
  );
}

export function PasswordForm({ onDone }: { onDone(): void }) {
  const { person, refresh } = useSession();
  return (
    <Form
      submit="Save password"
      onSubmit={({ password = "", current }) =>
        cairn.account.setPassword({ password, current }).then(refresh).then(onDone)
      }
    >
      <input hidden readOnly autoComplete="username" value={person?.name} />
      {person?.hasPassword && (
        <Field
          label="Current password"
          name="current"
          type="password"
          autoComplete="current-password"
          hint="Not needed if you came in by a one-time link."
        />
      )}
      <NewPasswordField />
    </Form>
  );
}

/** Leads to the OpenID Connect provider, if the server has one. */
export function ProviderButton({
  verb = "Continue",
  ...options
}: {
  verb?: string;
  invitation?: string;
  returnTo?: string;
}) {
  const { provider } = useSession();
  const { run, error } = useAction(async () =>
    location.assign((await cairn.account.startWithProvider(options)).url),
  );
  return (
    provider && (
      <>
        <Button onClick={run}>
          {verb} with {provider}
        </Button>
        <ErrorNote error={error} />
      </>
    )
  );
}
