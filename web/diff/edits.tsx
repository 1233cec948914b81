// biome-ignore-all lint/suspicious/noArrayIndexKey: edits have no identity but their place
import { useMemo } from "react";
import { blocksOf } from "../../src/merge/diff/words.ts";
import type { DiffEdit } from "../../src/model/schemas/diff.ts";
import { columnName, headerRowOf, parseCellName, type Sheet } from "../files/sheets/sheet.ts";
import { Pieces } from "./pieces.tsx";

const MAX_GRID_COLUMNS = 12;
const MAX_SHOWN = 500;
const TABLE_CELL = /^(row .+), column (.+)$/s;

interface CellEdit extends DiffEdit {
  sheet: string;
  /** Numbers in a workbook, and names in a table. */
  row: number | string;
  column: number | string;
}

function asCell(edit: DiffEdit): CellEdit | undefined {
  const [, row, column] = TABLE_CELL.exec(edit.where) ?? [];
  if (row && column)
    return { ...edit, sheet: "", row: row.replace(/^row "(.*)"$/s, "$1"), column: unquoted(column) };
  const cell = parseCellName(edit.where);
  return cell?.sheet ? { ...edit, ...cell } : undefined;
}

const unquoted = (name: string) => name.replace(/^"(.*)"$/s, "$1");

/** What changed in a file's own terms: cells in a grid, and all else by its place. `sheets` fill in the cells around. */
export default function Edits({
  edits,
  more = 0,
  sheets,
}: {
  edits: DiffEdit[];
  more?: number;
  sheets?: Sheet[];
}) {
  const shown = edits.slice(0, MAX_SHOWN);
  const grids = Map.groupBy(
    shown.flatMap((edit) => asCell(edit) ?? []),
    ({ sheet }) => sheet,
  );
  const unseen = more + edits.length - shown.length;
  return (
    <>
      {[...grids].map(([name, cells]) => (
        <CellGrid key={name} name={name} cells={cells} sheet={sheets?.find((sheet) => sheet.name === name)} />
      ))}
      {shown.map(
        (edit, index) =>
          !asCell(edit) && (
            <div key={index} className="diff-hunk">
              <p className="diff-place">{edit.where}</p>
              <Words {...edit} />
            </div>
          ),
      )}
      {unseen > 0 && <p className="diff-note">And {unseen.toLocaleString("en")} more, not shown here.</p>}
    </>
  );
}

function CellGrid({ name, cells, sheet }: { name: string; cells: CellEdit[]; sheet?: Sheet }) {
  const header = sheet ? headerRowOf(sheet) : -1;
  const around = Array.from(
    { length: Math.min(sheet?.columns ?? 0, MAX_GRID_COLUMNS) },
    (_, column) => column,
  );
  const columns = inOrder([...around, ...cells.map(({ column }) => column)]);
  const rows = inOrder([...(header >= 0 ? [header] : []), ...cells.map(({ row }) => row)]);
  const edits = new Map(cells.map((cell) => [`${cell.row}\n${cell.column}`, cell]));
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls needs the focus
    <section className="diff-grid" aria-label={`Changed cells${name && ` of ${name}`}`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <td>{name}</td>
            {columns.map((column) => (
              <th key={column}>{typeof column === "number" ? columnName(column) : column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={row}>
              <th scope="row">{typeof row === "number" ? row + 1 : row}</th>
              {columns.map((column) => {
                const edit = edits.get(`${row}\n${column}`);
                if (!edit) return <td key={column}>{sheet?.rows[Number(row)]?.[Number(column)]}</td>;
                return (
                  <td key={column} className="edited">
                    {edit.before && <del>{edit.before}</del>} {edit.after && <ins>{edit.after}</ins>}
                  </td>
                );
              })}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

/** Numbers rise, and names stay as they come. */
function inOrder(keys: (number | string)[]) {
  return [...new Set(keys)].sort((a, b) => (typeof a === "number" && typeof b === "number" ? a - b : 0));
}

function Words({ before, after }: DiffEdit) {
  const blocks = useMemo(() => {
    const marked = (sign: string, text: string | null) => text?.split("\n").map((line) => sign + line) ?? [];
    const [removed, added] = [marked("-", before), marked("+", after)];
    const sizes = { oldStart: 1, oldLines: removed.length, newStart: 1, newLines: added.length };
    return blocksOf({ ...sizes, lines: [...removed, ...added] }, true);
  }, [before, after]);
  return <Pieces blocks={blocks} />;
}
