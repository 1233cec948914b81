import type { Flow } from "../../markup/flow.ts";
import { childAt, childrenOf, type Element, findAll, valueAt } from "../../markup/tree.ts";
import { MIN_COLUMN_TWIPS } from "../../prose/story.ts";
import { type Cell, writeTable } from "../../prose/table.ts";
import { Writer } from "../../prose/writer.ts";

export function writeWordTable(table: Element, flow: Flow): void {
  const widths = childrenOf(childAt(table, "tblGrid"), "gridCol").map(({ attributes }) =>
    Number(attributes.w),
  );
  const isSliver = (width: number) => width > 0 && width <= MIN_COLUMN_TWIPS;
  // Rows that were resized apart leave columns too narrow to see. Some programs give every column such a width.
  const slivers = widths.every(isSliver) ? [] : widths.map(isSliver);
  // Content controls may wrap rows and cells.
  const rows = findAll(table, "tr").filter((row) => !childAt(row, "trPr", "del"));
  const cellsOf = (row: Element) => {
    let column = 0;
    const visible = (span: number) => {
      column += span;
      return span - slivers.slice(column - span, column).filter(Boolean).length;
    };
    const skipped = visible(Number(valueAt(row, "trPr", "gridBefore") ?? 0));
    const cells: Cell[] = skipped > 0 ? [{ content: new Writer(), columns: skipped }] : [];
    for (const cell of findAll(row, "tc")) {
      const [merge] = childrenOf(childAt(cell, "tcPr"), "vMerge", "vmerge");
      const content = flow.apart(cell);
      const columns = visible(Number(valueAt(cell, "tcPr", "gridSpan") ?? 1));
      if (columns > 0 || content.text())
        cells.push({ content, columns, continues: merge && merge.attributes.val !== "restart" });
    }
    return cells;
  };
  writeTable(flow.out, rows.map(cellsOf));
}
