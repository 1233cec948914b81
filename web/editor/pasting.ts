import { StateEffect, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";

const setPlace = StateEffect.define<number>();

/** Where pictures go once they are stored. Typing may go on meanwhile. */
const place = StateField.define({
  create: () => 0,
  update: (at, { changes, effects }) =>
    effects.find((effect) => effect.is(setPlace))?.value ?? changes.mapPos(at),
});

/** Pastes cells as a table, and pictures as what `addPictures` gives for them. */
export function pasting(addPictures: (pictures: File[]) => Promise<string>) {
  function paste({ clipboardData }: ClipboardEvent, view: EditorView): boolean {
    // A spreadsheet offers a picture of its cells too.
    const table = tableIn(clipboardData?.getData("text/html") ?? "");
    if (table) view.dispatch(view.state.replaceSelection(table));
    if (table || clipboardData?.getData("text/plain")) return table !== undefined;
    const pictures = [...(clipboardData?.files ?? [])].filter(({ type }) => type.startsWith("image/"));
    if (pictures.length === 0) return false;
    view.dispatch({ effects: setPlace.of(view.state.selection.main.to) });
    void addPictures(pictures).then((insert) => {
      const changes = view.state.changes({ from: view.state.field(place), insert });
      view.dispatch({ changes, selection: view.state.selection.map(changes, 1) });
    });
    return true;
  }
  return [place, EditorView.domEventHandlers({ paste })];
}

/** Only if the table is all that was copied. */
function tableIn(html: string): string | undefined {
  if (!/<table/i.test(html)) return undefined;
  const { body } = new DOMParser().parseFromString(html, "text/html");
  const table = body.querySelector("table");
  for (const part of body.querySelectorAll("table, style")) part.remove();
  if (!table || body.textContent.trim() || table.querySelectorAll("td, th").length < 2) return undefined;
  const rows = [...table.rows].map(({ cells }) =>
    [...cells].flatMap(({ textContent, colSpan }) => [
      textContent.replace(/\s+/g, " ").trim().replaceAll("|", "\\|"),
      ...Array<string>(colSpan - 1).fill(""),
    ]),
  );
  const columns = rows.reduce((most, row) => Math.max(most, row.length), 0);
  rows.splice(1, 0, Array(columns).fill("---"));
  const lines = rows.map(
    (row) => `| ${Array.from({ length: columns }, (_, index) => row[index] ?? "").join(" | ")} |`,
  );
  return `\n\n${lines.join("\n")}\n\n`;
}
