import { Field } from "../ui/index.ts";

export const toProjectName = (typed = "") => typed.trim().replace(/\s+/g, "-");

export function NameField({ defaultValue }: { defaultValue?: string }) {
  return (
    <Field
      label="Name"
      name="name"
      defaultValue={defaultValue}
      required
      maxLength={64}
      autoComplete="off"
      hint="Letters, digits, dots and dashes. A space becomes a dash."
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
