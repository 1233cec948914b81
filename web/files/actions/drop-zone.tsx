import { Upload } from "lucide-react";
import { createContext, type DragEvent, type ReactNode, use, useRef, useState } from "react";
import { joinPath, splitPath } from "../../../src/model/paths.ts";
import { Button } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { readDrop, type Selection } from "./dropped.ts";
import { UploadDialog } from "./upload-dialog.tsx";

const Pick = createContext<(files: File[]) => void>(() => {});

/** Takes dropped files into the folder under the pointer, or else the one at or above `path`. */
export function DropZone({ path, children }: { path: string; children: ReactNode }) {
  const { canEdit, listings } = useFiles();
  const [target, setTarget] = useState<string>();
  const [selection, setSelection] = useState<Promise<Selection>>();
  const here = () => (listings.get(path)?.self?.kind === "folder" ? path : splitPath(path)[0]);
  const folderOf = ({ target }: DragEvent) =>
    (target as Element).closest<HTMLElement>("[data-folder]")?.dataset.folder ?? here();
  // The browser would otherwise leave the app to show the file.
  function accepts(event: DragEvent): boolean {
    if (!event.dataTransfer.types.includes("Files")) return false;
    event.preventDefault();
    event.stopPropagation();
    return canEdit && !selection;
  }
  const pick = (files: File[]) =>
    setSelection(
      Promise.resolve({
        files: files.map((file) => ({ path: joinPath(here(), file.name), file })),
        leftOut: [],
      }),
    );
  return (
    <div
      className="files"
      onDragOverCapture={(event) => accepts(event) && setTarget(folderOf(event))}
      onDragLeaveCapture={({ currentTarget, relatedTarget }) =>
        currentTarget.contains(relatedTarget as Node) || setTarget(undefined)
      }
      onDropCapture={(event) => {
        setTarget(undefined);
        if (accepts(event)) setSelection(readDrop(event.dataTransfer, folderOf(event)));
      }}
    >
      <Pick value={pick}>{children}</Pick>
      {target !== undefined && (
        <div className="drop-hint">
          <p>Drop to add to {target || "the project"}</p>
        </div>
      )}

      {selection && <UploadDialog selection={selection} onClose={() => setSelection(undefined)} />}
    </div>
  );
}

export function UploadButton() {
  const pick = use(Pick);
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button icon={Upload} onClick={() => input.current?.click()}>
        Upload
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          if (target.files?.length) pick([...target.files]);
          target.value = "";
        }}
      />
    </>
  );
}
