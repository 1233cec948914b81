import { groupBy } from "../../../../../collections/group-by.ts";
import type { XmlElement } from "../../xml.ts";
import { valOf } from "./elements.ts";
import type { Version } from "./version.ts";

/** What people set of a content control. */
export function controlMeaning(control: XmlElement): string {
  const properties = control.child("w:sdtPr");
  return JSON.stringify([
    valOf(properties, "w:tag") ?? "",
    valOf(properties, "w:lock") ?? "",
    lookOf(control),
  ]);
}

/** Its title and its choices. */
function lookOf(control: XmlElement): string {
  const properties = control.child("w:sdtPr");
  const values = properties
    ?.descendants()
    .filter(({ name }) => name === "w:listItem" || name === "w14:checked" || name === "w:date")
    .map(({ attributes }) => attributes["w:value"] ?? attributes["w14:val"] ?? attributes["w:fullDate"]);
  return JSON.stringify([valOf(properties, "w:alias") ?? "", values]);
}

/** LibreOffice drops the tag and the lock of a control, so the base's control stands for one that looks the same. */
export function controlAsInBase(
  element: XmlElement,
  origin: Version,
): { element: XmlElement; origin: Version } {
  const { base, isConverted } = origin;
  if (!base || !isConverted) return { element, origin };
  const counterparts = origin.once("controls", origin, () => {
    const [old, fresh] = [base, origin].map(({ root }) => groupBy(root.descendants("w:sdt"), lookOf));
    return new Map(
      [...(fresh ?? [])].flatMap(([look, all]) =>
        old?.get(look)?.length === all.length
          ? all.map((one, at) => [one, old.get(look)?.[at]] as const)
          : [],
      ),
    );
  });
  const counterpart = counterparts.get(element);
  return counterpart ? { element: counterpart, origin: base } : { element, origin };
}
