import { MAX_IMAGE_BYTES, ProjectImage } from "../project-image.tsx";
import type { Version } from "../read-file.ts";
import type { DiffProps } from "./diff-props.ts";

export function ImageDiff({ file, from, to }: DiffProps) {
  return (
    <div className="diff-images">
      {file.before && from !== undefined && (
        <Side label="Before" path={file.from ?? file.path} at={from} size={file.before.size} />
      )}
      {file.after && to !== undefined && (
        <Side label="After" path={file.path} at={to} size={file.after.size} />
      )}
    </div>
  );
}

function Side({ label, path, at, size }: { label: string; path: string; at: Version; size: number }) {
  const isTooLarge = size > MAX_IMAGE_BYTES;
  return (
    <figure>
      <figcaption className="muted small">
        {label}
        {isTooLarge && ": too large to show here"}
      </figcaption>
      {!isTooLarge && <ProjectImage path={path} seq={at} alt={`${path}, ${label.toLowerCase()}`} />}
    </figure>
  );
}
