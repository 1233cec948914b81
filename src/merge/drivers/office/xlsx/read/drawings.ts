import { hash } from "node:crypto";
import { groupBy } from "../../../../../collections/group-by.ts";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isRelationshipId } from "../../package.ts";
import type { XmlElement } from "../../xml.ts";
import { cellName } from "../address.ts";
import {
  type Anchor,
  type Facts,
  type Item,
  type ItemSource,
  type Marker,
  type Slot,
  slotIn,
  withSlots,
} from "../item.ts";
import { plainValue } from "./formats.ts";
import { readLooks } from "./looks.ts";

/** The values that a chart keeps of its cells. */
export const CHART_CACHE = /^c:(num|str|multiLvlStr)Cache$/;

/** The children of an anchor's element that place it. */
export const PLACING = /^xdr:(from|to|pos|ext)$/;
const REFERENCE = /^(c\d*:f|c:axId|c:crossAx)$/;
/** How a drawing is printed, proofread or locked, and where it lies in absolute terms. */
const NO_LOOK = /^(c:(printSettings|lang|date1904)|xdr:(style|clientData)|a:(off|ext|extLst))$/;

function isPlaceOrData({ name }: XmlElement): boolean {
  return CHART_CACHE.test(name) || PLACING.test(name) || REFERENCE.test(name);
}

/** Also leaves out the ids and names that programs give out anew. */
const CONTENT: CanonicalRules = {
  // The parts of a group have their own places.
  skip: (element) =>
    isPlaceOrData(element) || (/^a:(off|ext|extLst)$/.test(element.name) && !isInGroup(element)),
  attribute: (name, value, element) =>
    isRelationshipId(name) || (element.name === "xdr:cNvPr" && /^(id|name)$/.test(name)) ? undefined : value,
};

function isInGroup({ parent }: XmlElement): boolean {
  return parent?.parent?.parent?.parent?.name === "xdr:grpSp";
}

export function readDrawings({ pkg, styles }: ItemSource, part: string): Item[] {
  const looksOf = (root: XmlElement | undefined, owner: string) => {
    const targetOf = (id: string) => {
      const { target = "", isExternal = true } = pkg.relationship(owner, id) ?? {};
      return isExternal ? target.replace(/\/$/, "") : fingerprint(pkg, target, CONTENT);
    };
    const skip = (element: XmlElement) =>
      isPlaceOrData(element) ||
      NO_LOOK.test(element.name) ||
      (/^cx?:chart$/.test(element.name) && owner === part);
    return root ? readLooks(root, { palette: styles.palette, skip, targetOf }) : [];
  };
  return pkg.xml(part).children.map((element) => {
    const targetOf = (name: string, attribute: string) => {
      const found = pkg.relationship(part, element.descendants(name)[0]?.attributes[attribute]);
      return found && !found.isExternal && pkg.has(found.target) ? found.target : undefined;
    };
    const chartPart = targetOf("c:chart", "r:id") ?? targetOf("cx:chart", "r:id");
    const chart = chartPart ? pkg.xml(chartPart) : undefined;
    const image = targetOf("a:blip", "r:embed");
    const anchor = readAnchor(element);
    const links = element
      .descendants("xdr:sp")
      .flatMap((shape) => (shape.attributes.textlink ? slotIn(part, shape, "textlink") : []));
    return {
      kind: chart ? "chart" : element.child("xdr:pic") ? "picture" : "shape",
      range: element.descendants("xdr:from")[0]
        ? cellName(anchor.from.rows.line, anchor.from.columns.line)
        : "",
      ...withSlots(chart ? chartSlots(chart, chartPart as string) : links),
      facts: {
        text: textOf(element),
        image: image && hash("sha1", pkg.bytes(image)),
        ...(chart && chartFacts(chart)),
      },
      fingerprint: [canonical(element, CONTENT), chartPart && fingerprint(pkg, chartPart, CONTENT)].join(" "),
      anchor,
      looks: new Map([...looksOf(element, part), ...looksOf(chart, chartPart ?? part)]),
      element,
      part,
      chartPart,
      impliedTitle: chart?.descendants("c:ser")[0]?.child("c:tx")?.descendants("c:v")[0]?.text,
      isExtension: element.descendants("xdr:grpSp").length + element.descendants("cx:chart").length > 0,
    };
  });
}

function readAnchor(element: XmlElement): Anchor {
  const [from, to, position, extent] = ["from", "to", "pos", "ext"].map(
    (name) => element.descendants(`xdr:${name}`)[0],
  );
  const { cx, cy } =
    (extent ?? element.descendants("a:ext").find(({ attributes }) => attributes.cx))?.attributes ?? {};
  const { x = 0, y = 0 } = position?.attributes ?? {};
  return {
    from: from
      ? markerOf(from)
      : { rows: { line: 0, offset: Number(y) }, columns: { line: 0, offset: Number(x) } },
    to: to && markerOf(to),
    size: Number(cx) > 0 ? { rows: Number(cy), columns: Number(cx) } : undefined,
  };
}

function markerOf(marker: XmlElement): Marker {
  const along = (name: string) => ({
    line: Number(marker.child(name)?.text ?? 0),
    offset: Number(marker.child(`${name}Off`)?.text ?? 0),
  });
  return { rows: along("xdr:row"), columns: along("xdr:col") };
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

function textOf(element: XmlElement | undefined): string | undefined {
  const pieces = element?.descendants("a:t").map(({ text }) => text);
  return pieces?.join("") || undefined;
}

/** What a reader is told of a chart. */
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
  return {
    type: types.flat().filter(Boolean).join(" "),
    title: textOf(chart?.child("c:title")),
    legend: legend && (valueIn(legend, "c:legendPos") ?? "r"),
  };
}
