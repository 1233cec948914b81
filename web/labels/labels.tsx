import { Tag } from "lucide-react";
import { useState } from "react";
import { isLabelName, MAX_LABEL_LENGTH } from "../../src/model/moment.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { Button, Dialog, Field, Form, toast, type Values } from "../ui/index.ts";

export function useLabels() {
  const { project } = useProject();
  // Events say when they change.
  return useProjectQuery(["label"], async () => (await project.labels.list()).labels, {
    staleTime: Number.POSITIVE_INFINITY,
  });
}

export function LabelBadges({ seq }: { seq: number }) {
  const { data: labels = [] } = useLabels();
  return labels
    .filter((label) => label.seq === seq)
    .map(({ name }) => (
      <span key={name} className="badge new label" title={name}>
        <Tag />
        <span className="truncate">{name}</span>
      </span>
    ));
}

/** Readers get nothing. */
export function AddLabelButton({ seq }: { seq: number }) {
  const { project, mayWrite, reload } = useProject();
  // The head may move while the name is typed.
  const [at, setAt] = useState<number>();
  async function add(values: Values) {
    const name = `${values.name}`.trim().replace(/\s+/g, " ");
    if (!isLabelName(name))
      throw new Error("Use words, such as “Sent to client”. A label cannot be only a number or a date.");
    await project.labels.add({ name, at });
    await reload("label");
    setAt(undefined);
    toast(`Labelled “${name}”.`);
  }
  if (!mayWrite) return null;
  return (
    <>
      <Button icon={Tag} onClick={() => setAt(seq)}>
        Add a label
      </Button>
      {at !== undefined && (
        <Dialog title={`Label change ${at}`} onClose={() => setAt(undefined)}>
          <Form submit="Add label" onSubmit={add}>
            <Field
              label="Name"
              name="name"
              required
              maxLength={MAX_LABEL_LENGTH}
              autoComplete="off"
              placeholder="Sent to client"
              hint="Letters, digits, spaces, dots and dashes. The project stays readable as it was after this change."
            />
          </Form>
        </Dialog>
      )}
    </>
  );
}
