import { PencilLine } from "lucide-react";
import { Link } from "wouter";
import { useProjectQuery } from "../project-context.tsx";
import { useFiles } from "./files-context.ts";

/** Drafts at or inside a path. Those of new or deleted files could be found in no other way. */
export function DraftNotes({ path }: { path: string }) {
  const { drafts, canEdit, urlOf } = useFiles();
  const { data = [] } = useProjectQuery(["drafts"], () => drafts.paths(), {
    gcTime: 0,
    networkMode: "always",
  });
  const inside = data.filter((draft) => canEdit && `${draft}/`.startsWith(path && `${path}/`));
  return inside.slice(0, 5).map((draft) => (
    <p key={draft} className="banner warning">
      <PencilLine />
      <span className="grow">
        You have an unsaved draft of <bdi>{draft === path ? "this file" : draft}</bdi>.
      </span>
      <Link href={urlOf(draft, { view: "edit" })}>Continue editing</Link>
    </p>
  ));
}
