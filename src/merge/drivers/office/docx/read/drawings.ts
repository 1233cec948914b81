import { groupBy } from "../../../../../collections/group-by.ts";
import { fingerprint } from "../../canonical.ts";
import { chartLooks } from "../../drawing/chart.ts";
import { isOn, type Look, prefixed } from "../../drawing/look.ts";
import {
  EMU_PER_POINT,
  effectsLook,
  fillLook,
  imageLook,
  lineLook,
  outlineLook,
  themeFillLook,
} from "../../drawing/shape-format.ts";
import { boxMargins } from "../../drawing/text-format.ts";
import { fillIn, Theme } from "../../drawing/theme.ts";
import { isRelationshipId } from "../../package.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { blockNode } from "../merge/nodes.ts";
import { type Block, type InlineObject, plainText } from "../model.ts";
import type { Version } from "./version.ts";

/** In a document, LibreOffice draws a chart that names no background on white, in a grey frame. */
const USUAL_CHART = parseXml(
  '<c:chartSpace><c:spPr><a:solidFill><a:srgbClr val="FFFFFF"/></a:solidFill>' +
    '<a:ln w="9360"><a:solidFill><a:srgbClr val="D9D9D9"/></a:solidFill></a:ln></c:spPr></c:chartSpace>',
);

/** A picture, shape, text box or chart. `frame` is its `wp:inline` or `wp:anchor`, and `boxes` are its texts. */
export function describeDrawing(
  frame: XmlElement,
  boxes: Block[],
  origin: Version,
): Pick<InlineObject, "meaning" | "shown" | "anchor"> {
  const { pkg, tokens } = origin;
  const points = (emu = "0") =>
    Math.round(tokens.roundLength(Number(emu), EMU_PER_POINT / 8) / EMU_PER_POINT);
  const { cx, cy } = frame.child("wp:extent")?.attributes ?? {};
  const { descr = "", title = "", hidden } = frame.child("wp:docPr")?.attributes ?? {};
  const elements = frame.descendants();
  // Each program works out for itself how high a box is that grows with its text.
  const grows = elements.some(({ name }) => name === "a:spAutoFit");
  const size = grows ? `${points(cx)} pt wide` : `${points(cx)} × ${points(cy)} pt`;
  const uri = frame.child("a:graphic", "a:graphicData")?.attributes.uri ?? "";
  const kind = boxes.length > 0 ? "text box" : (/(picture|chart|diagram)$/.exec(uri)?.[0] ?? "shape");
  const words = boxes.map(plainText).join(" ") || descr || title;
  const theme = new Theme(pkg, origin.partOf(frame), pkg.main);
  const looks = [
    floatingLook(frame, origin),
    ...elements.flatMap((element) => looksOf(element, origin, theme)),
  ];
  const facts = new Set(elements.flatMap((element) => factsOf(element, origin, points)));
  const content = JSON.stringify([
    frame.name,
    size,
    descr,
    title,
    isOn(hidden),
    frame.name === "wp:anchor" && newStackingOf(origin),
    [...facts].sort(),
    boxes.map((box) => blockNode(box).value),
  ]);
  const look = Object.assign(
    { parts: String(looks.length) },
    ...looks.map((one, at) => prefixed(String(at), one)),
  );
  return {
    meaning: `${content} ${tokens.numberOfLook(content, look)}`,
    shown: `${kind} ${size}${words ? `: ${words}` : ""}`,
    anchor: frame.name === "wp:anchor" ? kind : undefined,
  };
}

/** What one element of a drawing says of its content and place, in terms that every program keeps. */
function factsOf(element: XmlElement, origin: Version, points: (emu?: string) => number): string[] {
  const { name, attributes, parent, text } = element;
  const set = (...keys: string[]) =>
    keys.flatMap((key) =>
      ["0", "false", undefined].includes(attributes[key])
        ? []
        : `${name} ${key} ${key.startsWith("flip") || Math.round(Number(attributes[key]) / 1000)}`,
    );
  const references = name === "c:chart" ? [] : Object.keys(attributes).filter(isRelationshipId);
  if (references.length > 0) return references.map((key) => targetOf(element, key, origin));
  if (name === "a:srcRect") return set("l", "t", "r", "b");
  if (name === "a:xfrm") return set("rot", "flipH", "flipV");
  if (name === "wp:posOffset" || name === "wp:align")
    return [
      `${parent?.name} ${parent?.attributes.relativeFrom} ${name === "wp:align" ? text : points(text)}`,
    ];
  if (name === "a:off" && parent?.parent?.parent?.parent?.name === "wpg:wgp")
    return [`at ${points(attributes.x)} ${points(attributes.y)}`];
  if (name.startsWith("wp:wrap") && attributes.wrapText) return [`${name} ${attributes.wrapText}`];
  const isEffect = parent?.name === "a:effectLst" || (parent?.name === "a:blip" && name !== "a:extLst");
  return isEffect || /^wp:wrap(?!Polygon)/.test(name) ? [name] : [];
}

