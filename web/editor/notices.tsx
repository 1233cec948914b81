import { Info, TriangleAlert } from "lucide-react";
import type { MouseEvent } from "react";
import { hasCode } from "../../src/model/errors.ts";
import { Waiting } from "../files/waiting.tsx";
import { Button } from "../ui/index.ts";
import type { EditSession } from "./edit-session.ts";
import { Unwritable } from "./encodings.ts";

/** Ignores the second half of a double click. */
export const once = (act: () => unknown) => (event: MouseEvent) => event.detail < 2 && act();

/** What the person must know about their draft, their last save and other people's edits. */
export function Notices({ session }: { session: EditSession }) {
  const { clash, notice, error, isUnkept, isSaving } = session.state;
  const isOffline = hasCode(error, "unavailable");
  return (
    <>
      {(isOffline || isUnkept) && (
        <p className="banner warning" role="alert">
          <TriangleAlert />
          {isUnkept
            ? "This browser cannot keep a draft. Save before you leave."
            : "The server cannot be reached. Your draft is safe in this browser."}
        </p>
      )}
      {error instanceof Unwritable ? (
        <div className="banner warning" role="alert">
          <TriangleAlert />
          <p className="grow">
            {error.message} Unicode has every character, and nearly all programs read it.
          </p>
          <Button onClick={() => session.save(true)}>Save as Unicode</Button>
        </div>
      ) : (
        !isOffline && Boolean(error) && <Waiting error={error} />
      )}
      <div role="status">
        {notice && !clash && (
          <p className="banner">
            <Info />
            {notice}
          </p>
        )}
      </div>
      {clash && (
        <div className="banner warning" role="alert">
          <TriangleAlert />
          <p className="grow">
            <strong>{clash.who} changed this file while you were editing.</strong> {clash.reason}
          </p>
          <Button onClick={once(() => session.swapSides())}>
            {clash.setAside === undefined ? "Use theirs everywhere" : "Bring mine back"}
          </Button>
          <Button variant="primary" disabled={isSaving} onClick={once(() => session.save())}>
            Save your side
          </Button>
        </div>
      )}
    </>
  );
}
