import type { XmlElement } from "../xml.ts";
import { ChartFormat, setting } from "./chart-format.ts";
import type { Look } from "./look.ts";
import type { Theme } from "./theme.ts";

/** A line for each series, with its name, categories and values. */
export function chartText(space: XmlElement): string {
  return space.descendants("c:ser").map(describeSeries).join("\n");
}

/** A chart of one series is titled with its name, and LibreOffice writes that down. */
export function automaticTitle(space: XmlElement): string {
  const [only, second] = space.descendants("c:ser");
  return second ? "" : valuesIn(only?.child("c:tx"));
}

/** `usual` holds the background of a chart that names none. */
export function chartLooks(
  space: XmlElement,
  theme: Theme,
  usual?: XmlElement,
): Record<"title" | "legend" | "data", Look> {
  const chart = space.child("c:chart");
  const format = new ChartFormat(space, theme);
  const title = titleOf(chart);
  const legend = chart?.child("c:legend");
  return {
    title:
      title && title !== automaticTitle(space)
        ? { title, ...format.caption(chart?.child("c:title")) }
        : { title: "" },
    legend: {
      position: legend ? (setting(legend, "c:legendPos") ?? "r") : "none",
      ...format.caption(legend),
    },
    data: { text: chartText(space), ...plotLook(chart?.child("c:plotArea")), ...format.plot(usual) },
  };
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

export function titleOf(holder: XmlElement | undefined): string {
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
