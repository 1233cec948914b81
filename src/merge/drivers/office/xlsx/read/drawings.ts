import { hash } from "node:crypto";
import { groupBy } from "../../../../../collections/group-by.ts";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isRelationshipId, type Package } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { cellName } from "../address.ts";
import { chartSettings } from "../chart-settings.ts";
import { type Facts, type Item, type Slot, slotIn, withSlots } from "../item.ts";
import { plainValue } from "./formats.ts";

/** The values that a chart keeps of its cells. */
export const CHART_CACHE = /^c:(num|str|multiLvlStr)Cache$/;

/** Leaves out places, references, cached values and the ids that programs give out anew. */
const LOOKS: CanonicalRules = {
  skip: ({ name }) =>
    CHART_CACHE.test(name) ||
    /^(c:f|c\d+:f|c:axId|c:crossAx|xdr:from|xdr:to|a:off|a:ext|xdr:ext|a:extLst)$/.test(name),
  attribute: (name, value, element) =>
    isRelationshipId(name) || (element.name === "xdr:cNvPr" && /^(id|name)$/.test(name)) ? undefined : value,
};

export function readDrawings(pkg: Package, part: string): Item[] {
  return pkg.xml(part).children.map((element) => {
    const [from, to] = ["xdr:from", "xdr:to"].map((name) => markerOf(element.descendants(name)[0]));
    const targetOf = (name: string, attribute: string) => {
      const found = pkg.relationship(part, element.descendants(name)[0]?.attributes[attribute]);
      return found && !found.isExternal && pkg.has(found.target) ? found.target : undefined;
    };
    const chartPart = targetOf("c:chart", "r:id") ?? targetOf("cx:chart", "r:id");
    const image = targetOf("a:blip", "r:embed");
    const looks = [canonical(element, LOOKS), chartPart && fingerprint(pkg, chartPart, LOOKS)];
    const item: Item = {
      kind: chartPart ? "chart" : element.child("xdr:pic") ? "picture" : "shape",
      range: from ? cellName(...from) : "",
      end: to && cellName(...to),
      ...withSlots(
        element
          .descendants("xdr:sp")
          .flatMap((shape) => (shape.attributes.textlink ? slotIn(part, shape, "textlink") : [])),
      ),
      facts: { ...sizeOf(element), text: textOf(element), image: image && hash("sha1", pkg.bytes(image)) },
      fingerprint: looks.join(" "),
      element,
      part,
      isExtension: element.descendants("xdr:grpSp").length + element.descendants("cx:chart").length > 0,
    };
    if (!chartPart) return item;
    const chart = pkg.xml(chartPart);
    const impliedTitle = chart.descendants("c:ser")[0]?.child("c:tx")?.descendants("c:v")[0]?.text;
    return {
      ...item,
      facts: { ...item.facts, ...chartFacts(chart) },
      ...withSlots(chartSlots(chart, chartPart)),
      chartPart,
      impliedTitle,
      details: detailsOf(chart),
      settings: chartSettings(chart, (child) => LOOKS.skip?.(child) ?? false),
    };
  });
}

/** The row and column of a drawing's corner. */
export function markerOf(marker: XmlElement | undefined): [row: number, column: number] | undefined {
  return marker && [Number(marker.child("xdr:row")?.text ?? 0), Number(marker.child("xdr:col")?.text ?? 0)];
}

function detailsOf(element: XmlElement, details = new Set<string>()): Set<string> {
  for (const child of element.children) {
    if (LOOKS.skip?.(child)) continue;
    const values = child.children.length > 0 ? [] : [child.text];
    for (const [name, value = ""] of Object.entries(child.attributes))
      if (!/:|^xmlns/.test(name)) values.push(plainValue(value));
    for (const value of values) if (value) details.add(`${element.name} ${child.name} ${value}`);
    detailsOf(child, details);
  }
  return details;
}

/** LibreOffice repeats the first series' categories in the others, so the same categories count once. */
function chartSlots(chart: XmlElement, part: string): Slot[] {
  const references = chart.descendants().filter(isDataReference);
  const groups = groupBy(references, (element) =>
    element.parent?.parent?.name === "c:cat" ? element.text : element,
  );
  return [...groups.values()].map((elements) => {
    const slots = elements.map((element) => slotIn(part, element));
    return { ...(slots[0] as Slot), write: (formula) => slots.flatMap(({ write }) => write(formula)) };
  });
}

/** LibreOffice makes up references such as `label 0` for texts that are in no cell. */
function isDataReference({ name, text }: XmlElement): boolean {
  return /^c(x|\d*):f$/.test(name) && text.includes("!");
}

/** Only for a drawing that does not stretch with its cells. */
function sizeOf(anchor: XmlElement): Facts {
  const { cx, cy } = anchor.child("xdr:ext")?.attributes ?? {};
  return { width: cx, height: cy };
}

function textOf(element: XmlElement | undefined): string | undefined {
  const pieces = element?.descendants("a:t").map(({ text }) => text);
  return pieces?.join("") || undefined;
}

/** Programs rewrite most of a chart as they save it. These are the things that they all keep. */
function chartFacts(space: XmlElement): Facts {
  const chart = space.child("c:chart");
  const area = chart?.child("c:plotArea")?.children ?? [];
  const valueIn = (element: XmlElement | undefined, ...path: string[]) => {
    const value = element?.child(...path)?.attributes.val;
    return value && plainValue(value);
  };
  const plots = area.filter(({ name }) => name.endsWith("Chart"));
  const types = plots.map((plot) => [
    plot.name.slice("c:".length, -"Chart".length),
    valueIn(plot, "c:barDir"),
    valueIn(plot, "c:grouping")?.replace(/standard|clustered/, ""),
  ]);
  const legend = chart?.child("c:legend");
  const facts: Facts = {
    type: types.flat().filter(Boolean).join(" "),
    title: textOf(chart?.child("c:title")),
    legend: legend && (valueIn(legend, "c:legendPos") ?? "r"),
  };
  const axes = area.filter(({ name }) => name.endsWith("Ax"));
  const ofAxes = (read: (axis: XmlElement) => string | undefined) =>
    axes.map(read).filter(Boolean).sort().join(", ") || undefined;
  facts["axis titles"] = ofAxes((axis) => textOf(axis.child("c:title")));
  for (const end of ["min", "max", "logBase"])
    facts[end] = ofAxes((axis) => valueIn(axis, "c:scaling", `c:${end}`));
  plots
    .flatMap((plot) => plot.childrenNamed("c:ser"))
    .forEach((series, at) => {
      const label = `series ${at + 1}`;
      const color = series.child("c:spPr")?.descendants("a:srgbClr")[0]?.attributes.val;
      facts[`${label} color`] = color && `#${color.toUpperCase()}`;
      const labels = series.child("c:dLbls") ?? series.parent?.child("c:dLbls");
      facts[`${label} labels`] =
        ["Val", "Percent"].filter((name) => valueIn(labels, `c:show${name}`) === "1").join(" ") || undefined;
      facts[`${label} trend`] = valueIn(series, "c:trendline", "c:trendlineType");
    });
  return facts;
}
