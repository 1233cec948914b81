import { ChevronLeft, ChevronRight, History } from "lucide-react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { LabelBadges } from "../../labels/labels.tsx";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { Button, RelativeTime } from "../../ui/index.ts";
import { changeUrl, fileUrl, useFilePlace } from "../../urls.ts";
import { RestoreButton } from "./restore-dialog.tsx";

/** Says that the past is on screen, and leads through it and out of it. */
export function PastBanner({ path, at, canRestore }: { path: string; at: number; canRestore: boolean }) {
  const { project, name, head } = useProject();
  const { view } = useFilePlace();
  const { data } = useProjectQuery(["change at", at], () =>
    project.log({ since: Math.max(at - 1, 0), before: at + 1, maxPaths: 0 }),
  );
  const change = data?.changes[0];
  const goTo = (at: number) => navigate(fileUrl(name, path, { at, view }));
  return (
    <div className="banner warning">
      <History />
      <p className="grow">
        As it was at <Link href={changeUrl(name, at)}>change {at}</Link>
        {change && (
          <>
            , by {change.actor.name} <RelativeTime time={change.time} />
          </>
        )}
        .
      </p>
      <LabelBadges seq={at} />
      <div className="row">
        <Button
          variant="ghost"
          icon={ChevronLeft}
          aria-label="One change earlier"
          disabled={at <= 1}
          onClick={() => goTo(at - 1)}
        />
        <Button
          variant="ghost"
          icon={ChevronRight}
          aria-label="One change later"
          disabled={at >= head}
          onClick={() => goTo(at + 1)}
        />
        {canRestore && <RestoreButton label="Restore this version" path={path} at={at} />}
        <Link className="button" href={fileUrl(name, path)}>
          Back to now
        </Link>
      </div>
    </div>
  );
}
