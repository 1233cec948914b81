import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { firstFew } from "../../../src/model/errors.ts";
import { useProject } from "../../project-context.tsx";
import { Button, Dialog, ErrorNote, formatSize, plural, toast } from "../../ui/index.ts";
import type { LeftOut, Selection } from "./dropped.ts";
import { uploadAll } from "./upload.ts";

const MAX_LISTED = 100;

interface Props {
  selection: Promise<Selection>;
  onClose(): void;
}

/** Closing it stops the upload. */
export function UploadDialog({ selection, onClose }: Props) {
  const { total, bytes, added, leftOut, question, loading, error } = useUpload({ selection, onClose });
  const footer = question ? (
    <>
      <Button onClick={() => question.answer(false)}>Keep what is there</Button>
      <Button variant="primary" onClick={() => question.answer(true)}>
        Replace
      </Button>
    </>
  ) : (
    <Button onClick={onClose}>{loading ? "Cancel" : "Done"}</Button>
  );
  const title = loading ? `Uploading ${plural(total.files, "file")}` : `Uploaded ${plural(added, "file")}`;
  return (
    <Dialog title={title} onClose={onClose} footer={footer}>
      {loading && (
        <div className="field">
          <progress aria-label="Upload" max={total.bytes || 1} value={bytes} />
          <p className="muted small">
            {formatSize(bytes)} of {formatSize(total.bytes)}
          </p>
        </div>
      )}
      {question && (
        <p role="alert" className="breakable">
          Already in the project: {firstFew(question.paths, 5)}. Whatever you replace stays in the history.
        </p>
      )}
      <ErrorNote error={error} />
      {!loading && leftOut.length > 0 && (
        <div className="breakable">
          <h3>Left out: {leftOut.length.toLocaleString("en")}</h3>
          <ul>
            {leftOut.slice(0, MAX_LISTED).map(({ path, reason }) => (
              <li key={path}>
                <bdi>{path}</bdi> <span className="muted">({reason})</span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </Dialog>
  );
}

function useUpload({ selection, onClose }: Props) {
  const { project } = useProject();
  const [total, setTotal] = useState({ files: 0, bytes: 0 });
  const [bytes, setBytes] = useState(0);
  const [added, setAdded] = useState(0);
  const [leftOut, setLeftOut] = useState<LeftOut[]>([]);
  const [question, setQuestion] = useState<{ paths: string[]; answer(replace: boolean): void }>();
  const { mutate, isPending, isIdle, error } = useMutation({
    networkMode: "always",
    async mutationFn(signal: AbortSignal) {
      const { files, leftOut } = await selection;
      setLeftOut(leftOut);
      setTotal({ files: files.length, bytes: files.reduce((sum, { file }) => sum + file.size, 0) });
      const warn = (event: Event) => event.preventDefault();
      addEventListener("beforeunload", warn);
      await uploadAll(project, files, {
        signal,
        onBytes: (count) => setBytes((sum) => sum + count),
        onAdded: (count) => setAdded((sum) => sum + count),
        onLeftOut: (one) => leftOut.push(one),
        shouldReplace: (paths) =>
          new Promise<boolean>((answer) => setQuestion({ paths, answer })).finally(() =>
            setQuestion(undefined),
          ),
      }).finally(() => removeEventListener("beforeunload", warn));
      if (leftOut.length > 0) return;
      toast(`Uploaded ${plural(files.length, "file")}.`);
      onClose();
    },
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: each selection is uploaded once
  useEffect(() => {
    const upload = new AbortController();
    mutate(upload.signal);
    return () => upload.abort();
  }, [selection]);
  return { total, bytes, added, leftOut, question, loading: isIdle || isPending, error };
}
