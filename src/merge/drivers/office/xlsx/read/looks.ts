import { adjustColour } from "../../drawing/colour.ts";
import { isRelationshipId } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import type { Palette } from "./colors.ts";
import { plainValue } from "./formats.ts";
import { canonicalNumberFormat } from "./number-formats.ts";

/**
 * Every value that a drawing states, by its path, such as `/chart/plotArea/barChart/gapWidth`.
 * Colours and fonts are resolved, so that they compare across programs.
 */
export type Looks = Map<string, string>;

/** They say something merely by being there. */
const SWITCH = /^(c:(m(aj|in)orGridlines|dTable|errBars|dropLines|upDownBars|serLines)|a:noFill)$/;
const TEXT_BODY = /^(c:rich|c:txPr|xdr:txBody)$/;
const COLOR = /^a:(srgb|scheme|sys)Clr$/;
const FONT_ATTRIBUTES = ["sz", "b", "i", "u", "strike", "baseline", "cap"];

interface Context {
  palette: Palette;
  skip(element: XmlElement): boolean;
  /** What a relationship's id stands for. */
  targetOf(id: string): string;
}

export function readLooks(root: XmlElement, context: Context): Looks {
  const looks: Looks = new Map();
  const visit = (element: XmlElement, path: string) => {
    if (SWITCH.test(element.name)) looks.set(path, "1");
    for (const [name, value = ""] of Object.entries(element.attributes))
      if (isRelationshipId(name)) looks.set(`${path}@target`, context.targetOf(value));
      else if (!/:|^(xmlns|id|uri|textlink)$/.test(name))
        looks.set(
          name === "val" ? path : `${path}@${name}`,
          name === "formatCode" ? canonicalNumberFormat("", value) : plainValue(value),
        );
    if (element.children.length === 0 && element.text.trim()) looks.set(path, element.text);
    const counts = new Map<string, number>();
    for (const child of element.children) {
      const count = (counts.get(child.name) ?? 0) + 1;
      counts.set(child.name, count);
      if (context.skip(child)) continue;
      if (COLOR.test(child.name)) looks.set(path, colorOf(child, context.palette));
      else if (!TEXT_BODY.test(child.name)) visit(child, `${path}/${stepTo(child, count)}`);
      // A title's own text overrules the format beside it.
      else if (!element.child("c:tx", "c:rich"))
        for (const [name, value] of textLooks(child, context.palette))
          looks.set(`${path.replace(/\/tx$/, "")}/text@${name}`, value);
    }
  };
  visit(root, "");
  return looks;
}

/** Points go by their index, and series and other repeated elements by their order. Both count from 0. */
function stepTo(element: XmlElement, count: number): string {
  const name = element.name.slice(element.name.indexOf(":") + 1);
  const index = name === "ser" ? String(count - 1) : element.child("c:idx")?.attributes.val;
  return index ? `${name}#${index}` : count > 1 ? `${name}#${count - 1}` : name;
}

function colorOf({ name, attributes, children }: XmlElement, palette: Palette): string {
  const { val = "", lastClr = val } = attributes;
  const rgb = name === "a:schemeClr" ? palette.named(val) : lastClr;
  const alpha = children.find((change) => change.name === "a:alpha")?.attributes.val ?? "100000";
  const color = rgb && /^[\dA-F]{6}$/i.test(rgb) ? `#${adjustColour(rgb, children)}` : val;
  return alpha === "100000" ? color : `${color} ${alpha}`;
}

/** A property that changes along the text lists each value with the place where it starts. */
function textLooks(body: XmlElement, palette: Palette): Looks {
  const { rot, vert, anchor } = body.child("a:bodyPr")?.attributes ?? {};
  const stretches: { start: number; values: Record<string, string | undefined> }[] = [];
  let start = 0;
  for (const paragraph of body.childrenNamed("a:p")) {
    const inherited = {
      algn: paragraph.child("a:pPr")?.attributes.algn,
      ...fontOf(paragraph.child("a:pPr", "a:defRPr"), palette),
    };
    const runs = body.name === "c:txPr" ? [] : paragraph.childrenNamed("a:r");
    if (runs.length === 0 && body.name !== "xdr:txBody") stretches.push({ start, values: inherited });
    for (const run of runs) {
      stretches.push({ start, values: { ...inherited, ...fontOf(run.child("a:rPr"), palette) } });
      start += run.child("a:t")?.text.length ?? 0;
    }
  }
  const listed = [...FONT_ATTRIBUTES, "algn", "color", "font"].map((name) => {
    const changes = stretches.filter(
      ({ values }, at) => at === 0 || values[name] !== stretches[at - 1]?.values[name],
    );
    return [
      name,
      changes.map(({ start, values }) => (start ? ` ${start}:` : "") + (values[name] ?? "")).join(""),
    ];
  });
  // LibreOffice may write a chart's own title for it, so that is a fact of the chart.
  const isOfChart = body.parent?.parent?.parent?.name === "c:chart";
  const words =
    isOfChart || body.name === "c:txPr"
      ? ""
      : body
          .descendants("a:t")
          .map(({ text }) => text)
          .join("");
  const all = [...listed, ...Object.entries({ rot, vert, anchor, words })];
  return new Map(all.filter(([, value]) => value) as [string, string][]);
}

function fontOf(properties: XmlElement | undefined, palette: Palette): Record<string, string> {
  const color = properties?.child("a:solidFill")?.children[0];
  const typeface = properties?.child("a:latin")?.attributes.typeface;
  const stated = [
    ...FONT_ATTRIBUTES.map((name) => [name, plainValue(properties?.attributes[name] ?? "")]),
    ["color", color && colorOf(color, palette)],
    ["font", typeface && (palette.fonts[typeface] ?? typeface)],
  ];
  return Object.fromEntries(stated.filter(([, value]) => value));
}
