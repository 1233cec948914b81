import { useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { DiffView } from "../../diff/diff-view.tsx";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { Button, ConfirmFooter, Dialog, ErrorNote, plural, toast, useAction } from "../../ui/index.ts";
import { fileUrl } from "../../urls.ts";

interface Props {
  path: string;
  at: number;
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

function RestoreDialog({ path, at, onClose }: Props & { onClose(): void }) {
  const { project, name, head } = useProject();
  const asked = { paths: [path], at };
  const preview = useProjectQuery(
    ["restore", asked, head],
    () => project.restore({ ...asked, dryRun: true }),
    { gcTime: 0 },
  );
  const restore = useAction(async () => {
    await project.restore(asked);
    onClose();
    toast(`Restored ${path || "the project"}.`);
    navigate(fileUrl(name, path));
  });
  const { files = [], total, from } = preview.data?.diff ?? {};
  return (
    <Dialog
      wide
      title={`Restore ${path || "the whole project"}?`}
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
        </p>
      )}
      {files.map((file) => (
        <DiffView key={file.path} file={file} from={from} to={at} />
      ))}
    </Dialog>
  );
}
