import type { Flow } from "../../markup/flow.ts";
import { childrenOf, type Element, findAll } from "../../markup/tree.ts";
import { controlText, readControl } from "../binary/controls.ts";
import { writeObjectFile } from "../binary/objects.ts";
import type { Part } from "./part.ts";

/** The usual prefixes of the extensions that are read. Not `v`: only its fallback has a linked object's picture. */
const KNOWN_CHOICES = /^(?:wps|wpg|wpc|wp14|w14|w15|w16se|a14|p14|p15|x14|cx\d*)$/;

/** Of markup that is stored in two ways, the newer if it is understood. */
export function writeAlternative(element: Element, flow: Flow): void {
  const choices = childrenOf(element, "Choice");
  const isKnown = ({ attributes }: Element) =>
    (attributes.Requires ?? "").split(" ").every((name) => KNOWN_CHOICES.test(name));
  const isInk = (choice: Element) =>
    choice.attributes.Requires?.includes("ink") || choice.attributes.Requires === "wpi";
  flow.children(
    choices.find((choice) => isKnown(choice) || isInk(choice)) ??
      childrenOf(element, "Fallback")[0] ??
      choices[0],
  );
}

/** An embedded or linked file. Returns false if its preview is all that can be read. */
export function writeEmbedded(part: Part, id: string | undefined, flow: Flow): boolean {
  const target = part.target(id);
  flow.out.link(part.address(id));
  return !!target?.exists && writeObjectFile(target.file(), flow.out, part.context);
}

export function writePicture(part: Part, id: string | undefined, flow: Flow): void {
  const picture = part.target(id);
  if (picture?.exists) flow.out.aside(part.context.picture(picture.file()));
}

/** An ActiveX control's caption and value. */
export function activeXText(control: Part | undefined): string {
  const root = control?.xml();
  if (!control || !root) return "";
  const classId = root.attributes.classid ?? "";
  const [binary] = control.related("activeXControlBinary");
  const properties = new Map(
    findAll(root, "ocxPr").map(({ attributes }) => [attributes.name, attributes.value]),
  );
  const state = binary
    ? readControl(classId, binary.file().content())
    : { caption: properties.get("Caption"), value: properties.get("Value") };
  return controlText(classId, state, control.context);
}
