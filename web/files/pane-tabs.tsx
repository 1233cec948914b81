import { Link } from "wouter";
import type { FolderEntry } from "../../src/client/browser.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { formatSize, RelativeTime, Tabs } from "../ui/index.ts";
import { changeUrl, useFilePlace } from "../urls.ts";
import { useFiles } from "./files-context.ts";
import { isText } from "./kinds.ts";
import { viewsOf } from "./views/file-view.tsx";

/** The words for each `view` that a file or folder has. */
export function tabsOf(entry: FolderEntry, at?: number): Record<string, string> {
  if (entry.kind === "folder")
    return { "": "Contents", history: "History", ...(at === undefined && { deleted: "Deleted files" }) };
  return { ...viewsOf(entry), history: "History", ...(isText(entry) && { authors: "Who wrote what" }) };
}

/** The views of a file or folder, and who changed it last. */
export function PaneTabs(props: {
  entry: FolderEntry;
  seq: number;
  tabs: Record<string, string>;
  view: string;
}) {
  const { entry, seq, tabs, view } = props;
  const { project, name } = useProject();
  const { urlOf } = useFiles();
  const { page } = useFilePlace();
  const { path, size } = entry;
  const { data } = useProjectQuery(["last change", path, seq], () =>
    project.log({ path: path || undefined, before: seq + 1, limit: 1, maxPaths: 0 }),
  );
  const last = data?.changes[0];
  return (
    <div className="pane-tabs">
      <Tabs
        label="Views"
        tabs={tabs}
        current={view}
        hrefOf={(key) => urlOf(path, { page, view: key || undefined })}
      />
      <span className="muted small truncate">
        {last && (
          <Link className="quiet-link" href={changeUrl(name, last.seq)}>
            {last.actor.name}, <RelativeTime time={last.time} />
          </Link>
        )}
        {last && size !== undefined && ` · ${formatSize(size)}`}
      </span>
    </div>
  );
}
