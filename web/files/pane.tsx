import { PencilLine } from "lucide-react";
import { useEffect } from "react";
import { Link } from "wouter";
import type { FolderEntry } from "../../src/client/browser.ts";
import { hasCode } from "../../src/model/errors.ts";
import { useProject } from "../project-context.tsx";
import { formatSize, RelativeTime, useLoad } from "../ui/index.ts";
import { changeUrl, type FilePlace, useFilePlace } from "../urls.ts";
import { Actions } from "./actions/actions.tsx";
import { useFiles, useListed } from "./files-context.ts";
import { BlameView } from "./history/blame-view.tsx";
import { DeletedView } from "./history/deleted-view.tsx";
import { HistoryView } from "./history/history-view.tsx";
import { Missing } from "./history/missing.tsx";
import { PastBanner } from "./history/past-banner.tsx";
import { isText } from "./kinds.ts";
import { PaneHeader } from "./pane-header.tsx";
import { FileView, viewOfLines, viewsOf } from "./views/file-view.tsx";
import { FolderView } from "./views/folder-view.tsx";
import { Waiting } from "./waiting.tsx";

/** One file or folder, in whichever view the address asks for. */
export function Pane({ path, ...place }: FilePlace & { path: string }) {
  const { listings, at } = useFiles();
  const { isLive } = useProject();
  const listed = useListed(path);
  useEffect(() => void (isLive && listings.retry()), [listings, isLive]);
  const { self, seq = 0, error } = listed ?? {};
  const tabs = self ? tabsOf(self, at) : {};
  const asked = place.view ?? (self && place.line ? viewOfLines(self) : "");
  const view = Object.hasOwn(tabs, asked) ? asked : "";

  function body() {
    if (view === "history") return <HistoryView path={path} seq={seq} />;
    if (view === "deleted") return <DeletedView path={path} seq={seq} />;
    if (view === "authors") return <BlameView path={path} seq={seq} />;
    if (listed && self?.kind === "folder") return <FolderView path={path} listed={listed} />;
    if (self) return <FileView {...place} file={self} seq={seq} view={view} />;
    if (hasCode(error, "not-found")) return <Missing path={path} seq={seq} />;
    return <Waiting error={error} />;
  }
  return (
    <>
      <PaneHeader path={path}>{self && <Actions entry={self} seq={seq} />}</PaneHeader>
      {at !== undefined && <PastBanner path={path} at={at} canRestore={self !== undefined} />}
      <DraftNotes path={path} />
      {self && <Tabs entry={self} seq={seq} tabs={tabs} view={view} />}
      {body()}
    </>
  );
}

function tabsOf(entry: FolderEntry, at?: number): Record<string, string> {
  if (entry.kind === "folder")
    return { "": "Contents", history: "History", ...(at === undefined && { deleted: "Deleted files" }) };
  return { ...viewsOf(entry), history: "History", ...(isText(entry) && { authors: "Who wrote what" }) };
}

function Tabs(props: { entry: FolderEntry; seq: number; tabs: Record<string, string>; view: string }) {
  const { entry, seq, tabs, view } = props;
  const { project, name } = useProject();
  const { urlOf } = useFiles();
  const { page } = useFilePlace();
  const { path, size } = entry;
  const { data } = useLoad(
    () => project.log({ path: path || undefined, before: seq + 1, limit: 1, maxPaths: 0 }),
    [seq],
  );
  const last = data?.changes[0];
  return (
    <div className="pane-tabs">
      <nav aria-label="Views">
        {Object.entries(tabs).map(([key, label]) => (
          <Link
            key={key}
            href={urlOf(path, { page, view: key || undefined })}
            aria-current={key === view && "page"}
          >
            {label}
          </Link>
        ))}
      </nav>
      <span className="muted small truncate">
        {last && (
          <Link href={changeUrl(name, last.seq)}>
            {last.actor.name}, <RelativeTime time={last.time} />
          </Link>
        )}
        {last && size !== undefined && ` · ${formatSize(size)}`}
      </span>
    </div>
  );
}

/** Drafts at or inside a path. Those of new or deleted files could be found in no other way. */
function DraftNotes({ path }: { path: string }) {
  const { drafts, canEdit, urlOf } = useFiles();
  const { data = [] } = useLoad(() => drafts.paths(), [drafts]);
  const inside = data.filter((draft) => canEdit && `${draft}/`.startsWith(path && `${path}/`));
  return inside.slice(0, 5).map((draft) => (
    <p key={draft} className="banner warning">
      <PencilLine />
      <span className="grow">
        You have an unsaved draft of <bdi>{draft === path ? "this file" : draft}</bdi>.
      </span>
      <Link href={urlOf(draft, { view: "edit" })}>Continue editing</Link>
    </p>
  ));
}
