import { useProject, useProjectQuery } from "../project-context.tsx";
import { ErrorNote, formatSize, plural, Section } from "../ui/index.ts";

export function Storage() {
  const { project, head } = useProject();
  const { data, error } = useProjectQuery(["storage", head], async () => {
    const [{ usage }, contract] = await Promise.all([project.state(), project.contract()]);
    return { ...usage, ...contract };
  });
  return (
    <>
      <Section
        title="Storage"
        lead="Documents and large files count with their earlier versions. What versions have in common counts once."
      >
        <ErrorNote error={error} />
        {data && (
          <div className="fields">
            <Usage
              label="Files"
              used={data.files}
              limit={data.maxFiles}
              format={(count) => count.toLocaleString("en")}
            />
            <Usage
              label="Notes and text"
              used={data.treeBytes}
              limit={data.maxTreeBytes}
              format={formatSize}
            />
            <Usage
              label="Documents and large files"
              used={data.storedBytes}
              limit={data.maxLfsBytes}
              format={formatSize}
            />
          </div>
        )}
      </Section>
      <LargestFiles />
    </>
  );
}

/** It reads all of history, so it does not follow each new change. */
function LargestFiles() {
  const { project } = useProject();
  const { data, error } = useProjectQuery(["largest-files"], () => project.storage());
  if (data?.files.length === 0) return null;
  const total = data && ` The whole project takes ${formatSize(data.largeFileBytes + data.repositoryBytes)}.`;
  return (
    <Section
      title="What takes most space"
      lead={`Each file with all its versions, even if it has been deleted.${total ?? ""}`}
    >
      <ErrorNote error={error} />
      {data && (
        <ol className="card rows wrapping" aria-label="Files that take most space">
          {data.files.slice(0, 20).map(({ path, bytes, versions }) => (
            <li key={path}>
              <span className="grow">{path}</span>
              <span className="muted small">{plural(versions, "version")}</span>
              <strong>{formatSize(bytes)}</strong>
            </li>
          ))}
        </ol>
      )}
    </Section>
  );
}

function Usage({
  label,
  used,
  limit,
  format,
}: {
  label: string;
  used: number;
  limit: number;
  format(amount: number): string;
}) {
  return (
    <div className="card usage">
      <span className="muted small">{label}</span>
      <span>
        <strong>{format(used)}</strong> <span className="muted">of {format(limit)}</span>
      </span>
      <progress aria-label={label} value={used} max={limit} />
    </div>
  );
}
