import { markdownKeymap } from "@codemirror/lang-markdown";
import { EditorSelection } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";

const MARKER = String.raw`(?:[-*+•](?: \[[ xX]\])?|\d+[.)])`;
const BLOCK_START = new RegExp(`^(?:#{1,6} |${MARKER} |> )`);
const EMPTY_ITEM = new RegExp(`^${MARKER} $`);
const TWO_MARKERS = new RegExp(String.raw`^(\s*)${MARKER} (${MARKER})$`);

/** Puts `mark` around the selection, or takes it away. */
export function wrapWith(mark: string): Command {
  const { length } = mark;
  return ({ state, dispatch }) => {
    const edit = state.changeByRange((range) => {
      // A mark with a space just inside it would not count.
      const text = state.sliceDoc(range.from, range.to);
      const from = range.from + Math.max(text.search(/\S/), 0);
      const to = from + text.trim().length;
      const isWrapped =
        state.sliceDoc(from - length, from) === mark && state.sliceDoc(to, to + length) === mark;
      const shift = isWrapped ? -length : length;
      return {
        range: EditorSelection.range(from + shift, to + shift),
        changes: isWrapped
          ? [
              { from: from - length, to: from },
              { from: to, to: to + length },
            ]
          : [
              { from, insert: mark },
              { from: to, insert: mark },
            ],
      };
    });
    dispatch(edit);
    return true;
  };
}

/** Starts each selected line with `prefix`, in place of any other, or takes it away. */
export function startLinesWith(prefix: string): Command {
  return ({ state, dispatch }) => {
    const { from, to } = state.selection.main;
    const [first, last] = [state.doc.lineAt(from), state.doc.lineAt(to)];
    const insert = BLOCK_START.exec(first.text)?.[0] === prefix ? "" : prefix;
    const lines = Array.from({ length: last.number - first.number + 1 }, (_, index) =>
      state.doc.line(first.number + index),
    );
    const changes = state.changes(
      lines.map(({ from, text }) => ({ from, to: from + (BLOCK_START.exec(text)?.[0].length ?? 0), insert })),
    );
    dispatch({ changes, selection: state.selection.map(changes, 1) });
    return true;
  };
}

export const insertLink: Command = ({ state, dispatch }) => {
  const { from, to } = state.selection.main;
  const insert = `[${state.sliceDoc(from, to) || "link"}](https://)`;
  dispatch({ changes: { from, to, insert }, selection: { anchor: from + insert.length - 1 } });
  return true;
};

/** Enter on an empty item leaves an empty line, or the next words would still belong to the list. */
const endList: Command = ({ state, dispatch }) => {
  const { from, to, text } = state.doc.lineAt(state.selection.main.head);
  if (!state.selection.main.empty || !EMPTY_ITEM.test(text)) return false;
  dispatch({ changes: { from, to, insert: "\n" }, selection: { anchor: from + 1 } });
  return true;
};

/** Enter starts the next item. Whoever types its marker all the same must not get two. */
const oneMarker = EditorView.inputHandler.of(({ state, dispatch }, at, to, typed) => {
  const { from } = state.doc.lineAt(at);
  const [, indent, marker] = (typed === " " && TWO_MARKERS.exec(state.sliceDoc(from, at))) || [];
  if (!marker) return false;
  const insert = `${indent}${marker} `;
  dispatch({
    changes: { from, to, insert },
    selection: { anchor: from + insert.length },
    userEvent: "input.type",
  });
  return true;
});

export const formatting = [
  oneMarker,
  keymap.of([
    { key: "Enter", run: endList },
    { key: "Mod-b", run: wrapWith("**") },
    { key: "Mod-i", run: wrapWith("*") },
    ...markdownKeymap,
  ]),
];
