import { useState } from "react";
import type { Member, Role } from "../../src/client/browser.ts";
import { ROLE_NAMES } from "../roles.ts";
import { Button, Options, useAction } from "../ui/index.ts";

/** An arrow key changes a menu's value at once, so the role itself waits for a button. */
export function RoleMenu({ member, onChange }: { member: Member; onChange(role: Role): Promise<void> }) {
  const [picked, setPicked] = useState<Role>();
  const role = picked ?? member.role;
  const save = useAction(() => onChange(role).finally(() => setPicked(undefined)));
  return (
    <>
      <select
        aria-label={`Role of ${member.name}`}
        value={role}
        onChange={({ target }) => setPicked(target.value as Role)}
      >
        <Options of={ROLE_NAMES} />
      </select>
      {role !== member.role && (
        <Button variant="primary" disabled={save.busy} onClick={save.run}>
          Change role
        </Button>
      )}
    </>
  );
}
