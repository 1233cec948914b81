import { hasCode } from "../../src/model/errors.ts";
import { CommentButtons, WithComments } from "../comments/comments-panel.tsx";
import { FolderComments, useOpenCommentCount } from "../comments/folder-comments.tsx";
import { useFileComments } from "../comments/use-comments.ts";
import { useProject } from "../project-context.tsx";
import type { FilePlace } from "../urls.ts";
import { Actions } from "./actions/actions.tsx";
import { DraftNotes } from "./draft-notes.tsx";
import { useFiles, useListed } from "./files-context.ts";
import { BlameView } from "./history/blame-view.tsx";
import { DeletedView } from "./history/deleted-view.tsx";
import { HistoryView } from "./history/history-view.tsx";
import { Missing } from "./history/missing.tsx";
import { PastBanner } from "./history/past-banner.tsx";
import { PaneHeader } from "./pane-header.tsx";
import { PaneTabs, tabsOf } from "./pane-tabs.tsx";
import { FileView, viewOfLines } from "./views/file-view.tsx";
import { FolderView } from "./views/folder-view.tsx";
import { Waiting } from "./waiting.tsx";

/** One file or folder, in whichever view the address asks for. */
export function Pane({ path, ...place }: FilePlace & { path: string }) {
  const { at } = useFiles();
  const { head } = useProject();
  const listed = useListed(path);
  const { self, seq = 0, error } = listed ?? {};
  const isFolder = self?.kind === "folder";
  const inFolder = useOpenCommentCount(path, isFolder && at === undefined);
  const hasCommentsTab = isFolder && at === undefined && (inFolder > 0 || place.view === "comments");
  const tabs = self
    ? { ...tabsOf(self, at), ...(hasCommentsTab && { comments: `Comments (${inFolder})` }) }
    : {};
  const asked = place.view ?? (self && place.line ? viewOfLines(self) : "");
  const view = Object.hasOwn(tabs, asked) ? asked : "";
  // Threads are placed at the head, in the file's content. They outlive the file.
  const isCommentable =
    listed !== undefined && !isFolder && at === undefined && ["", "source", "text"].includes(view);
  const comments = useFileComments(path, seq, isCommentable);
  const { active } = comments.commenting;
  const target = {
    page: place.page ?? active?.page ?? undefined,
    cell: place.cell ?? active?.cell ?? undefined,
  };

  function body() {
    if (view === "comments")
      return (
        <div className="pane-body">
          <FolderComments path={path} />
        </div>
      );
    if (view === "history") return <HistoryView path={path} seq={seq} />;
    if (view === "deleted") return <DeletedView path={path} seq={seq} />;
    if (view === "authors") return <BlameView path={path} seq={seq} />;
    if (listed && self?.kind === "folder") return <FolderView path={path} listed={listed} />;
    if (self) return <FileView {...place} {...target} file={self} seq={seq} view={view} />;
    if (hasCode(error, "not-found") && (at ?? head) <= head) return <Missing path={path} seq={seq} />;
    return <Waiting error={error} />;
  }
  return (
    <>
      <PaneHeader path={path}>
        {self && isCommentable && <CommentButtons comments={comments} />}
        {self && <Actions entry={self} seq={seq} />}
      </PaneHeader>
      {at !== undefined && at <= head && <PastBanner path={path} at={at} canRestore={self !== undefined} />}
      <DraftNotes path={path} />
      {self && <PaneTabs entry={self} seq={seq} tabs={tabs} view={view} />}
      <WithComments path={path} comments={comments}>
        {body()}
      </WithComments>
    </>
  );
}
