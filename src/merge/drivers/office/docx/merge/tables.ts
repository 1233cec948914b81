import type { Budget } from "../../../../budget.ts";
import type { Kind, Node, Report } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Sides, WRITERS } from "../../../../sides.ts";
import { type Block, plainText } from "../model.ts";
import { columnNames, placedCells } from "../table-grid.ts";
import { NEXT_CELL, NEXT_ROW } from "../tokens.ts";
import { hasOtherColumns, withOneGrid, withSameColumns } from "./columns.ts";
import { alignFormats, clashWhole, type DocumentNode, parentNode } from "./document-node.ts";

type NodeOf = (cell: Block) => DocumentNode;

const TABLE: Kind = {
  name: "table",
  order: "prose",
  needsChildren: true,
  label: (_, ordinal) => `table ${ordinal()}`,
};
const ROW: Kind = {
  name: "row",
  order: "listed",
  isUniqueByKey: true,
  isRenamable: true,
  duplicates: "both",
  align: alignFormats,
};

/** Rows are known by a key column, and cells by their column. `names` are those of the columns. */
export function tableNode(table: Block, blockNode: NodeOf, names = columnNames(table)): DocumentNode {
  const rows = table.blocks.map((row, index) => rowNode(row, blockNode, names, index === 0));
  const kind: Kind = {
    ...TABLE,
    align: (all, report, budget) => alignTables(all, blockNode, report, budget),
  };
  return parentNode(kind, table, rows, NEXT_ROW, NEXT_ROW);
}

function rowNode(row: Block, blockNode: NodeOf, names: string[], isFirst: boolean): DocumentNode {
  const texts = new Map<string, string>();
  const cells = placedCells(row).map(({ cell, column }) => {
    const name = names[column] ?? String(column + 1);
    texts.set(name, plainText(cell).trim());
    return { ...blockNode(cell), key: String(column), label: `column ${name}` };
  });
  const node = parentNode(ROW, row, cells, NEXT_CELL);
  // A header among the records would hide which columns hold numbers.
  return isFirst ? node : { ...node, fields: { names: () => names, get: (name) => texts.get(name) } };
}

/** Gives the three versions the same columns. */
function alignTables(all: Sides<Node>, blockNode: NodeOf, report: Report, budget: Budget): Sides<Node> {
  const nodes = all as Sides<DocumentNode>;
  const blocks = mapSides(nodes, ({ block }) => block as Block);
  const changer = WRITERS.find((side) => hasOtherColumns(blocks.base, blocks[side]));
  const aligned = changer
    ? withSameColumns(blocks, (cell) => blockNode(cell).value, report, budget)
    : { tables: withOneGrid(blocks), names: columnNames(blocks.base) };
  if (aligned)
    return alignFormats(
      mapSides(aligned.tables, (table) => tableNode(table, blockNode, aligned.names)),
      report,
    );
  const side = changer ?? "theirs";
  const isUnopposed =
    nodes[otherWriter(side)].value === nodes.base.value ||
    (report.agree && nodes.theirs.value === nodes.mine.value);
  if (!isUnopposed) return clashWhole(nodes, report, "the columns");
  report.edit("the columns", nodes.base.value, nodes.theirs.value);
  return mapSides(nodes, () => nodes[side]);
}
