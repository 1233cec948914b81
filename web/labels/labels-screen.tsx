import { Tag } from "lucide-react";
import { Link } from "wouter";
import { useProject } from "../project-context.tsx";
import { ConfirmButton, Empty, ErrorNote, Page, RelativeTime } from "../ui/index.ts";
import { changeUrl, fileUrl, projectUrl, withQuery } from "../urls.ts";
import { AddLabelButton, useLabels } from "./labels.tsx";

export default function LabelsScreen() {
  const { project, name, head, mayWrite, reload } = useProject();
  const { data: labels, error } = useLabels();
  return (
    <Page
      title="Labels"
      lead="Names for versions of the whole project, such as the one that a client was sent."
      actions={head > 0 && <AddLabelButton seq={head} />}
    >
      <ErrorNote error={error} />
      {labels?.length === 0 && <Empty icon={Tag} title="No labels yet" />}
      <ul className="card rows wrapping">
        {labels?.map((label) => (
          <li key={label.name}>
            <div className="grow">
              <strong>{label.name}</strong>
              <p className="muted small">
                <Link href={changeUrl(name, label.seq)}>Change {label.seq}</Link> · labelled by{" "}
                {label.actor.name} <RelativeTime time={label.time} />
              </p>
            </div>
            <Link className="button" href={fileUrl(name, "", { at: label.seq })}>
              Open files
            </Link>
            <Link className="button" href={withQuery(projectUrl(name, "/compare"), { from: label.name })}>
              Changed since
            </Link>
            {mayWrite && (
              <ConfirmButton
                verb="Remove"
                subject={`the label ${label.name}`}
                onConfirm={() => project.labels.remove(label.name).then(() => reload("label"))}
              >
                <p>No file changes. That version is then kept only as long as the rest of the history.</p>
              </ConfirmButton>
            )}
          </li>
        ))}
      </ul>
    </Page>
  );
}
