import { Undo2 } from "lucide-react";
import { useMemo, useState } from "react";
import { readCsv, separatorFor, withCell } from "../files/sheets/csv.ts";
import { Grid } from "../files/sheets/grid.tsx";
import type { Cell } from "../files/sheets/sheet.ts";
import { Button } from "../ui/index.ts";
import { withTyping } from "./combine.ts";
import type { EditSession } from "./edit-session.ts";
import { TextEditor } from "./text-editor.tsx";

/** A CSV file as a grid, or as its text. One empty row and column are there to add to it. */
export default function TableEditor({ session }: { session: EditSession }) {
  const { path, text } = session.state;
  const [isAsText, setAsText] = useState(false);
  const [edits, setEdits] = useState<{ before: string; after: string }[]>([]);
  const sheet = useMemo(() => {
    const { rows, columns, ...rest } = readCsv(text, separatorFor(path));
    return { ...rest, rows: [...rows, []], columns: columns + 1 };
  }, [text, path]);
  function edit(cell: Cell, value: string) {
    const before = session.state.text;
    const after = withCell(before, separatorFor(path), cell, value);
    if (after !== before) setEdits([...edits, { before, after }]);
    session.type(after);
  }
  function undo() {
    const last = edits.at(-1);
    // What others have saved since then stays.
    if (last) session.type(withTyping(last.after, session.state.text, last.before));
    setEdits(edits.slice(0, -1));
  }
  return (
    <>
      <div className="toolbar formatting">
        {!isAsText && (
          <Button
            variant="ghost"
            icon={Undo2}
            aria-label="Undo"
            disabled={edits.length === 0}
            onClick={undo}
          />
        )}
        <span className="grow" />
        <Button variant="ghost" onClick={() => setAsText(!isAsText)}>
          {isAsText ? "Edit as a grid" : "Edit as text"}
        </Button>
      </div>
      {isAsText ? <TextEditor session={session} /> : <Grid sheet={sheet} onEdit={edit} />}
    </>
  );
}
