import type { XmlElement } from "../xml.ts";
import { isSameButForRounding } from "./read/colors.ts";
import { plainValue } from "./read/formats.ts";

/** Each value in a chart by its path, such as `/c:chart/c:plotArea/c:barChart/c:gapWidth@val`. An element's own is empty. */
export type ChartSettings = Map<string, string>;

export function chartSettings(space: XmlElement, skip: (element: XmlElement) => boolean): ChartSettings {
  const settings: ChartSettings = new Map();
  const visit = (element: XmlElement, path: string) => {
    settings.set(path, "");
    for (const [name, value = ""] of Object.entries(element.attributes))
      if (!/:|^xmlns/.test(name)) settings.set(`${path}@${name}`, plainValue(value));
    const counts = new Map<string, number>();
    for (const child of element.children) {
      const count = (counts.get(child.name) ?? 0) + 1;
      counts.set(child.name, count);
      const index = child.name === "c:ser" ? undefined : child.child("c:idx")?.attributes.val;
      if (!skip(child)) visit(child, `${path}/${child.name}${index ? `#${index}` : count > 1 ? count : ""}`);
    }
  };
  visit(space, "");
  return settings;
}

/** No program adds or drops these as it saves. */
const KEPT =
  /(:(gapWidth|overlap|firstSliceAng|explosion|majorUnit|minorUnit|orientation|prstDash)@val|:(m(aj|in)orGridlines|errBars|dTable)|[rR]Pr@[iu])$/;
/** What some programs write out for those, and others leave out. */
const DEFAULT = /(gapWidth@val 150| (0|minMax|solid|none))$/;
/** Programs fill these in where they are missing, and keep them where they are stated. */
const KEPT_IF_STATED =
  /(:(srgbClr|symbol|size|smooth|delete|m(aj|in)orTickMark|tickLblPos|dLblPos|show(CatName|SerName|LegendKey))@val|[rR]Pr@(sz|b)|a:latin@typeface|Ax\d*\/c:numFmt@formatCode)$/;
/** What LibreOffice adds to or changes in a chart that it wrote itself. */
const UNSTEADY = /(@sourceLinked|:dLblPos(@val)?)$/;
/** LibreOffice makes up the fill of a scatter chart's series, and gives a point's marker the colour of its series. */
const MADE_UP = /(scatterChart\d*\/c:ser\d*|c:dPt#\d+\/c:marker)\/c:spPr\/a:solidFill/;
/** LibreOffice repeats a series' settings for single points. */
const OF_POINT = /c:(dPt|dLbl)#/;

/** Whether two saves of a chart differ in a way that saving does not explain. */
export function hasOtherSettings(a: ChartSettings, b: ChartSettings, areBothLibreOffice: boolean): boolean {
  return [...new Set([...a.keys(), ...b.keys()])].some((path) => {
    const [first, second] = [a.get(path), b.get(path)];
    if (first === second || MADE_UP.test(path)) return false;
    // LibreOffice turns a radar chart's axis round each time.
    if (path.endsWith("orientation@val") && a.has("/c:chart/c:plotArea/c:radarChart")) return false;
    const isStated = first !== undefined && second !== undefined;
    if (isStated && path.endsWith("srgbClr@val"))
      return !isSameButForRounding(`#${first}`.toUpperCase(), `#${second}`.toUpperCase());
    if (areBothLibreOffice && !UNSTEADY.test(path)) return true;
    if (isStated) return KEPT.test(path) || KEPT_IF_STATED.test(path);
    return KEPT.test(path) && !OF_POINT.test(path) && !DEFAULT.test(`${path} ${first ?? second}`);
  });
}
