import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { useSession } from "../session.tsx";
import { useSearchParams } from "../urls.ts";
import { ProviderButton, SignInForm } from "./forms.tsx";
import { Gate } from "./gate.tsx";

const PROBLEMS = new Map([
  ["forbidden", "That account has no access here. Ask an owner of a project for an invitation."],
  ["not-found", "The invitation has been used, or has expired. Ask for a new one."],
  ["exists", "That account, or its name, belongs to someone else here. Nothing has changed."],
]);

/** Stands in for any screen until someone is signed in, so that a shared link still leads where it should. */
export function SignInScreen() {
  const { person } = useSession();
  const problem = useSearchParams().get("problem");
  const returnTo = problem ? "/" : location.pathname + location.search;
  return (
    <Gate title="Sign in to Cairn">
      {problem && (
        <p className="error-note" role="alert">
          {PROBLEMS.get(problem) ?? "Signing in with the provider did not work. Try again."}
        </p>
      )}
      {person ? (
        <Link href="/" className="button primary">
          Go on as {person.name}
        </Link>
      ) : (
        <>
          <SignInForm onDone={() => problem && navigate("/", { replace: true })} />
          <ProviderButton returnTo={returnTo} />
          <p className="muted small">
            New here? Ask the owner of a project for an invitation. Forgot your password? The admin of this
            server can send you a link to choose a new one.
          </p>
          <details className="muted small">
            <summary>I am the admin</summary>
            Run <code>cairn web</code> for a link that needs no password.
          </details>
        </>
      )}
    </Gate>
  );
}
