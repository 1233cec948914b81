import { hasCode } from "../../src/model/errors.ts";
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
  const tabs = self ? tabsOf(self, at) : {};
  const asked = place.view ?? (self && place.line ? viewOfLines(self) : "");
  const view = Object.hasOwn(tabs, asked) ? asked : "";

  function body() {
    if (view === "history") return <HistoryView path={path} seq={seq} />;
    if (view === "deleted") return <DeletedView path={path} seq={seq} />;
    if (view === "authors") return <BlameView path={path} seq={seq} />;
    if (listed && self?.kind === "folder") return <FolderView path={path} listed={listed} />;
    if (self) return <FileView {...place} file={self} seq={seq} view={view} />;
    if (hasCode(error, "not-found") && (at ?? head) <= head) return <Missing path={path} seq={seq} />;
    return <Waiting error={error} />;
  }
  return (
    <>
      <PaneHeader path={path}>{self && <Actions entry={self} seq={seq} />}</PaneHeader>
      {at !== undefined && at <= head && <PastBanner path={path} at={at} canRestore={self !== undefined} />}
      <DraftNotes path={path} />
      {self && <PaneTabs entry={self} seq={seq} tabs={tabs} view={view} />}
      {body()}
    </>
  );
}