/**
 * The floating drawings from back to front, if that differs from the base. It is then an edit of each of them, since
 * every program numbers them in its own way.
 */
function newStackingOf(version: Version): string {
  return version.once("stacking", version, () => {
    const [before, after] = [stackOf(version.base ?? version), stackOf(version)];
    const [old, fresh] = [new Set(before), new Set(after)];
    const order = after.filter((name) => old.has(name)).join("\n");
    return order === before.filter((name) => fresh.has(name)).join("\n") ? "" : order;
  });
}

/** The names of the drawings in front of the text, from back to front. Those that share a name or a level tell nothing. */
function stackOf({ root }: Version): string[] {
  const drawings = root
    .descendants("wp:anchor")
    .filter(({ attributes }) => !isOn(attributes.behindDoc))
    .map((anchor) => ({
      name: anchor.child("wp:docPr")?.attributes.name ?? "",
      level: Number(anchor.attributes.relativeHeight),
    }));
  const [byName, byLevel] = [groupBy(drawings, ({ name }) => name), groupBy(drawings, ({ level }) => level)];
  return drawings
    .filter(({ name, level }) => byName.get(name)?.length === 1 && byLevel.get(level)?.length === 1)
    .sort((a, b) => a.level - b.level)
    .map(({ name }) => name);
}

/** How a floating drawing stands to the text around it. */
function floatingLook(frame: XmlElement, { isFromLibreOffice }: Version): Look {
  if (frame.name !== "wp:anchor") return {};
  const { attributes } = frame;
  const isWrapped = !frame.child("wp:wrapNone");
  const isBehind = isOn(attributes.behindDoc);
  // LibreOffice may count the room for a line or a shadow in.
  const spaces = ["L", "T", "R", "B"].map((edge) => {
    const distance = Number(attributes[`dist${edge}`] ?? 0);
    const effects = Number(frame.child("wp:effectExtent")?.attributes[edge.toLowerCase()] ?? 0);
    return [edge, [distance, distance + effects]];
  });
  let cell = frame.parent;
  while (cell && cell.name !== "w:tc") cell = cell.parent;
  return {
    ...(isWrapped && Object.fromEntries(spaces)),
    // LibreOffice may bring forward what the text flows around.
    behind: isBehind && isWrapped && !isFromLibreOffice ? [true, false] : isBehind,
    overlaps: isOn(attributes.allowOverlap),
    "kept in its cell": cell && isOn(attributes.layoutInCell),
  };
}

/** How one element of a drawing is formatted, with the theme and the defaults worked out. */
function looksOf(element: XmlElement, origin: Version, theme: Theme): Look[] {
  const { name, attributes, parent } = element;
  if (name === "a:blip") return [imageLook(element)];
  if (name === "wps:bodyPr" && parent?.child("wps:txbx"))
    return [
      { anchor: attributes.anchor ?? "t", direction: attributes.vert ?? "horz", ...boxMargins(attributes) },
    ];
  if (name === "wps:spPr" || name === "pic:spPr")
    return shapeLooks(element, parent?.child("wps:style"), theme);
  const { pkg } = origin;
  const part = name === "c:chart" && pkg.relationship(origin.partOf(element), attributes["r:id"])?.target;
  return part && pkg.has(part) ? Object.values(chartLooks(pkg.xml(part), theme, USUAL_CHART)) : [];
}

function shapeLooks(format: XmlElement, style: XmlElement | undefined, theme: Theme): Look[] {
  const [line, effects] = [style?.child("a:lnRef"), style?.child("a:effectRef")];
  const fill = fillIn(format);
  return [
    outlineLook(format.child("a:prstGeom") ?? format.child("a:custGeom")),
    fill ? fillLook(fill, theme) : themeFillLook(style?.child("a:fillRef"), theme),
    lineLook([format.child("a:ln"), theme.themeStyle(line)], theme, theme.colour(line)),
    effectsLook(
      format.child("a:effectLst") ?? theme.themeStyle(effects)?.child("a:effectLst"),
      theme,
      theme.colour(effects),
    ),
  ];
}

/** What an attribute refers to: a picture by its bytes, and a diagram by its words and numbers. */
export function targetOf(element: XmlElement, attribute: string, origin: Version): string {
  const { pkg } = origin;
  const { target = "", isExternal = true } =
    pkg.relationship(origin.partOf(element), element.attributes[attribute]) ?? {};
  if (isExternal || !pkg.has(target)) return target;
  if (!pkg.isXml(target)) return fingerprint(pkg, target);
  const said = pkg
    .xml(target)
    .descendants()
    .filter(({ name }) => /^(a:t|cx:(pt|v))$/.test(name));
  return said
    .map(({ text }) => text)
    .sort()
    .join("\n");
}
