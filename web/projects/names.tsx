import { Field } from "../ui/index.ts";

const MAX_NAME_LENGTH = 64;

/** What a person typed, as a name for addresses and agents. It is kept as the title too, if the two differ. */
export function namesOf(typed = ""): { name: string; title?: string } {
  const title = typed.trim().replace(/\s+/g, " ");
  const plain = title.normalize("NFKD").replace(/[\p{M}'’]/gu, "");
  const dashed = plain.replace(/[^\w.-]+/g, "-").replace(/^[\W_]+|-+$/g, "");
  const name =
    dashed.slice(0, MAX_NAME_LENGTH).replace(/\.git$/, "-git") || `project-${Date.now().toString(36)}`;
  return name === title || !title ? { name } : { name, title };
}

export const titleOf = ({ name, title }: { name: string; title?: string }) => title ?? name;

export function NameField({ defaultValue }: { defaultValue?: string }) {
  return (
    <Field
      label="Name"
      name="name"
      defaultValue={defaultValue}
      required
      maxLength={100}
      autoComplete="off"
      pattern=".*\S.*"
    />
  );
}

/** Holds a form back until the project's name has been typed. */
export function TypeTheName({ name, warning }: { name: string; warning: string }) {
  return (
    <Field
      label={`${warning} Type ${name} to go on.`}
      required
      autoComplete="off"
      pattern={name.replaceAll(".", "\\.")}
    />
  );
}
