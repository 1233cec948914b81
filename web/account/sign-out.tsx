import { LogOut } from "lucide-react";
import { useState } from "react";
import { cairn } from "../cairn.ts";
import { draftsOf, removeDraftsOf, type Writer } from "../editor/drafts.ts";
import { announceSignOut } from "../session.tsx";
import { Button, Dialog, ErrorNote, Field, Form, useAction } from "../ui/index.ts";

const CHOICES = { remove: "Remove them from this browser", keep: "Keep them until I sign in here again" };
const MAX_LISTED = 10;

export function SignOutButton({ person }: { person: Writer }) {
  const [drafts, setDrafts] = useState<string[]>();
  async function signOut(removesDrafts: boolean) {
    await cairn.account.signOut();
    announceSignOut();
    if (removesDrafts) await removeDraftsOf(person);
    // A fresh page holds nothing of what this person saw.
    location.assign("/sign-in");
  }
  const begin = useAction(async () => {
    const found = await draftsOf(person);
    if (found.length > 0) setDrafts(found);
    else await signOut(false);
  });
  return (
    <>
      <ErrorNote error={begin.error} />
      <Button icon={LogOut} onClick={begin.run}>
        Sign out
      </Button>
      {drafts && (
        <Dialog title="You have unsaved drafts" onClose={() => setDrafts(undefined)}>
          <Form submit="Sign out" onSubmit={({ choice }) => signOut(choice === "remove")}>
            <ul>
              {drafts.slice(0, MAX_LISTED).map((draft) => (
                <li key={draft}>{draft}</li>
              ))}
              {drafts.length > MAX_LISTED && <li>and {drafts.length - MAX_LISTED} more</li>}
            </ul>
            <Field
              label="These drafts"
              name="choice"
              options={CHOICES}
              defaultValue="keep"
              hint="Cairn shows them only to you. Remove them if others use this browser, since its storage holds them."
            />
          </Form>
        </Dialog>
      )}
    </>
  );
}
