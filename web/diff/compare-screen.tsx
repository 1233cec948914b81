import { CircleCheck } from "lucide-react";
import { useState } from "react";
import { ChangesBetween } from "../activity/changes-between.tsx";
import { useProject } from "../project-context.tsx";
import { Empty, ErrorNote, Page, plural } from "../ui/index.ts";
import { useSearchParams } from "../urls.ts";
import { type DiffSource, PagedFile, useDiffPages } from "./diff-pages.tsx";

/** All that differs between a label, a date or a change and the head, as one diff. */
export default function CompareScreen() {
  const { project, head: newest } = useProject();
  // It keeps still while it is read.
  const [head] = useState(newest);
  const from = useSearchParams().get("from") || "0";
  const source: DiffSource = {
    key: ["compare", from, head],
    load: (query) => project.diff({ ...query, from, to: head }),
  };
  const { pages, files, more, error } = useDiffPages(source);
  const [first] = pages;
  return (
    <Page
      title={`Changed since ${/^\d+$/.test(from) ? `change ${from}` : from}`}
      lead={first && plural(first.total, "file")}
    >
      {first || error ? <ErrorNote error={error} /> : <p className="muted">Comparing…</p>}
      {first?.total === 0 && <Empty icon={CircleCheck} title="Nothing has changed" />}
      {first && first.total > 0 && <ChangesBetween from={first.from} to={head} />}
      <div className="change-diffs">
        {files.map((file) => (
          <PagedFile key={file.path} source={source} file={file} from={first?.from} to={first?.to} />
        ))}
        {more}
      </div>
    </Page>
  );
}
