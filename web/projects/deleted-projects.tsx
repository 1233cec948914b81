import { useQuery } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { ProjectSummary } from "../../src/client/browser.ts";
import { hasCode } from "../../src/model/errors.ts";
import { allPages, cairn } from "../cairn.ts";
import { useSession } from "../session.tsx";
import {
  Button,
  ConfirmButton,
  Dialog,
  ErrorNote,
  Form,
  RelativeTime,
  Section,
  toast,
  useAction,
} from "../ui/index.ts";
import { NameField, namesOf, TypeTheName } from "./names.tsx";

export function DeletedProjects() {
  const { projects, refresh } = useSession();
  const {
    data = [],
    error,
    refetch,
  } = useQuery({
    queryKey: ["deleted projects", projects],
    async queryFn() {
      const pages = await allPages((after) => cairn.projects({ deleted: true, after, limit: 1000 }));
      return pages
        .flatMap((page) => page.projects)
        .sort((a, b) => `${b.deletedAt}`.localeCompare(`${a.deletedAt}`));
    },
  });
  if (data.length === 0) return <ErrorNote error={error} />;
  return (
    <Section
      title="Recently deleted"
      lead="An owner can bring these back, with their history, people and agents."
    >
      <div className="card rows">
        {data.map((project) => (
          <DeletedRow key={project.id} {...project} onChange={() => Promise.all([refresh(), refetch()])} />
        ))}
      </div>
    </Section>
  );
}

function DeletedRow({
  id,
  name,
  title,
  role,
  deletedAt = "",
  keptUntil = "",
  onChange,
}: ProjectSummary & { onChange(): Promise<unknown> }) {
  const [isNaming, setNaming] = useState(false);
  async function undelete(as?: string) {
    toast(`${(await cairn.undeleteProject(id, { as })).name} is back.`);
    await onChange();
  }
  const restore = useAction(() =>
    undelete().catch((error) => (hasCode(error, "exists") ? setNaming(true) : Promise.reject(error))),
  );
  return (
    <div>
      <Trash2 className="muted" />
      <div className="grow">
        <div className="truncate">
          <strong>{title ?? name}</strong>
        </div>
        <div className="muted small">
          Deleted <RelativeTime time={deletedAt} /> · kept until{" "}
          {new Date(keptUntil).toLocaleDateString("en", { dateStyle: "medium" })}
        </div>
        <ErrorNote error={restore.error} />
      </div>
      {role === "owner" && (
        <>
          <Button aria-label={`Restore ${name}`} disabled={restore.busy} onClick={restore.run}>
            Restore
          </Button>
          <ConfirmButton verb="Erase" subject={name} onConfirm={() => cairn.eraseProject(id).then(onChange)}>
            <TypeTheName name={name} warning="This cannot be undone." />
          </ConfirmButton>
        </>
      )}
      {isNaming && (
        <Dialog title={`Restore ${name}`} onClose={() => setNaming(false)}>
          <Form submit="Restore" onSubmit={(values) => undelete(namesOf(values.name).name)}>
            <p>Another project is named {name} now, so this one needs a new name.</p>
            <NameField />
          </Form>
        </Dialog>
      )}
    </div>
  );
}
