import { navigate } from "wouter/use-browser-location";
import { KEPT_DAYS } from "../../src/model/deletion.ts";
import { useProject } from "../project-context.tsx";
import { NameField, namesOf, TypeTheName, titleOf } from "../projects/names.tsx";
import { useSession } from "../session.tsx";
import { ConfirmButton, Form, Section, toast, type Values } from "../ui/index.ts";

export function General() {
  const { project, name, title, role } = useProject();
  const { person, refresh } = useSession();
  async function rename(values: Values) {
    const names = namesOf(values.name);
    await project.rename(names.name, { title: names.title });
    toast(`The project is now called ${titleOf(names)}.`);
    await refresh();
  }
  async function goToProjects() {
    navigate("/projects");
    await refresh();
  }
  return (
    <>
      {role === "owner" && (
        <Section
          title="Rename this project"
          lead="Agents carry on, and old links keep working until another project takes the old name."
        >
          <div className="narrow">
            <Form submit="Rename project" onSubmit={rename}>
              <NameField defaultValue={title ?? name} />
            </Form>
          </div>
        </Section>
      )}
      <Section
        title="Leave this project"
        lead={
          person?.admin
            ? "As the admin of this server you keep access to every project, member or not."
            : "You and your agents lose access to it. Your changes stay."
        }
        actions={
          <ConfirmButton verb="Leave" subject={name} onConfirm={() => project.leave().then(goToProjects)}>
            <p>To come back, you need an invitation from an owner.</p>
          </ConfirmButton>
        }
      />
      {role === "owner" && (
        <Section
          title="Delete this project"
          lead={`Everyone loses access at once. An owner can bring it back for ${KEPT_DAYS} days.`}
          actions={
            <ConfirmButton verb="Delete" subject={name} onConfirm={() => project.delete().then(goToProjects)}>
              <TypeTheName name={name} warning={`After ${KEPT_DAYS} days it is erased for good.`} />
            </ConfirmButton>
          }
        />
      )}
    </>
  );
}
