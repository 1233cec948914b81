import { Link } from "wouter";
import { subjectOf } from "../../src/model/describe.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { RelativeTime } from "../ui/index.ts";
import { changeUrl, projectUrl } from "../urls.ts";
import { Byline } from "./byline.tsx";

const MAX_LISTED = 6;

/** Who made the latest of the changes that a diff sums up. */
export function ChangesBetween({ from, to }: { from: number; to: number }) {
  const { project, name } = useProject();
  const { data } = useProjectQuery(["changes between", from, to], () =>
    project.log({ since: from, before: to + 1, limit: MAX_LISTED, maxPaths: 0 }),
  );
  return (
    <ol className="card rows changes-between" aria-label="Changes">
      {data?.changes.map(({ seq, actor, message, time }) => (
        <li key={seq}>
          <Byline actor={actor} run={null} />
          <Link href={changeUrl(name, seq)} className="quiet-link truncate">
            {subjectOf(message)}
          </Link>
          <span className="muted small">
            <RelativeTime time={time} />
          </span>
        </li>
      ))}
      {to - from > MAX_LISTED && data && (
        <li>
          <Link href={projectUrl(name)}>{to - from - MAX_LISTED} more in Activity</Link>
        </li>
      )}
    </ol>
  );
}
