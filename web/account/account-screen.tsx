import { useState } from "react";
import { useSession } from "../session.tsx";
import { savedTheme, setTheme, THEMES } from "../theme.ts";
import { Field, Page, Section, toast } from "../ui/index.ts";
import { Everyone } from "./everyone.tsx";
import { PasswordForm, ProviderButton } from "./forms.tsx";
import { SignOutButton } from "./sign-out.tsx";

export default function AccountScreen() {
  const { person, provider } = useSession();
  const [saves, setSaves] = useState(0);
  function onSaved() {
    setSaves(saves + 1);
    toast("Password saved.");
  }
  return (
    <Page
      title="Account"
      lead={`Signed in as ${person?.name}${person?.admin ? ", an admin of this server" : ""}.`}
      actions={person && <SignOutButton person={person} />}
    >
      <div className="narrow">
        <Field
          label="Appearance"
          options={THEMES}
          defaultValue={savedTheme()}
          onChange={({ target }) => setTheme(target.value)}
        />
      </div>
      {person?.mayCreateProjects && (
        <Section
          title="Password"
          lead={
            person.hasPassword
              ? "A new one signs you out everywhere else."
              : "Set one, to sign in without a link."
          }
        >
          <div className="narrow">
            <PasswordForm key={saves} onDone={onSaved} />
          </div>
        </Section>
      )}
      {person?.mayCreateProjects && provider && (
        <Section title="Single sign-on" lead="Link your account there, to sign in with it from now on.">
          <div className="narrow stack">
            <ProviderButton verb="Link" returnTo="/account" />
          </div>
        </Section>
      )}
      {person?.admin && <Everyone />}
    </Page>
  );
}
