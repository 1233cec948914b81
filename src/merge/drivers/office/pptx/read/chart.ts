import type { XmlElement } from "../../xml.ts";
import type { Look } from "../look.ts";
import type { Item } from "../model.ts";
import { childrenIn } from "../slots.ts";
import { ChartFormat, setting } from "./chart-format.ts";
import { newItem } from "./exact.ts";
import type { Page } from "./text.ts";

/** The part that a chart's frame refers to. Its data and their format are one unit, since both go with its workbook. */
export function readChart(reference: XmlElement | undefined, { deck, part: slide, design }: Page): Item[] {
  const part = deck.pkg.relationship(slide, reference?.attributes["r:id"])?.target;
  if (!part || !deck.pkg.has(part)) return [];
  const element = deck.pkg.xml(part);
  const chart = element.child("c:chart");
  const series = element.descendants("c:ser");
  const text = series.map(describeSeries).join("\n");
  const item = newItem({ type: "chart", deck, part, element, label: "", text, children: [] }, (reader) => {
    const format = new ChartFormat(element, design);
    const title = titleOf(chart);
    // A chart of one series is titled with its name, and LibreOffice writes that down.
    const automatic = series.length === 1 ? valuesIn(series[0]?.child("c:tx")) : "";
    const look =
      title && title !== automatic ? { title, ...format.caption(chart?.child("c:title")) } : { title: "" };
    const slot = { path: ["c:chart"], children: ["c:title", "c:autoTitleDeleted"] };
    const exact = reader.exact(childrenIn(element, slot)) + (deck.spellsOut && !look.title ? automatic : "");
    reader.add("title", slot, { exact, look, shown: title, anchors: look.title ? undefined : [look] });
    const legend = chart?.child("c:legend");
    const position = legend ? (legend.child("c:legendPos")?.attributes.val ?? "r") : "none";
    reader.add(
      "legend",
      { path: ["c:chart"], children: ["c:legend"] },
      { look: { position, ...format.caption(legend) }, shown: `position ${position}` },
    );
    return reader.finish({
      look: { text, ...plotLook(chart?.child("c:plotArea")), ...format.plot() },
      shown: text,
    });
  });
  return [item];
}

function describeSeries(series: XmlElement): string {
  const values = (...names: string[]) => names.map((name) => valuesIn(series.child(name))).filter(Boolean);
  return `${values("c:tx")} (${values("c:cat", "c:xVal")}): ${values("c:val", "c:yVal", "c:bubbleSize").join("; ")}`;
}

function valuesIn(holder: XmlElement | undefined): string {
  const isNumber = (text: string) => text.trim() !== "" && Number.isFinite(Number(text));
  const values = holder?.descendants("c:v").map(({ text }) => text) ?? [];
  return values.map((text) => (isNumber(text) ? Number(Number(text).toPrecision(14)) : text)).join(", ");
}

function titleOf(holder: XmlElement | undefined): string {
  const title = holder?.child("c:title");
  return valuesIn(title) || (title?.descendants("a:t").map(({ text }) => text) ?? []).join("");
}

function plotLook(plot: XmlElement | undefined): Look {
  const plots = plot?.children.filter(({ name }) => name.endsWith("Chart")) ?? [];
  const axes = plot?.children.filter(({ name }) => name.endsWith("Ax")) ?? [];
  const isStacked = (each: XmlElement) => /stacked/i.test(setting(each, "c:grouping") ?? "");
  return {
    type: plots.map((each) => [each.name, setting(each, "c:barDir"), isStacked(each)]).join(),
    "axis titles": axes.map(titleOf).filter(Boolean).join(),
  };
}
