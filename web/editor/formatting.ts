import { markdownKeymap, pasteURLAsLink } from "@codemirror/lang-markdown";
import { EditorSelection } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { toggleTask } from "./widgets.ts";

const MARKER = String.raw`(?:[-*+•](?: \[[ xX]\])?|\d+[.)])`;
const BLOCK_START = new RegExp(`^(?:#{1,6} |${MARKER} |> )`);
const EMPTY_ITEM = new RegExp(`^${MARKER} $`);
const ITEM = /^( *)([-*+]|\d+[.)]) /;
const TWO_MARKERS = new RegExp(String.raw`^(\s*)${MARKER} (${MARKER})$`);

/** Where the words of a line start, after the marks of a heading, an item or a quote. */
export function startOfWords(line: string): number {
  return BLOCK_START.exec(line)?.[0].length ?? 0;
}

/** One star is italic, two are bold, and three are both. */
function hasMark(stars = "", mark = ""): boolean {
  return stars.length === mark.length || stars.length === 3;
}

/** Puts `mark` around the selection, or takes it away. At the end of marked words, it goes on without the mark. */
export function wrapWith(mark: string): Command {
  const { length } = mark;
  return ({ state, dispatch }) => {
    const edit = state.changeByRange((range) => {
      // A mark with a space just inside it would not count.
      const text = state.sliceDoc(range.from, range.to);
      const from = range.from + Math.max(text.search(/\S/), 0);
      const to = from + text.trim().length;
      const before = state.sliceDoc(state.doc.lineAt(from).from, from);
      const isClosed = hasMark(/^\**/.exec(state.sliceDoc(to, to + 3))?.[0], mark);
      const isWrapped = isClosed && hasMark(/\*{0,3}$/.exec(before)?.[0], mark);
      if (range.empty && isClosed && !isWrapped && before.includes(mark)) {
        const start = to - (before.length - before.trimEnd().length);
        return {
          range: EditorSelection.cursor(to + length),
          changes: { from: start, to: to + length, insert: mark + state.sliceDoc(start, to) },
        };
      }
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
      lines.map(({ from, text }) => ({ from, to: from + startOfWords(text), insert })),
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

/** Enter before a heading's first word moves the whole heading down. */
const keepHeading: Command = ({ state, dispatch }) => {
  const { head, empty } = state.selection.main;
  const { from, to } = state.doc.lineAt(head);
  if (!empty || head === to || !/^#+ $/.test(state.sliceDoc(from, head))) return false;
  dispatch({ changes: { from, insert: "\n" } });
  return true;
};

/** Moves an item under the one above it, or out to its parent's level. Outside a list, Tab leaves the editor. */
function shiftItem(isInward: boolean): Command {
  return ({ state, dispatch }) => {
    const line = state.doc.lineAt(state.selection.main.head);
    const [start, indent = "", marker = ""] = ITEM.exec(line.text) ?? [];
    if (!start) return false;
    for (let number = line.number - 1; number > 0; number--) {
      const [above, itsIndent = "", itsMarker] = ITEM.exec(state.doc.line(number).text) ?? [];
      if (!above || (isInward && itsIndent.length < indent.length)) break;
      if (itsIndent.length > indent.length - (isInward ? 0 : 1)) continue;
      // A numbered list inside an item counts only if it starts at 1.
      const insert = isInward
        ? `${" ".repeat(above.length)}${marker.replace(/\d+/, "1")} `
        : `${itsIndent}${itsMarker?.replace(/\d+/, (count) => `${Number(count) + 1}`)} `;
      const changes = state.changes({ from: line.from, to: line.from + start.length, insert });
      dispatch({ changes, selection: state.selection.map(changes, 1) });
      break;
    }
    return true;
  };
}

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
  pasteURLAsLink,
  keymap.of([
    { key: "Enter", run: endList },
    { key: "Enter", run: keepHeading },
    { key: "Tab", run: shiftItem(true), shift: shiftItem(false) },
    { key: "Mod-Enter", run: (view) => toggleTask(view) },
    { key: "Mod-b", run: wrapWith("**") },
    { key: "Mod-i", run: wrapWith("*") },
    ...markdownKeymap,
  ]),
];
