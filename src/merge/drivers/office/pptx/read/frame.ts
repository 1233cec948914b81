import { inCentimetres, isOn, looksAlike } from "../../drawing/look.ts";
import { writeElement } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import type { Frame, Property, Slot } from "../model.ts";
import { childrenIn } from "../slots.ts";

const FULL_TURN = 21_600_000;

export function frameSlot({ name }: XmlElement): Slot {
  if (name === "p:graphicFrame") return { path: [], children: ["p:xfrm"] };
  return { path: [name === "p:grpSp" ? "p:grpSpPr" : "p:spPr"], children: ["a:xfrm"] };
}

function transformOf(shape: XmlElement): XmlElement | undefined {
  return childrenIn(shape, frameSlot(shape))[0];
}

function boxIn(transform: XmlElement | undefined, offset: string, extent: string) {
  const { x = 0, y = 0 } = transform?.child(offset)?.attributes ?? {};
  const { cx = 0, cy = 0 } = transform?.child(extent)?.attributes ?? {};
  return { x: Number(x), y: Number(y), width: Number(cx), height: Number(cy) };
}

/** `lineage` is the shape and what it inherits from. Each group around it has coordinates of its own. */
export function frameOf(lineage: XmlElement[]): Frame {
  const transform = lineage.map(transformOf).find(Boolean);
  let box = boxIn(transform, "a:off", "a:ext");
  for (let group = lineage[0]?.parent; group?.name === "p:grpSp"; group = group.parent) {
    const outer = boxIn(transformOf(group), "a:off", "a:ext");
    const inner = boxIn(transformOf(group), "a:chOff", "a:chExt");
    const across = inner.width ? outer.width / inner.width : 1;
    const down = inner.height ? outer.height / inner.height : 1;
    box = {
      x: Math.round(outer.x + (box.x - inner.x) * across),
      y: Math.round(outer.y + (box.y - inner.y) * down),
      width: Math.round(box.width * across),
      height: Math.round(box.height * down),
    };
  }
  const { rot = 0, flipH, flipV } = transform?.attributes ?? {};
  // A line that is level or upright looks the same when it is flipped.
  const isFlat = Math.min(box.width, box.height) <= 1000;
  const rotation = (Number(rot) + FULL_TURN) % FULL_TURN;
  return { ...box, rotation, flipH: !isFlat && isOn(flipH), flipV: !isFlat && isOn(flipV) };
}

/** Whether this is a group that does not move, scale or turn its shapes. */
export function onlyGathers(shape: XmlElement): boolean {
  const transform = transformOf(shape);
  const { rot = 0, flipH, flipV } = transform?.attributes ?? {};
  return (
    shape.name === "p:grpSp" &&
    !(Number(rot) || isOn(flipH) || isOn(flipV)) &&
    looksAlike(boxIn(transform, "a:off", "a:ext"), boxIn(transform, "a:chOff", "a:chExt"))
  );
}

/** Which of a shape's measures a program sets to fit its content. */
export type Fit = "none" | "height" | "both" | "table";

export function frameDetails(
  shape: XmlElement,
  frame: Frame,
  fit: Fit,
  spellsOut: boolean,
): Partial<Property> {
  const { x, y, width, height, rotation } = frame;
  const place = `at ${inCentimetres(x, y).replace(" ×", ",")}`;
  const spelledOut = spellsOut ? transformXml(shape, frame) : undefined;
  if (fit === "table") return { exact: `${x} ${y}`, look: { x, y }, shown: place, spelledOut };
  const shown = `${inCentimetres(width, height)} ${place}${rotation ? `, turned by ${rotation / 60_000}°` : ""}`;
  // A shape grows from one edge or from its middle, depending on the program and on how its text is aligned.
  const shares = [0, 0.5, 1];
  const across = fit === "both" ? shares.map((share) => ({ x: x + share * width })) : [{ x, width }];
  const anchors = shares.flatMap((share) =>
    across.map((kept) => ({ ...kept, y: y + share * height, rotation })),
  );
  return { exact: spelledOut, look: frame, shown, spelledOut, anchors: fit === "none" ? undefined : anchors };
}

/** In the slide's coordinates, which is how LibreOffice writes the shapes of a group. */
function transformXml(shape: XmlElement, { x, y, width, height, rotation }: Frame): string {
  const { flipH, flipV } = transformOf(shape)?.attributes ?? {};
  const box = (offset: string, extent: string) =>
    `<${offset} x="${x}" y="${y}"/><${extent} cx="${width}" cy="${height}"/>`;
  const content = box("a:off", "a:ext") + (shape.name === "p:grpSp" ? box("a:chOff", "a:chExt") : "");
  const name = shape.name === "p:graphicFrame" ? "p:xfrm" : "a:xfrm";
  return writeElement(name, { rot: rotation ? String(rotation) : undefined, flipH, flipV }, content);
}
