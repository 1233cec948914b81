import { CircleAlert } from "lucide-react";
import { CairnError } from "../../src/client/browser.ts";
import { plainError } from "./plain-error.ts";

const MAX_LISTED = 10;

/** An error's cause and next step. Renders nothing without an error. */
export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null;
  const { message, hint } = plainError(error);
  const { violations = [] } = CairnError.from(error);
  const details = violations.map(({ path, detail }) => `${path}: ${detail}`);
  return (
    <div className="error-note" role="alert">
      <CircleAlert />
      <div>
        <p>{message}</p>
        {details.length > 1 && (
          <ul>
            {details.slice(0, MAX_LISTED).map((line) => (
              <li key={line}>{line}</li>
            ))}
          </ul>
        )}
        {hint && <p className="muted">{hint}</p>}
      </div>
    </div>
  );
}
