import { type EditorState, StateEffect, StateField } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { markdownOf } from "./from-html.ts";

const setPlace = StateEffect.define<number>();

/** Where pictures go once they are stored. Typing may go on meanwhile. */
const place = StateField.define({
  create: () => 0,
  update: (at, { changes, effects }) =>
    effects.find((effect) => effect.is(setPlace))?.value ?? changes.mapPos(at),
});

/** Stores pictures, and gives the Markdown that shows them. */
type Store = (pictures: File[]) => Promise<string>;

/** Puts pictures at the cursor. False if none of the files is one. */
export function insertPictures(view: EditorView, files: Iterable<File>, store: Store): boolean {
  const pictures = [...files].filter(({ type }) => type.startsWith("image/"));
  if (pictures.length === 0) return false;
  view.dispatch({ effects: setPlace.of(view.state.selection.main.to) });
  void store(pictures).then((insert) => {
    const changes = view.state.changes({ from: view.state.field(place), insert });
    view.dispatch({ changes, selection: view.state.selection.map(changes, 1) });
  });
  return true;
}

/** Pastes formatted text and cells as Markdown, and pictures as what `store` gives for them. */
export function pasting(store: Store) {
  function paste({ clipboardData }: ClipboardEvent, view: EditorView): boolean {
    // A spreadsheet offers a picture of its cells too.
    const markdown = markdownOf(clipboardData?.getData("text/html") ?? "");
    if (markdown)
      view.dispatch({ ...view.state.replaceSelection(setApart(view.state, markdown)), scrollIntoView: true });
    if (markdown || clipboardData?.getData("text/plain")) return markdown !== undefined;
    return insertPictures(view, clipboardData?.files ?? [], store);
  }
  return [place, EditorView.domEventHandlers({ paste })];
}

/** Whole blocks need an empty line between them and the words around the cursor. */
function setApart(state: EditorState, markdown: string): string {
  if (!markdown.includes("\n")) return markdown;
  const { from } = state.selection.main;
  const before = state.sliceDoc(Math.max(from - 2, 0), from);
  const lead = from === 0 || before === "\n\n" ? "" : before.endsWith("\n") ? "\n" : "\n\n";
  return `${lead}${markdown}\n\n`;
}
