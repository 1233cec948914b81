import { CornerLeftUp, Folder } from "lucide-react";
import { useEffect, useState } from "react";
import { splitPath } from "../../../src/model/paths.ts";
import { Button, Field } from "../../ui/index.ts";
import { useListed } from "../files-context.ts";

/** A form's field `folder`: click through the folders, or type a new one. `except` is not offered. */
export function FolderPicker({ start, except }: { start: string; except?: string }) {
  const [typed, setTyped] = useState(start);
  const [shown, setShown] = useState(start);
  useEffect(() => setTyped(shown), [shown]);
  const folders =
    useListed(shown)?.entries.filter(({ kind, path }) => kind === "folder" && path !== except) ?? [];
  return (
    <>
      <Field
        label="Folder"
        name="folder"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
        placeholder="The top of the project"
        hint="Pick one below, or type a new one."
        autoComplete="off"
      />
      <div className="card folder-picker">
        <Button
          variant="ghost"
          icon={CornerLeftUp}
          disabled={!shown}
          onClick={() => setShown(splitPath(shown)[0])}
        >
          Up
        </Button>
        {folders.map(({ path }) => (
          <Button key={path} variant="ghost" icon={Folder} onClick={() => setShown(path)}>
            <bdi className="truncate">{splitPath(path)[1]}</bdi>
          </Button>
        ))}
      </div>
    </>
  );
}
