import type { Contract } from "../../src/client/browser.ts";
import { BUILT_IN_NAMES } from "../../src/model/protected-files.ts";
import { useProject, useProjectQuery } from "../project-context.tsx";
import { ErrorNote, Field, Form, linesOf, Section, toast, type Values } from "../ui/index.ts";

interface Rule {
  key: keyof Contract;
  label: string;
  options?: Values;
  /** For a number: how many of the stored unit make one of the unit shown. */
  unit?: number;
  hint?: string;
}

const RULES: Rule[] = [
  {
    key: "replay",
    label: "When two edit at once",
    options: { merge: "Combine their edits", never: "Refuse the later one" },
  },
  {
    key: "secrets",
    label: "Keys and tokens in files",
    options: { refuse: "Refuse them", allow: "Allow them" },
  },
  { key: "archiveDays", label: "Days to keep archived history", unit: 1, hint: "Empty keeps it forever." },
  { key: "maxFiles", label: "Most files", unit: 1 },
  { key: "maxFileBytes", label: "Largest file (MB)", unit: 1e6 },
  { key: "maxTextBytes", label: "Largest text that combines (MB)", unit: 1e6 },
  { key: "maxTreeBytes", label: "All notes and text (MB)", unit: 1e6 },
  { key: "maxLfsBytes", label: "All documents and large files (MB)", unit: 1e6 },
  {
    key: "review",
    label: "Files where agents need approval",
    hint: "An agent's change here waits until a person accepts it. One folder or file on each line, or ** for everything.",
  },
  {
    key: "protected",
    label: "Files that only owners may change",
    hint: "One folder or pattern on each line, such as contracts or **/*.pdf. A line that starts with ! is an exception.",
  },
  {
    key: "unprotect",
    label: "Built-in protection that is switched off",
    hint: `Only owners may change files that make programs run. To let editors, name any of these, one on each line: ${BUILT_IN_NAMES.join(", ")}.`,
  },
];

const isList = ({ options, unit }: Rule) => !options && !unit;

const rounded = (amount: number) => (amount >= 100 ? Math.round(amount) : Number(amount.toPrecision(3)));

function shown({ key, unit }: Rule, contract: Contract): string {
  const value = contract[key];
  if (Array.isArray(value)) return value.join("\n");
  return typeof value === "number" && unit ? `${rounded(value / unit)}` : `${value ?? ""}`;
}

function stored(rule: Rule, text = "") {
  const { key, unit } = rule;
  if (isList(rule)) return linesOf(text) ?? [];
  if (!unit) return text;
  if (key === "archiveDays") return text === "" ? null : Number(text);
  return Math.round(Number(text) * unit);
}

/** The project's contract. */
export function Rules() {
  const { project, role } = useProject();
  const {
    data: contract,
    error,
    refetch,
  } = useProjectQuery(["contract"], () => project.contract(), { gcTime: 0, refetchOnReconnect: false });
  if (!contract) return <ErrorNote error={error} />;
  // Only what was edited is sent, so that no rounded figure and no other owner's edit is written over.
  const save = async (values: Values) => {
    const edited = RULES.filter((rule) => values[rule.key] !== shown(rule, contract));
    await project.amendContract(
      Object.fromEntries(edited.map((rule) => [rule.key, stored(rule, values[rule.key])])),
    );
    toast("Rules saved.");
    await refetch();
  };
  return (
    <Section title="Rules" lead="Every change must meet these, whoever makes it.">
      {role === "owner" ? (
        <Form key={JSON.stringify(contract)} submit="Save rules" onSubmit={save}>
          {RULES.filter(isList).map((rule) => (
            <RuleField key={rule.key} rule={rule} contract={contract} />
          ))}
          <div className="fields rules">
            {RULES.filter((rule) => !isList(rule)).map((rule) => (
              <RuleField key={rule.key} rule={rule} contract={contract} />
            ))}
          </div>
        </Form>
      ) : (
        <dl className="card rows wrapping">
          {RULES.map((rule) => (
            <div key={rule.key}>
              <dt className="grow muted">{rule.label}</dt>
              <dd>
                {rule.options?.[shown(rule, contract)] ??
                  (shown(rule, contract) || (rule.unit ? "Forever" : "None"))}
              </dd>
            </div>
          ))}
        </dl>
      )}
    </Section>
  );
}

function RuleField({ rule, contract }: { rule: Rule; contract: Contract }) {
  const { key, label, hint, options, unit } = rule;
  const kind = options
    ? { options }
    : unit
      ? { type: "number", min: 0, step: "any", required: key !== "archiveDays" }
      : { rows: key === "protected" ? 3 : 2 };
  return <Field name={key} label={label} hint={hint} defaultValue={shown(rule, contract)} {...kind} />;
}
