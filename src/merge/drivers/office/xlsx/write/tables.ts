import { ABSENT } from "../../../../engine/node.ts";
import { range } from "../../../../engine/sequences.ts";
import { mapSides, SIDES, type Side } from "../../../../sides.ts";
import { declareNamespaces } from "../../namespaces.ts";
import {
  escapeText,
  replacing,
  type Splice,
  settingAttributes,
  splice,
  withContent,
  writeElement,
  XML_DECLARATION,
} from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { type Area, areaName } from "../address.ts";
import { cellAt } from "../cell.ts";
import { areasIn } from "../formula.ts";
import { describeItem } from "../item.ts";
import { itemName } from "../match/items.ts";
import type { MergedSheet, PlannedItem } from "../merge/workbook.ts";
import { newPart, withChild } from "./parts.ts";
import { type Target, withAttributes } from "./target.ts";

/** Writes a sheet's tables. Returns the element that lists them. */
export function writeTables(target: Target, sheet: MergedSheet, sheetPart: string): string {
  const { pkg, comparison, carrier } = target;
  const parts = sheet.items
    .filter(({ item }) => item.kind === "table")
    .map((planned) => {
      const root = planned.item.element as XmlElement;
      const own = planned.versions[carrier];
      const part = own?.part ?? newPart(pkg, sheetPart, "table");
      const [area] = areasIn(planned.range) as [Area];
      const filtered = areaName({
        ...area,
        rows: [area.rows[0], area.rows[1] - Number(root.attributes.totalsRowCount ?? 0)],
      });
      const splices = root.children.flatMap((child): Splice[] => {
        if (child.name === "sortState" && planned.range !== planned.item.range) return [replacing(child, "")];
        return child.name === "autoFilter"
          ? [settingAttributes(child, { ref: filtered }), ...filterSplices(sheet, planned, child)]
          : [];
      });
      const id = own?.element?.attributes.id ?? String(target.newTableId());
      const xml = target.styles.portable(splice(root, splices), comparison.books[planned.side].styles);
      const columns = writeColumns(target, sheet, planned, area);
      const sources = SIDES.flatMap((side) => planned.versions[side]?.element?.document ?? []);
      const table = withAttributes(withChild(xml, ["tableColumns"], columns, []), { id, ref: planned.range });
      pkg.set(part, declareNamespaces(XML_DECLARATION + table, ...sources));
      return writeElement("tablePart", { "r:id": pkg.relate(sheetPart, "table", part) });
    });
  return parts.length > 0 ? writeElement("tableParts", { count: String(parts.length) }, parts.join("")) : "";
}

/** Excel demands that the columns have the names in the header cells, and that no two have the same. */
function writeColumns(target: Target, sheet: MergedSheet, planned: PlannedItem, area: Area): string {
  const { books, toMerged, clashes } = target.comparison;
  const { versions, item } = planned;
  const hasHeader = item.element?.attributes.headerRowCount !== "0";
  const names = new Set<string>();
  let nextId =
    Math.max(
      0,
      ...(item.element?.descendants("tableColumn") ?? []).map(({ attributes }) => Number(attributes.id)),
    ) + 1;
  const columns = range(area.columns[0], area.columns[1] + 1).map((column) => {
    const storedIn = (side: Side) => {
      const first = areasIn(versions[side]?.range ?? "")[0]?.columns[0] ?? 0;
      return versions[side]?.element?.child("tableColumns")?.children[
        sheet.match.columns.source(side, column) - first
      ];
    };
    const side = [planned.side, ...SIDES].find(storedIn) ?? "base";
    const stored = storedIn(side);
    const header = cellAt(sheet, area.rows[0], column);
    const title = hasHeader && header?.type === "text" ? header.text.replaceAll("\n", "_x000a_") : undefined;
    const name = title ?? stored?.attributes.name ?? "";
    if (!name || names.has(name.toLowerCase()))
      clashes.addUnsettled(
        itemName(item, sheet.match.name),
        mapSides(versions, (version) => (version ? describeItem(version) : null)),
      );
    names.add(name.toLowerCase());
    const formulas = (stored?.children ?? [])
      .filter((child) => child.name.endsWith("Formula"))
      .map((child) =>
        replacing(child, withContent(child, escapeText(toMerged[side].formula(child.text, sheet.match)))),
      );
    const xml = stored
      ? target.styles.portable(splice(stored, formulas), books[side].styles)
      : "<tableColumn/>";
    return withAttributes(xml, {
      id: stored && side === planned.side ? stored.attributes.id : String(nextId++),
      name,
    });
  });
  return writeElement("tableColumns", { count: String(columns.length) }, columns.join(""));
}

/** A filter counts its columns from its own first one. */
export function filterSplices({ match }: MergedSheet, planned: PlannedItem, filter: XmlElement): Splice[] {
  const [before, after] = [planned.item.range, planned.range].map(
    (text) => areasIn(text)[0]?.columns[0] ?? 0,
  ) as [number, number];
  return filter.children.flatMap((child) => {
    if (child.name === "sortState") return planned.range === planned.item.range ? [] : [replacing(child, "")];
    if (child.name !== "filterColumn") return [];
    const column = match.columns.toMerged[planned.side].at(before + Number(child.attributes.colId));
    return [
      column === ABSENT ? replacing(child, "") : settingAttributes(child, { colId: String(column - after) }),
    ];
  });
}
