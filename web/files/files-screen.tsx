import "./files.css";
import { useEffect, useMemo } from "react";
import { Redirect } from "wouter";
import { Drafts } from "../editor/drafts.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ONCE } from "../queries.ts";
import { useSession } from "../session.tsx";
import { ErrorNote, onDemand } from "../ui/index.ts";
import { fileUrl, useFilePlace, useSearchParams } from "../urls.ts";
import { DropZone } from "./actions/drop-zone.tsx";
import { FileTree } from "./file-tree.tsx";
import { type Files, FilesContext } from "./files-context.ts";
import { Listings } from "./listings.ts";
import { Pane } from "./pane.tsx";

const Editor = onDemand(() => import("../editor/editor.tsx"));

export default function FilesScreen() {
  const at = useSearchParams().get("at") ?? "";
  return /^\d*$/.test(at) ? <Browser /> : <GoToMoment moment={at} />;
}

/** Turns a label or a date in the address into its seq. */
function GoToMoment({ moment }: { moment: string }) {
  const { project, name } = useProject();
  const { path, ...place } = useFilePlace();
  const { data, error } = useProjectQuery(
    ["moment", moment],
    () => project.list("", { at: moment, limit: 1 }),
    ONCE,
  );
  if (data) return <Redirect to={fileUrl(name, path, { ...place, at: data.seq })} replace />;
  return (
    <div className="page">
      <ErrorNote error={error} />
    </div>
  );
}

function Browser() {
  const { project, id, name, mayWrite, head } = useProject();
  const { id: personId = "", name: personName = "" } = useSession().person ?? {};
  const place = useFilePlace();
  const { path, at, view } = place;
  // biome-ignore lint/correctness/useExhaustiveDependencies: listings follow the head by `advance`
  const files = useMemo<Files>(
    () => ({
      listings: new Listings(project, head, at),
      drafts: new Drafts({ id: personId, name: personName }, { id, name }),
      at,
      canEdit: mayWrite && at === undefined,
      urlOf: (path, place) => fileUrl(name, path, { ...place, at }),
    }),
    [project, id, name, mayWrite, personId, personName, at],
  );
  useEffect(() => void files.listings.advance(head), [files, head]);
  return (
    <FilesContext value={files}>
      <DropZone path={path}>
        <FileTree selected={path} />
        <div className="pane" key={`${at} ${path}`}>
          {view === "edit" && files.canEdit && path ? <Editor path={path} /> : <Pane {...place} />}
        </div>
      </DropZone>
    </FilesContext>
  );
}
