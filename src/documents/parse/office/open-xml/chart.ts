import type { Flow } from "../../markup/flow.ts";
import { allText, childAt, childrenOf, type Element, findAll, textOf } from "../../markup/tree.ts";
import { joinLines, labelled, tableRow } from "../../text.ts";
import { numberText } from "../sheets/values.ts";

/** As many as a sheet has rows. */
const MAX_POINTS = 2 ** 20;

/** A chart's titles and labels, then a row for its categories and one for each series. `flow` reads drawings. */
export function chartText(chart: Element | undefined, flow: Flow): string {
  const titles = findAll(chart, "title", "dLbl").map(
    (title) => flow.apart(findAll(title, "rich")[0]).text() || findAll(title, "v").map(allText).join(" "),
  );
  const rows = new Set<string>();
  const texts: string[] = [];
  const add = (name: string, values: string[], isShared = false) => {
    const row = tableRow([name, ...values]);
    if (!isShared || !rows.has(row)) texts.push(row);
    rows.add(row);
  };
  for (const series of findAll(chart, "ser")) {
    const levels = (...names: string[]) => childrenOf(series, ...names).flatMap(pointRows);
    for (const categories of levels("cat", "xVal").reverse()) add("", categories, true);
    const name = findAll(childAt(series, "tx"), "v").map(allText).join(" ");
    for (const values of levels("val", "yVal", "bubbleSize")) add(name, values);
  }
  // The charts of Office 2016, such as waterfalls, keep their data apart from their series.
  for (const data of findAll(childAt(chart, "chartData"), "data")) {
    const series = findAll(chart, "series").find(
      (one) => childAt(one, "dataId")?.attributes.val === data.attributes.id,
    );
    for (const categories of childrenOf(data, "strDim").flatMap(pointRows)) add("", categories, true);
    for (const values of childrenOf(data, "numDim").flatMap(pointRows))
      add(textOf(series, "v") ?? "", values);
  }
  return joinLines([labelled("Chart", joinLines(titles)), ...texts]);
}

/** Points have an index, since those without a value are left out. */
function pointRows(data: Element): string[][] {
  const levels = findAll(data, "lvl");
  return (levels.length > 0 ? levels : [data]).map((level) => {
    const format = textOf(data, "formatCode");
    const values: string[] = [];
    for (const point of findAll(level, "pt")) {
      const text = textOf(point, "v") ?? allText(point);
      const isNumber = format !== undefined && text.trim() !== "" && Number.isFinite(Number(text));
      const index = Math.min(Number(point.attributes.idx) || values.length, MAX_POINTS);
      values[index] = isNumber ? numberText(Number(text), format) : text;
    }
    return Array.from(values, (value) => value ?? "");
  });
}
