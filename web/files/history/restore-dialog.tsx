import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { DiffView } from "../../diff/diff-view.tsx";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { Button, ConfirmFooter, Dialog, ErrorNote, plural, toast, useAction } from "../../ui/index.ts";
import { fileUrl } from "../../urls.ts";

interface Props {
  path: string;
  at: number;
  /** It comes back under its own name, whatever has become of later files of that name. */
  isDeleted?: boolean;
}

/** Brings back a file or folder as it was at a seq, after a preview. Readers get nothing. */
export function RestoreButton({
  label,
  variant,
  ...props
}: Props & { label: string; variant?: "ghost" | "primary" }) {
  const [isOpen, setOpen] = useState(false);
  if (!useProject().mayWrite) return null;
  return (
    <>
      <Button variant={variant} onClick={() => setOpen(true)}>
        {label}
      </Button>
      {isOpen && <RestoreDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function RestoreDialog({ path, at, isDeleted, onClose }: Props & { onClose(): void }) {
  const { project, name, head } = useProject();
  const asked = { paths: [path], at, follow: !isDeleted };
  const preview = useProjectQuery(
    ["restore", asked, head],
    () => project.restore({ ...asked, dryRun: true }),
    { gcTime: 0 },
  );
  const [only, ...others] = preview.data?.paths ?? [];
  const isRenamed = only && others.length === 0 && path && !`${only}/`.startsWith(`${path}/`);
  const target = isRenamed ? only : path;
  const restore = useAction(async () => {
    await project.restore(asked);
    onClose();
    toast(`Restored ${target || "the project"}.`);
    navigate(fileUrl(name, target));
  });
  const { files = [], total, from } = preview.data?.diff ?? {};
  return (
    <Dialog
      wide
      title={`Restore ${target || "the whole project"}?`}
      onClose={onClose}
      footer={
        <ConfirmFooter onCancel={onClose} disabled={!total || restore.busy} onClick={restore.run}>
          Restore
        </ConfirmFooter>
      }
    >
      <ErrorNote error={restore.error ?? preview.error} />
      {preview.data && (
        <p className="muted">
          {total
            ? `${plural(total, "file")} will go back to change ${at}. Later versions stay in the history.`
            : `Nothing here differs from change ${at}.`}
          {isRenamed && ` It was called ${path} then, and keeps its present name.`}
        </p>
      )}
      {files.map((file) => (
        <DiffView key={file.path} file={file} from={from} to={isRenamed ? undefined : at} isPreview />
      ))}
    </Dialog>
  );
}
