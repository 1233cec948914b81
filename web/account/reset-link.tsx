import { useState } from "react";
import type { OneTimeLink } from "../../src/api/sign-in.ts";
import { cairn } from "../cairn.ts";
import { Button, CopyBox, Dialog, Form, RelativeTime } from "../ui/index.ts";

/** For the admin, when someone has forgotten their password. */
export function ResetLinkButton({ name }: { name: string }) {
  const [dialog, setDialog] = useState<{ link?: OneTimeLink }>();
  const create = async () => setDialog({ link: await cairn.account.resetLink(name) });
  return (
    <>
      <Button aria-label={`Reset password of ${name}`} onClick={() => setDialog({})}>
        Reset password
      </Button>
      {dialog && (
        <Dialog title={`Reset the password of ${name}`} onClose={() => setDialog(undefined)}>
          {dialog.link ? (
            <>
              <p>
                Send this link to {name} alone: whoever opens it is signed in as them. It works once, and
                expires <RelativeTime time={dialog.link.expiresAt} />.
              </p>
              <CopyBox label="Reset link" text={dialog.link.url} />
            </>
          ) : (
            <Form submit="Create link" onSubmit={create}>
              <p>They choose a new password through a link. The old one works until they use it.</p>
            </Form>
          )}
        </Dialog>
      )}
    </>
  );
}
