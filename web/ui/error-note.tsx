import { CircleAlert } from "lucide-react";
import { CairnError } from "../../src/client/browser.ts";
import { unavailable } from "../../src/model/errors.ts";
import { isConnectionError } from "../connection.ts";

const MAX_LISTED = 10;
/** Hints that name a command, an option or a route are for other doors. */
const FOR_PROGRAMS = /`|--\w|\/api\//;
const LOST = unavailable("The server cannot be reached, so this may not have gone through.");

/** An error's cause and next step. Renders nothing without an error. */
export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null;
  const { message, hint, violations = [] } = isConnectionError(error) ? LOST : CairnError.from(error);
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
        {!FOR_PROGRAMS.test(hint) && <p className="muted">{hint}</p>}
      </div>
    </div>
  );
}
