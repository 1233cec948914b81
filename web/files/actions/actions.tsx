import { Download, FilePlus, FolderInput, Pencil, Trash2 } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import type { FolderEntry } from "../../../src/client/browser.ts";
import { splitPath } from "../../../src/model/paths.ts";
import { useProject } from "../../project-context.tsx";
import { Button } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { isEditable } from "../kinds.ts";
import { DeleteDialog, MoveDialog, NewFileDialog } from "./dialogs.tsx";
import { UploadButton } from "./drop-zone.tsx";

const DIALOGS = { move: MoveDialog, delete: DeleteDialog, new: NewFileDialog };

/** What can be done with a file or folder. A reader can only download it. */
export function Actions({ entry, seq }: { entry: FolderEntry; seq: number }) {
  const { project } = useProject();
  const { canEdit, urlOf, at } = useFiles();
  // The seq is the one that the person saw, so a later edit by someone else is never deleted unseen.
  const [open, setOpen] = useState<{ dialog: keyof typeof DIALOGS; seq: number }>();
  const show = (dialog: keyof typeof DIALOGS) => () => setOpen({ dialog, seq });
  const { path } = entry;
  const isFolder = entry.kind === "folder";
  const download = isFolder ? "Download as a zip" : "Download";
  const Open = open && DIALOGS[open.dialog];
  return (
    <>
      <a
        className="button ghost"
        href={project.downloadUrl(path, { at, zip: isFolder })}
        download={isFolder ? "" : splitPath(path)[1]}
        aria-label={download}
        title={download}
      >
        <Download />
      </a>
      {canEdit && path && (
        <>
          <Button variant="ghost" icon={FolderInput} aria-label="Rename or move" onClick={show("move")} />
          <Button variant="ghost" icon={Trash2} aria-label="Delete" onClick={show("delete")} />
        </>
      )}
      {canEdit && isFolder && (
        <>
          <UploadButton />
          <Button variant="primary" icon={FilePlus} onClick={show("new")}>
            New file
          </Button>
        </>
      )}
      {canEdit && isEditable(entry) && (
        <Link className="button primary" href={urlOf(path, { view: "edit" })}>
          <Pencil />
          Edit
        </Link>
      )}
      {Open && <Open path={path} seq={open.seq} onClose={() => setOpen(undefined)} />}
    </>
  );
}
