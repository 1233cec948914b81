import { CircleAlert } from "lucide-react";
import { CairnError } from "../../src/client/browser.ts";
import { describeViolation, plainError } from "./plain-error.ts";

const MAX_LISTED = 10;

/** An error's cause and next step. Renders nothing without an error. */
export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null;
  const { message, hint } = plainError(error);
  const { violations = [] } = CairnError.from(error);
  const details = violations.slice(1, MAX_LISTED).map(describeViolation);
  const unlisted = violations.length - MAX_LISTED;
  return (
    <div className="error-note" role="alert">
      <CircleAlert />
      <div>
        <p>{message}</p>
        {[...new Set(details)].map((line) => (
          <p key={line}>{line}</p>
        ))}
        {unlisted > 0 && <p>And {unlisted} more.</p>}
        {hint && <p className="muted">{hint}</p>}
      </div>
    </div>
  );
}
