import type { XmlElement } from "../../xml.ts";

/** The `w:val` of a child. */
export function valOf(element: XmlElement | undefined, ...path: string[]): string | undefined {
  return element?.child(...path)?.attributes["w:val"];
}

export function isOn(value: string | undefined): boolean {
  return !["0", "false", "off"].includes(value ?? "");
}

/** The text anywhere in an element. */
export function textIn(element: XmlElement): string {
  return element
    .descendants("w:t")
    .map(({ text }) => text)
    .join("");
}
