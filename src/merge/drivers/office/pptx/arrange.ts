import { isOn } from "../drawing/look.ts";
import type { Item } from "./model.ts";
import { CannotCombine, chosen, itemOf, type Plan, whole } from "./plan.ts";
import { emptyCell } from "./read/table.ts";
import { levelOf } from "./read/text.ts";

/** Gives each row one cell for each column, and keeps each new bullet under the one that it was added to. */
export function arrange(plan: Plan, mustMerge: boolean, outer: string[] = []): Plan {
  if (plan.isWhole) return plan;
  const { label, clues } = itemOf(plan);
  const labels = [...outer, label];
  let children = plan.children.map((child) => arrange(child, mustMerge, labels));
  if (clues?.form === "table") children = arrangeTable(children, labels);
  if (children[0] && itemOf(children[0]).type === "paragraph")
    children = arrangeList(plan, children, mustMerge, labels);
  return { ...plan, children };
}

function arrangeTable(children: Plan[], labels: string[]): Plan[] {
  const columns = children.filter((child) => itemOf(child).type === "column");
  const keys = columns.map((column) => itemOf(column).key);
  const rows = children.slice(columns.length).map((row) => {
    const byKey = new Map(row.children.map((cell) => [itemOf(cell).key, cell]));
    const hasLostValue =
      !itemOf(row).base && row.children.some((cell) => itemOf(cell).text && !keys.includes(itemOf(cell).key));
    if (hasLostValue)
      throw new CannotCombine(
        [...labels, itemOf(row).label],
        "it is new, and has a value in a deleted column",
      );
    const cells = keys.map((key) => byKey.get(key) ?? blankLike(row.children.at(-1) as Plan));
    const isSame =
      cells.length === row.children.length && cells.every((cell, at) => cell === row.children[at]);
    return isSame ? row : { ...row, children: cells, isWhole: false };
  });
  if (rows.length === 0 || columns.length === 0)
    throw new CannotCombine(labels, "nothing would be left of it");
  if (!spansFit(rows)) throw new CannotCombine(labels, "they would cut through merged cells");
  return [...columns, ...rows];
}

function blankLike(neighbour: Plan): Plan {
  return whole(emptyCell(itemOf(neighbour)));
}

/** Whether the cells that are marked as covered are just those that others span. */
function spansFit(rows: Plan[]): boolean {
  const covered = new Set<string>();
  const fits = rows.every(({ children }, row) =>
    children.every((cell, column) => {
      const { gridSpan = 1, rowSpan = 1, hMerge, vMerge } = chosen(cell, "span").item.element.attributes;
      if (isOn(hMerge) || isOn(vMerge)) return covered.delete(`${row} ${column}`);
      if (row + Number(rowSpan) > rows.length || column + Number(gridSpan) > children.length) return false;
      for (let down = 0; down < Number(rowSpan); down++)
        for (let across = down === 0 ? 1 : 0; across < Number(gridSpan); across++)
          covered.add(`${row + down} ${column + across}`);
      return true;
    }),
  );
  return fits && covered.size === 0;
}

function arrangeList(owner: Plan, paragraphs: Plan[], mustMerge: boolean, labels: string[]): Plan[] {
  const level = (plan: Plan) => levelOf(chosen(plan, "format").item.element);
  const isNew = (plan: Plan | undefined) => plan && !itemOf(plan).base;
  const list: Plan[] = [];
  // Of two writers' additions at one place, the deeper comes first, so that it stays under the bullet above both.
  for (const paragraph of paragraphs) {
    const { deck } = itemOf(paragraph);
    const parent = isNew(paragraph)
      ? parentIn(
          owner.versions.find((item) => item.deck === deck),
          itemOf(paragraph),
        )
      : undefined;
    let at = list.length;
    const isUnder = (end: number) => {
      const above = list
        .slice(0, end)
        .findLast((other) => level(other) < level(paragraph) && itemOf(other).text);
      return above && itemOf(above).key === parent?.key;
    };
    while (parent && !isUnder(at) && isNew(list[at - 1])) at--;
    if (parent && !isUnder(at) && !mustMerge)
      throw new CannotCombine(
        [...labels, itemOf(paragraph).label],
        "it is new, and would stand under another bullet",
      );
    list.splice(parent && isUnder(at) ? at : list.length, 0, paragraph);
  }
  return list;
}

/** The nearest paragraph above of a lower level. */
function parentIn(owner: Item | undefined, paragraph: Item): Item | undefined {
  const level = levelOf(paragraph.element);
  if (level === 0 || !paragraph.text) return undefined;
  const above = owner?.children.slice(0, owner.children.indexOf(paragraph));
  return above?.findLast(({ element, text }) => text && levelOf(element) < level);
}
