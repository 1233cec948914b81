import { usePaged } from "../../files/documents/use-paged.ts";
import { useProject } from "../../project-context.tsx";
import { urlOfVersion } from "../../read-file.ts";
import type { DiffProps } from "../diff-props.ts";

const MAX_BYTES = 20_000_000;

export function canDraw({ file: { before, after }, from, to }: DiffProps): boolean {
  return from !== undefined && to !== undefined && Math.max(before?.size ?? 0, after?.size ?? 0) <= MAX_BYTES;
}

/** Both versions of a document, once they are open. Nothing is loaded where `canDraw` is false. */
export function useVersions(props: DiffProps) {
  const { file, from = 0, to = 0 } = props;
  const { project } = useProject();
  const urls = canDraw(props)
    ? [urlOfVersion(project, file.from ?? file.path, from), urlOfVersion(project, file.path, to)]
    : [];
  const [before, after] = [usePaged(file.path, urls[0]), usePaged(file.path, urls[1])];
  return {
    versions: before.paged && after.paged && { before: before.paged, after: after.paged },
    error: before.error ?? after.error,
  };
}
