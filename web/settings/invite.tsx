import { UserPlus } from "lucide-react";
import { useState } from "react";
import type { OneTimeLink } from "../../src/api/sign-in.ts";
import type { Role } from "../../src/client/browser.ts";
import { useProject } from "../project-context.tsx";
import { ROLE_NAMES } from "../roles.ts";
import { Button, CopyBox, Dialog, Field, Form, RelativeTime } from "../ui/index.ts";

export const ROLES_EXPLAINED =
  "Readers can look and search. Editors can also change files. Owners also manage people and rules.";

export function InviteButton({ onInvited }: { onInvited?(): void }) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={UserPlus} onClick={() => setOpen(true)}>
        Invite a person
      </Button>
      {isOpen && (
        <Dialog title="Invite a person" onClose={() => setOpen(false)}>
          <Invite onInvited={onInvited} />
        </Dialog>
      )}
    </>
  );
}

function Invite({ onInvited }: { onInvited?(): void }) {
  const { project } = useProject();
  const [link, setLink] = useState<OneTimeLink>();
  return link ? (
    <>
      <p>
        Send this link to one person. It works once, and expires <RelativeTime time={link.expiresAt} />.
      </p>
      <CopyBox label="Invitation link" text={link.url} />
    </>
  ) : (
    <Form
      submit="Create link"
      onSubmit={({ role }) =>
        project
          .invite(role as Role)
          .then(setLink)
          .then(onInvited)
      }
    >
      <Field label="Role" name="role" options={ROLE_NAMES} defaultValue="write" hint={ROLES_EXPLAINED} />
    </Form>
  );
}
