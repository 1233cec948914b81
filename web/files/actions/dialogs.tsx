import type { ReactNode } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import { foldersAbove, joinPath, splitPath } from "../../../src/model/paths.ts";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import {
  ConfirmFooter,
  Dialog,
  ErrorNote,
  Field,
  Form,
  plural,
  toast,
  useAction,
  type Values,
} from "../../ui/index.ts";
import { plainError } from "../../ui/plain-error.ts";
import { useFiles } from "../files-context.ts";
import { FolderPicker } from "./folder-picker.tsx";
import { mendLinks } from "./mend-links.ts";
import { filesAt, move, remove, requireNew, tidyPath } from "./rearrange.ts";

interface Props {
  path: string;
  seq: number;
  onClose(): void;
}

export function NewFileDialog({ path, onClose }: Props) {
  const { project } = useProject();
  const { urlOf } = useFiles();
  async function start(typed: string) {
    const named = /\.[a-z][a-z\d]{0,9}$/i.test(typed) ? typed : `${typed}.md`;
    await requireNew(project, named);
    navigate(urlOf(named, { view: "edit" }));
  }
  return (
    <PlaceDialog title="New file" verb="Create" folder={path} name="" onChoose={start} onClose={onClose} />
  );
}

export function MoveDialog({ path, onClose }: Props) {
  const { project } = useProject();
  const { urlOf } = useFiles();
  const [folder, name] = splitPath(path);
  async function moveTo(target: string, { mend }: Values) {
    if (target === path) return onClose();
    const moved = await move(project, path, target);
    navigate(urlOf(target), { replace: true });
    if (!mend) return;
    await mendLinks(project, moved).then(
      (pages) => pages > 0 && toast(`Mended the links in ${plural(pages, "page")}.`),
      (error) => toast(`It has moved, but links to it were not mended. ${plainError(error).message}`),
    );
  }
  return (
    <PlaceDialog title="Rename or move" verb="Save" {...{ folder, name, onClose }} onChoose={moveTo}>
      <label className="row">
        <input type="checkbox" name="mend" defaultChecked />
        Mend the links that this would break
      </label>
    </PlaceDialog>
  );
}

interface PlaceProps {
  title: string;
  verb: string;
  folder: string;
  name: string;
  onChoose(path: string, values: Values): Promise<void>;
  children?: ReactNode;
  onClose(): void;
}

function PlaceDialog({ title, verb, folder, name, onChoose, onClose, children }: PlaceProps) {
  const choose = async ({ folder = "", name = "", ...rest }: Values) =>
    onChoose(tidyPath(joinPath(folder.trim(), tidyPath(name))), rest);
  return (
    <Dialog title={title} onClose={onClose}>
      <Form submit={verb} onSubmit={choose}>
        <Field
          label="Name"
          name="name"
          defaultValue={name}
          placeholder="notes.md"
          autoComplete="off"
          required
        />
        <FolderPicker start={folder} except={joinPath(folder, name)} />
        {children}
      </Form>
    </Dialog>
  );
}

export function DeleteDialog({ path, seq, onClose }: Props) {
  const { project } = useProject();
  const { urlOf, listings } = useFiles();
  const { data: paths, error } = useProjectQuery(["files at", path, seq], () => filesAt(project, path, seq));
  const deletion = useAction(async () => {
    // A folder goes with its last file.
    const stays = foldersAbove(path).findLast((folder) => listings.get(folder)?.entries.length !== 1) ?? "";
    await remove(project, path, paths ?? [], seq);
    toast(
      <>
        Deleted <Link href={urlOf(path)}>{path}</Link>.
      </>,
    );
    navigate(urlOf(stays));
  });
  const isFolder = paths && paths[0] !== path;
  return (
    <Dialog
      title={`Delete ${splitPath(path)[1]}?`}
      onClose={onClose}
      footer={
        <ConfirmFooter
          onCancel={onClose}
          variant="danger"
          disabled={!paths || deletion.busy}
          onClick={deletion.run}
        >
          Delete
        </ConfirmFooter>
      }
    >
      <p>
        {isFolder && `This folder holds ${plural(paths.length, "file")}. `}You can restore it from the
        history.
      </p>
      <ErrorNote error={deletion.error ?? error} />
    </Dialog>
  );
}
