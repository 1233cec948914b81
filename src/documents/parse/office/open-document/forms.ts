import { childrenOf, type Element, findAll, isTrue } from "../../markup/tree.ts";
import { tickBox } from "../../prose/marks.ts";

/** What a form's control shows. */
export function controlText(control: Element): string {
  const { label = "", ...more } = control.attributes;
  if (control.name === "checkbox")
    return `${tickBox((more["current-state"] ?? more.state) === "checked")} ${label}`;
  if (control.name === "radio")
    return `${tickBox(isTrue(more["current-selected"] ?? more.selected))} ${label}`;
  if (control.name === "password") return "";
  const chosen = childrenOf(control, "option").filter(({ attributes }) =>
    isTrue(attributes["current-selected"] ?? attributes.selected),
  );
  return [
    label,
    more["current-value"] ?? more.value ?? "",
    ...chosen.map(({ attributes }) => attributes.label),
  ].join(" ");
}

/** LibreOffice's form of Word's tick boxes and drop-down lists. */
export function fieldMarkText(mark: Element): string {
  const parameters = findAll(mark, "param").map(({ attributes }) => attributes);
  const values = (name: string) =>
    parameters.filter((one) => one.name === name).map(({ value }) => value ?? "");
  if (mark.attributes.type?.endsWith("FORMCHECKBOX"))
    return tickBox(values("Checkbox_Checked")[0] === "true");
  return values("Dropdown_ListEntry")[Number(values("Dropdown_Selected")[0] ?? 0)] ?? "";
}
