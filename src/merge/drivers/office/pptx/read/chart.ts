import { automaticTitle, chartLooks, chartText, titleOf } from "../../drawing/chart.ts";
import type { XmlElement } from "../../xml.ts";
import type { Item } from "../model.ts";
import { childrenIn } from "../slots.ts";
import { newItem } from "./exact.ts";
import type { Page } from "./text.ts";

/** The part that a chart's frame refers to. Its data and their format are one unit, since both go with its workbook. */
export function readChart(reference: XmlElement | undefined, { deck, part: slide, design }: Page): Item[] {
  const part = deck.pkg.relationship(slide, reference?.attributes["r:id"])?.target;
  if (!part || !deck.pkg.has(part)) return [];
  const element = deck.pkg.xml(part);
  const text = chartText(element);
  const item = newItem({ type: "chart", deck, part, element, label: "", text, children: [] }, (reader) => {
    const { title, legend, data } = chartLooks(element, design);
    const slot = { path: ["c:chart"], children: ["c:title", "c:autoTitleDeleted"] };
    const automatic = deck.spellsOut && !title.title ? automaticTitle(element) : "";
    reader.add("title", slot, {
      exact: reader.exact(childrenIn(element, slot)) + automatic,
      look: title,
      shown: titleOf(element.child("c:chart")),
      anchors: title.title ? undefined : [title],
    });
    reader.add(
      "legend",
      { path: ["c:chart"], children: ["c:legend"] },
      { look: legend, shown: `position ${legend.position}` },
    );
    return reader.finish({ look: data, shown: text });
  });
  return [item];
}
