import type { Change } from "../../src/client/browser.ts";
import { describeRunId } from "../../src/model/describe.ts";
import { Avatar } from "../ui/index.ts";
import { isReadable } from "./runs.ts";

/** Who made a change, for whom, and in which run. */
export function Byline({ actor, run }: Pick<Change, "actor" | "run">) {
  const behalf = actor.for && `agent for ${actor.for}${actor.via ? `, via ${actor.via}` : ""}`;
  return (
    <span className="byline">
      <Avatar actor={actor} />
      <strong>{actor.name}</strong> {behalf && <span className="muted small">{behalf}</span>}{" "}
      {run && isReadable(run) && (
        <span className="badge truncate" title={run}>
          {describeRunId(run)}
        </span>
      )}
    </span>
  );
}
