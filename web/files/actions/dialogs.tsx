import { useId } from "react";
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
import { useFiles } from "../files-context.ts";
import { filesAt, move, remove, requireFree, tidyPath } from "./rearrange.ts";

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
    await requireFree(project, named);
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
  async function moveTo(target: string) {
    if (target === path) return onClose();
    await move(project, path, target);
    navigate(urlOf(target), { replace: true });
  }
  return <PlaceDialog title="Rename or move" verb="Save" {...{ folder, name, onClose }} onChoose={moveTo} />;
}

interface PlaceProps {
  title: string;
  verb: string;
  folder: string;
  name: string;
  onChoose(path: string): Promise<void>;
  onClose(): void;
}

function PlaceDialog({ title, verb, folder, name, onChoose, onClose }: PlaceProps) {
  const { listings } = useFiles();
  const listId = useId();
  const nearby = ["", ...foldersAbove(`${folder}/`)]
    .flatMap((above) => listings.get(above)?.entries ?? [])
    .flatMap(({ kind, path }) => (kind === "folder" ? path : []));
  const choose = async ({ folder = "", name = "" }: Values) =>
    onChoose(tidyPath(joinPath(folder.trim(), tidyPath(name))));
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
        <Field
          label="Folder"
          name="folder"
          defaultValue={folder}
          list={listId}
          placeholder="The top of the project"
          hint="A folder that does not exist yet is made for you."
          autoComplete="off"
        />
        <datalist id={listId}>
          {[...new Set(nearby)].slice(0, 200).map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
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
