import type { Budget } from "../../../../budget.ts";
import { ABSENT, type Kind, type Node, type Report } from "../../../../engine/node.ts";
import { allSides, mapSides, otherWriter, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { mergeColumns } from "../../../table-columns.ts";
import { Format } from "../format.ts";
import { type Block, plainText } from "../model.ts";
import { columnNames, GRID, placedCells, widthsOf } from "../table-grid.ts";
import { NEXT_CELL, NEXT_ROW } from "../tokens.ts";
import { alignFormats, clashWhole, type DocumentNode, parentNode } from "./document-node.ts";

const ROW: Kind = {
  name: "row",
  order: "listed",
  isUniqueByKey: true,
  duplicates: "both",

  align: alignFormats,
};

/** Reads tables into rows, which are known by a key column, and cells, which are known by their column. */
export class TableNodes {
  private readonly kind: Kind = {
    name: "table",
    order: "prose",
    needsChildren: true,
    align: (...all) => this.align(...all),
  };
  private readonly cellNode: (cell: Block) => DocumentNode;

  constructor(cellNode: (cell: Block) => DocumentNode) {
    this.cellNode = cellNode;
  }

  /** `names` are those of the columns. */
  nodeOf(table: Block, names = columnNames(table)): DocumentNode {
    const rows = table.blocks.map((row, index) => this.rowNode(row, names, index === 0));
    return parentNode(this.kind, table, rows, NEXT_ROW, NEXT_ROW);
  }

  private rowNode(row: Block, names: string[], isFirst: boolean): DocumentNode {
    const texts = new Map<string, string>();
    const cells = placedCells(row).map(({ cell, column }) => {
      const name = names[column] ?? String(column + 1);
      texts.set(name, plainText(cell).trim());
      return { ...this.cellNode(cell), key: String(column), label: `column ${name}` };
    });
    const node = parentNode(ROW, row, cells, NEXT_CELL);
    // A header among the records would hide which columns hold numbers.
    return isFirst ? node : { ...node, fields: { names: () => names, get: (name) => texts.get(name) } };
  }

  /** Gives the three versions the same columns, of which one writer may have added, deleted or moved some. */
  private align(all: Sides<Node>, report: Report, budget: Budget): Sides<Node> {
    const nodes = all as Sides<DocumentNode>;
    const tables = mapSides(nodes, ({ block }) => block as Block);
    const names = mapSides(tables, columnNames);
    const [changer, second] = WRITERS.filter((side) => hasOtherColumns(names.base, names[side]));
    const restate = (restated: Sides<Block>, columns: string[]) =>
      alignFormats(
        mapSides(restated, (table) => this.nodeOf(table, columns)),
        report,
      );
    if (!changer) return restate(withOneGrid(tables), names.base);
    const keeper = otherWriter(changer);
    const restated =
      !second &&
      allSides(tables).every(isRegular) &&
      this.inColumnsOf(changer, tables, names, report, budget);
    if (restated) return restate(restated, names[changer]);
    const isUnopposed =
      nodes[keeper].value === nodes.base.value || (report.agree && nodes.theirs.value === nodes.mine.value);
    if (!isUnopposed) return clashWhole(nodes, report, "the columns");
    report.edit("the columns", nodes.base.value, nodes.theirs.value);
    return mapSides(nodes, () => nodes[changer]);
  }

  /** Undefined if the other writer put something in a column that is gone. */
  private inColumnsOf(
    changer: Writer,
    tables: Sides<Block>,
    names: Sides<string[]>,
    report: Report,
    budget: Budget,
  ): Sides<Block> | undefined {
    const gridOf = (side: "base" | Writer) => ({
      columns: names[side],
      rows: tables[side].blocks.slice(1).map((row) => row.blocks.map(plainText)),
    });
    const base = gridOf("base");
    const columns = mergeColumns({ base, theirs: gridOf(changer), mine: base }, report, budget);
    const valuesIn = ({ blocks }: Block, column: number) => blocks.map((row) => row.blocks[column] as Block);
    for (const { base: column } of columns.filter(({ theirs }) => theirs === ABSENT)) {
      const left = new Map<string, number>();
      for (const cell of valuesIn(tables.base, column))
        left.set(this.cellNode(cell).value, (left.get(this.cellNode(cell).value) ?? 0) + 1);
      for (const cell of valuesIn(tables[otherWriter(changer)], column)) {
        const count = left.get(this.cellNode(cell).value) ?? 0;
        if (count === 0 && cell.blocks.some(({ type, runs }) => type !== "paragraph" || runs.length > 0))
          return undefined;
        left.set(this.cellNode(cell).value, Math.max(count - 1, 0));
      }
      report.edit(
        `column ${names.base[column]}`,
        valuesIn(tables.base, column).map(plainText).join("\n"),
        null,
      );
    }
    const kept = columns.filter(({ theirs }) => theirs !== ABSENT).sort((a, b) => a.theirs - b.theirs);
    const blanks = (tables[changer].blocks.at(-1) as Block).blocks.map(emptied);
    const restate = (row: Block) => ({
      ...row,
      blocks: kept.map((column) => row.blocks[column.base] ?? (blanks[column.theirs] as Block)),
    });
    return mapSides(tables, (table, side) =>
      side === changer ? table : { ...table, blocks: table.blocks.map(restate) },
    );
  }
}

function hasOtherColumns(before: string[], after: string[]): boolean {
  const places = new Map(before.map((name, at) => [name, at]));
  return before.length !== after.length || after.some((name, at) => (places.get(name) ?? at) !== at);
}

/** Word fits the columns to what is typed, unless their widths are fixed, so two sets of widths are no clash then. */
function withOneGrid(tables: Sides<Block>): Sides<Block> {
  const grids = mapSides(tables, ({ format }) => format.settings.get(GRID));
  const isFitted = (side: Writer) => tables[side].format.get("tblPr/tblLayout") === undefined;
  const fitted = WRITERS.findLast(isFitted);
  if (!fitted || !grids.base || WRITERS.some((side) => grids[side]?.meaning === grids.base?.meaning))
    return tables;
  const { format } = tables[fitted];
  return {
    ...tables,
    [fitted]: {
      ...tables[fitted],
      format: new Format([...format.settings.values(), grids.base], format.repeated),
    },
  };
}

function isRegular(table: Block): boolean {
  const count = table.blocks[0]?.blocks.length ?? 0;
  return count >= widthsOf(table).length && table.blocks.every((row) => row.blocks.length === count);
}

function emptied(cell: Block): Block {
  const format = new Format([...cell.format.settings.values()].filter(({ key }) => key !== "tcPr/vMerge"));
  return {
    ...cell,
    format,
    blocks: cell.blocks.slice(-1).map((paragraph) => ({ ...paragraph, runs: [], isUnchanged: false })),
  };
}
