import { navigate } from "wouter/use-browser-location";
import { MAX_SHOWN_BYTES, useText } from "../../read-file.ts";
import { useFiles } from "../files-context.ts";
import { Waiting } from "../waiting.tsx";
import { Lines } from "./lines.tsx";
import { Truncated } from "./truncated.tsx";
import type { ViewProps } from "./view-props.ts";

export default function TextView({ file: { path }, seq, line, view }: ViewProps) {
  const { urlOf } = useFiles();
  const { data, error } = useText(path, seq);
  if (!data) return <Waiting error={error} />;
  const pick = (line: number) => navigate(urlOf(path, { line, view: view || undefined }), { replace: true });
  return (
    <>
      {data.truncated && <Truncated bytes={MAX_SHOWN_BYTES} />}
      <Lines text={data.text} label="The file's text" line={line} onPickLine={pick} />
    </>
  );
}
