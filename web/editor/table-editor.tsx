import { Plus, Redo2, Trash2, Undo2 } from "lucide-react";
import papa from "papaparse";
import { useEffect, useMemo, useRef, useState } from "react";
import { editCsv, readCsv, separatorFor, type TableEdit } from "../files/sheets/csv.ts";
import { Grid } from "../files/sheets/grid.tsx";
import type { Cell } from "../files/sheets/sheet.ts";
import { Button } from "../ui/index.ts";
import type { EditSession } from "./edit-session.ts";
import { deleteColumn, deleteRow, insertColumn, insertRow, setCells } from "./table-edits.ts";
import { TextEditor } from "./text-editor.tsx";
import { useSteps } from "./use-steps.ts";

const TOOLS = [
  ["Insert", "Row", Plus, insertRow],
  ["Insert", "Column", Plus, insertColumn],
  ["Delete", "Row", Trash2, deleteRow],
  ["Delete", "Column", Trash2, deleteColumn],
] as const;

/** A CSV file as a grid, or as its text. One empty row and column are there to add to it. */
export default function TableEditor({ session }: { session: EditSession }) {
  const { path, text } = session.state;
  const [isAsText, setAsText] = useState(false);
  const current = useRef<Cell>({ row: 0, column: 0 });
  const steps = useSteps(session);
  const sheet = useMemo(() => {
    const { rows, columns, ...rest } = readCsv(text, separatorFor(path));
    return { ...rest, rows: [...rows, []], columns: columns + 1 };
  }, [text, path]);
  const apply = (edit: TableEdit) => steps.take(editCsv(session.state.text, separatorFor(path), edit));
  useWhileInGrid("paste", ({ clipboardData }) => {
    // Spreadsheets copy their cells with tabs between them.
    const copied = clipboardData?.getData("text/plain").replace(/\r\n?/g, "\n").replace(/\n$/, "");
    if (copied) apply(setCells(current.current, cellsIn(copied)));
    return true;
  });
  useWhileInGrid("copy", ({ clipboardData }) => {
    const { row, column } = current.current;
    clipboardData?.setData(
      "text/plain",
      papa.unparse([[sheet.rows[row]?.[column] ?? ""]], { delimiter: "\t" }),
    );
    return true;
  });
  useWhileInGrid("keydown", ({ key, ctrlKey, metaKey, shiftKey }) => {
    if (!(ctrlKey || metaKey) || !/^[yz]$/i.test(key)) return false;
    if (shiftKey || /y/i.test(key)) steps.redo();
    else steps.undo();
    return true;
  });
  function switchView() {
    current.current = { row: 0, column: 0 };
    setAsText(!isAsText);
  }
  return (
    <>
      <div className="toolbar formatting">
        {!isAsText && (
          <>
            <Button
              variant="ghost"
              icon={Undo2}
              aria-label="Undo"
              disabled={!steps.canUndo}
              onClick={steps.undo}
            />
            <Button
              variant="ghost"
              icon={Redo2}
              aria-label="Redo"
              disabled={!steps.canRedo}
              onClick={steps.redo}
            />
            {TOOLS.map(([verb, noun, icon, editAt]) => (
              <Button
                key={verb + noun}
                variant="ghost"
                icon={icon}
                aria-label={`${verb} ${noun.toLowerCase()}`}
                onClick={() => {
                  apply(editAt(current.current));
                  document.querySelector<HTMLElement>("[role=grid]")?.focus({ preventScroll: true });
                }}
              >
                {noun}
              </Button>
            ))}
          </>
        )}
        <span className="grow" />
        <Button variant="ghost" onClick={switchView}>
          {isAsText ? "Edit as a grid" : "Edit as text"}
        </Button>
      </div>
      {isAsText ? (
        <TextEditor session={session} />
      ) : (
        <Grid
          sheet={sheet}
          onEdit={(cell, value) => apply(setCells(cell, [[value]]))}
          onMove={(cell) => {
            current.current = cell;
          }}
        />
      )}
    </>
  );
}

/** The declared separator keeps a comma in a cell from being taken for one. */
function cellsIn(copied: string): string[][] {
  return readCsv(`sep=\t\n${copied}`, "\t").rows.map((cells) => cells ?? []);
}

/** Listens on the page, which is where a browser sends the clipboard's events when no text is being typed. */
function useWhileInGrid<Type extends "paste" | "copy" | "keydown">(
  type: Type,
  handle: (event: DocumentEventMap[Type]) => boolean,
) {
  useEffect(() => {
    const listener = (event: DocumentEventMap[Type]) => {
      if (document.activeElement?.role === "grid" && handle(event)) event.preventDefault();
    };
    document.addEventListener(type, listener);
    return () => document.removeEventListener(type, listener);
  });
}
