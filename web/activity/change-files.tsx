import { type ComponentProps, useState } from "react";
import { Link } from "wouter";
import { ChangeDiffs } from "../diff/change-diffs.tsx";
import { useProject } from "../project-context.tsx";
import { Disclosure, plural, ShowMore, useLimit } from "../ui/index.ts";
import { changeUrl } from "../urls.ts";
import type { LoggedChange } from "./use-feed.ts";

/** A change of more files than this shows their names, each with its diff on demand. */
const OPEN_UP_TO = 4;
const FIRST_NAMES = 100;

/** What one change did. `firstBytes` is how much text to show before being asked for more. */
export function ChangeFiles({
  change: { seq, paths, files },
  firstBytes = 2500,
}: {
  change: LoggedChange;
  firstBytes?: number;
}) {
  const { name } = useProject();
  const { limit, more } = useLimit(FIRST_NAMES);
  if (files <= OPEN_UP_TO) return <ChangeDiffs seq={seq} paths={paths} firstBytes={firstBytes} />;
  return (
    <div className="change-files">
      {paths.slice(0, limit).map((path) => (
        <FileRow key={path} seq={seq} path={path} firstBytes={firstBytes} />
      ))}
      <ShowMore more={limit < paths.length && more}>Show more files</ShowMore>
      {paths.length < files && (
        <Link href={changeUrl(name, seq)} className="small">
          See all {plural(files, "file")}
        </Link>
      )}
    </div>
  );
}

function FileRow(props: ComponentProps<typeof ChangeDiffs>) {
  const [isOpen, setOpen] = useState(false);
  return (
    <div>
      <Disclosure className="small" isOpen={isOpen} onToggle={() => setOpen(!isOpen)}>
        <span className="truncate">{props.path}</span>
      </Disclosure>
      {isOpen && <ChangeDiffs {...props} />}
    </div>
  );
}
