import type { Conflict } from "../../src/client/browser.ts";
import { Rest, SHOWN, Words } from "../activity/undo-obstacles.tsx";

/** Why one file of a proposal cannot land. */
export function ConflictNote({ conflict }: { conflict?: Conflict }) {
  if (!conflict) return null;
  const { reason, clashes = [], moreClashes = 0 } = conflict;
  return (
    <div className="notice conflict-note">
      <p>
        <strong>This file cannot be accepted: it clashes with a change made since.</strong>{" "}
        {clashes.length === 0 && reason}
      </p>
      {clashes.slice(0, SHOWN).map(({ where, theirs, mine }) => (
        <p key={`${where} ${mine}`}>
          <strong>{where}</strong> is now <Words text={theirs} />, and the proposal would make it{" "}
          <Words text={mine} />
        </p>
      ))}
      <Rest count={clashes.length + moreClashes} noun="more place" />
      <p>Reject it and say what should stand, so that its author can propose it again.</p>
    </div>
  );
}
