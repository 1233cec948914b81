import { Box, Plus } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { navigate } from "wouter/use-browser-location";
import type { ProjectKind, ProjectSummary } from "../../src/client/browser.ts";
import { cairn } from "../cairn.ts";
import { ROLE_NAMES } from "../roles.ts";
import { useSession, useVisitor } from "../session.tsx";
import { Button, Dialog, Empty, Field, Form, Page, RelativeTime, type Values } from "../ui/index.ts";
import { projectUrl } from "../urls.ts";
import { DeletedProjects } from "./deleted-projects.tsx";
import { NameField, namesOf } from "./names.tsx";

const KINDS: Record<ProjectKind, string> = {
  files: "Files of any kind",
  knowledge: "A knowledge base of linked notes",
};

export function ProjectsScreen() {
  const { person, projects } = useSession();
  const [isCreating, setCreating] = useState(false);
  // Asks again, as others may have shared or deleted a project meanwhile.
  useVisitor();
  const create = person?.mayCreateProjects && (
    <Button variant="primary" icon={Plus} onClick={() => setCreating(true)}>
      New project
    </Button>
  );
  return (
    <Page title="Projects" actions={create}>
      {projects.length === 0 && (
        <Empty icon={Box} title="No projects yet">
          A project is a folder that you share with people and agents. Every change in it is kept, and can be
          undone.
        </Empty>
      )}
      <div className="card rows">
        {projects.map((project) => (
          <ProjectRow key={project.name} {...project} />
        ))}
      </div>
      <DeletedProjects />
      {isCreating && <NewProject onClose={() => setCreating(false)} />}
    </Page>
  );
}

function ProjectRow({ name, title, kind, role, createdAt }: ProjectSummary) {
  return (
    <Link href={projectUrl(name)}>
      <Box className="muted" />
      <div className="grow">
        <div className="truncate">
          <strong>{title ?? name}</strong>
        </div>
        <div className="muted small">
          {kind === "knowledge" ? "Knowledge base" : "Files"} · created <RelativeTime time={createdAt} />
        </div>
      </div>
      <span className="badge">{ROLE_NAMES[role]}</span>
    </Link>
  );
}

function NewProject({ onClose }: { onClose(): void }) {
  const { refresh } = useSession();
  async function create(values: Values) {
    const { name, title } = namesOf(values.name);
    const project = await cairn.createProject(name, { title, kind: values.kind as ProjectKind });
    await refresh();
    navigate(projectUrl(project.name));
  }
  return (
    <Dialog title="New project" onClose={onClose}>
      <Form submit="Create project" onSubmit={create}>
        <NameField />
        <Field label="What it holds" name="kind" options={KINDS} />
      </Form>
    </Dialog>
  );
}
