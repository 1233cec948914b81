import { navigate } from "wouter/use-browser-location";
import type { ManifestEntry } from "../../../src/client/browser.ts";
import { MAX_SHOWN_BYTES } from "../../read-file.ts";
import { plural } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { Waiting } from "../waiting.tsx";
import { Lines } from "./lines.tsx";
import TextView from "./text-view.tsx";
import { Truncated } from "./truncated.tsx";
import { type Parsed, useParsed } from "./use-parsed.ts";
import type { ViewProps } from "./view-props.ts";

const STATUS: Record<ManifestEntry["status"], [words: string, tone: string]> = {
  ready: ["Read in full", "good"],
  pending: ["Being read…", ""],
  partial: ["Read in part", "bad"],
  empty: ["Holds no text", ""],
  encrypted: ["Needs a password", "bad"],
  failed: ["Could not be read", "bad"],
  unsupported: ["Not a format that can be read", ""],
};

export default function ParsedView(props: ViewProps) {
  const parsed = useParsed(props.file.path, props.seq);
  const { data, isSuccess } = parsed;
  // Large plain text has no parsed copy: agents read the file itself.
  const isPlain = data ? data.status === "ready" && !data.text : isSuccess;
  return isPlain ? <TextView {...props} /> : <ParsedText {...props} parsed={parsed} />;
}

/** The text that agents read of a document, under its parse status. */
export function ParsedText({ file: { path }, page, line, view, parsed }: ViewProps & { parsed: Parsed }) {
  const { urlOf } = useFiles();
  const { data, error, lineOf, pageOf } = parsed;
  if (!data) return <Waiting error={error} />;
  const [words, tone] = STATUS[data.status];
  const pick = (line: number) =>
    navigate(urlOf(path, { page: pageOf(line), line, view: view || undefined }), { replace: true });
  return (
    <>
      <div className="toolbar">
        <h2 className="truncate">What agents read</h2>
        <span className={`badge ${tone}`} role="status">
          {words}
        </span>
        <span className="muted truncate grow">
          {[data.pages && plural(data.pages, "page"), data.title, data.author].filter(Boolean).join(" · ")}
        </span>
      </div>
      {data.reason && <p className="banner">{data.reason}</p>}
      {data.truncated && <Truncated bytes={MAX_SHOWN_BYTES} />}
      {data.text && (
        <Lines
          text={data.text}
          label="Text for agents"
          line={line ?? lineOf(page)}
          pageOf={pageOf}
          isStart={!line}
          onPickLine={pick}
        />
      )}
    </>
  );
}
