// biome-ignore-all lint/suspicious/noArrayIndexKey: cells have no identity but their place
import { useMemo } from "react";
import type { DiffEdit } from "../../../src/model/schemas/diff.ts";
import { kindOf } from "../../files/kinds.ts";
import { readCsv, separatorFor } from "../../files/sheets/csv.ts";
import { useWorkbook } from "../../files/sheets/workbook.ts";
import { Waiting } from "../../files/waiting.tsx";
import { useText } from "../../read-file.ts";
import type { DiffProps } from "../diff-props.ts";
import { EditList, shownEdits, UnseenEdits } from "../edit-list.tsx";
import {
  type ChangedGrid,
  cellOf,
  changedInTable,
  changedInWorkbook,
  type ShownCell,
} from "./changed-cells.ts";

/** A larger file is not fetched for the cells around its edits. */
const MAX_CONTEXT_BYTES = 2_000_000;
const MAX_CONTEXT_ROWS = 20_000;
const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

/** The changed cells of a workbook or a CSV file in a grid, with old and new values. */
export default function CellsDiff({ file, to }: DiffProps) {
  const context = file.after && file.after.size <= MAX_CONTEXT_BYTES ? to : undefined;
  const isTable = kindOf(file.path) === "table";
  const edits = useMemo(() => shownEdits(file), [file]);
  const text = useText(file.path, isTable ? context : undefined);
  const numbers = useMemo(() => edits.flatMap(numbersOf), [edits]);
  const book = useWorkbook(file.path, isTable ? undefined : context, { maxRows: MAX_CONTEXT_ROWS, numbers });
  const { grids, rest } = useMemo(() => {
    if (isTable) return changedInTable(edits, text.data && readCsv(text.data.text, separatorFor(file.path)));
    return changedInWorkbook(
      edits.map((edit) => spelled(edit, book.data?.spelled)),
      book.data?.sheets,
    );
  }, [isTable, edits, text.data, book.data, file.path]);
  if (text.isLoading || book.isLoading) return <Waiting />;
  return (
    <>
      {grids.map((grid) => (
        <CellGrid key={grid.name} {...grid} />
      ))}
      <EditList edits={rest} />
      <UnseenEdits file={file} />
    </>
  );
}

function numbersOf(edit: DiffEdit) {
  const cell = cellOf(edit);
  return [edit.before, edit.after].flatMap((value) =>
    cell && value && NUMBER.test(value) ? { key: `${edit.where} ${value}`, cell, value: Number(value) } : [],
  );
}

/** Dates and amounts read as in their cell, unless its rounding would hide the edit. */
function spelled(edit: DiffEdit, spellings?: Map<string, string>): DiffEdit {
  const spell = (value: string | null) => spellings?.get(`${edit.where} ${value}`) ?? value;
  const [before, after] = [spell(edit.before), spell(edit.after)];
  return before === after ? edit : { ...edit, before, after };
}

function CellGrid({ name, columns, rows }: ChangedGrid) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls needs the focus
    <section className="diff-grid" aria-label={`Changed cells${name && ` of ${name}`}`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <td>{name}</td>
            {columns.map((column, index) => (
              <th key={index}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ label, cells, whole }, index) => (
            <tr key={index} className={whole}>
              <th scope="row">{label}</th>
              {cells.map((cell, index) => (
                <td key={index}>
                  <Values cell={cell} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Values({ cell }: { cell: ShownCell }) {
  if (typeof cell !== "object") return cell;
  return (
    <>
      {cell.before && <del>{cell.before}</del>} {cell.after && <ins>{cell.after}</ins>}
    </>
  );
}
