import { type ComponentProps, type ReactNode, useId } from "react";
import { Button } from "./button.tsx";
import { ErrorNote } from "./error-note.tsx";
import { useAction } from "./use-action.ts";

export type Values = Record<string, string>;

interface FormProps {
  /** The words on the button. */
  submit: string;
  danger?: boolean;
  /** Gets each field by its name. What it throws is shown in the form. */
  onSubmit(values: Values): Promise<unknown>;
  children?: ReactNode;
}

export function Form({ submit, danger, onSubmit, children }: FormProps) {
  const { run, busy, error } = useAction(onSubmit);
  return (
    <form
      className="form stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) run(Object.fromEntries(new FormData(event.currentTarget)) as Values);
      }}
    >
      {children}
      <ErrorNote error={error} />
      <Button type="submit" variant={danger ? "danger" : "primary"} aria-busy={busy}>
        {submit}
      </Button>
    </form>
  );
}

type FieldProps = Omit<ComponentProps<"input">, "ref"> & {
  label: string;
  hint?: string;
  /** Makes it a menu: the words for each value. */
  options?: Values;
  /** Makes it a box of that many lines. */
  rows?: number;
  /** Offered while typing. */
  suggestions?: string[];
};

export function Field({ label, hint, options, suggestions, ...rest }: FieldProps) {
  const id = useId();
  const control: object = { id, "aria-describedby": hint && `${id}-hint`, ...rest };
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {options ? (
        <select {...control}>
          <Options of={options} />
        </select>
      ) : rest.rows ? (
        <textarea {...control} />
      ) : (
        <input {...control} list={suggestions && `${id}-list`} />
      )}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((value) => (
            <option key={value} value={value} />
          ))}
        </datalist>
      )}
      {hint && (
        <p id={`${id}-hint`} className="muted small">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Options({ of }: { of: Values }) {
  return Object.entries(of).map(([value, words]) => (
    <option key={value} value={value}>
      {words}
    </option>
  ));
}

/** The lines of a box that hold something, or nothing if none does. */
export function linesOf(text = ""): string[] | undefined {
  const lines = text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  return lines.length > 0 ? lines : undefined;
}
