import type { XmlElement } from "../../xml.ts";

/** The `w:val` of a child. */
export function valOf(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return element?.child(...path)?.attributes["w:val"];
}

export function isOn(value: string | undefined): boolean {
  return !["0", "false", "off"].includes(value ?? "");
}

/** The text anywhere in an element. */
export function wordsIn(element: XmlElement): string {
  return element
    .descendants("w:t")
    .map(({ text }) => text)
    .join("");
}

/** What people set of a content control. */
export function controlMeaning(control: XmlElement): string {
  const properties = control.child("w:sdtPr");
  const values = properties
    ?.descendants()
    .flatMap(({ name, attributes }) =>
      name === "w:listItem" || name === "w14:checked" || name === "w:date"
        ? [attributes["w:value"] ?? attributes["w14:val"] ?? attributes["w:fullDate"]]
        : [],
    );
  return JSON.stringify([
    ...["w:tag", "w:alias", "w:lock"].map((name) => valOf(properties, name) ?? ""),
    values,
  ]);
}
