import { forceParsing, syntaxTree } from "@codemirror/language";
import { type EditorState, Prec, StateField } from "@codemirror/state";
import { type Command, Decoration, type DecorationSet, EditorView, keymap } from "@codemirror/view";
import { writeTable } from "./markdown-table.ts";
import { focusTable, TableWidget } from "./table-widget.ts";

/** A larger table stays text, since each of its cells is an element to keep up to date. */
const MAX_TABLE_CHARACTERS = 30_000;

/** The parser stops when its time is up. Tables past that point are those that were `shown`, or they would flicker. */
function tablesIn(state: EditorState, shown: DecorationSet) {
  const tree = syntaxTree(state);
  const parsedTo = tree.length < state.doc.length ? tree.length : Number.POSITIVE_INFINITY;
  const unparsed: { from: number; to: number }[] = [];
  shown.between(tree.length, state.doc.length, (from, to) => {
    if (to >= parsedTo) unparsed.push({ from, to });
  });
  const parsed = tree.topNode.getChildren("Table").filter(({ to }) => to < (unparsed[0]?.from ?? parsedTo));
  return [...parsed, ...unparsed].map(({ from, to }) => ({
    from: state.doc.lineAt(from).from,
    to: state.doc.lineAt(to).to,
  }));
}

/** A table shows as text while the cursor is in that text, as when one is typed by hand or a search finds it. */
function decorate(state: EditorState, shown = Decoration.none) {
  const { head, empty } = state.selection.main;
  const tables = tablesIn(state, shown)
    .filter(({ from, to }) => to - from <= MAX_TABLE_CHARACTERS)
    .filter(({ from, to }) => (empty ? head < from || head > to : head <= from || head >= to));
  return Decoration.set(
    tables.map(({ from, to }) =>
      Decoration.replace({ widget: new TableWidget(state.sliceDoc(from, to)), block: true }).range(from, to),
    ),
  );
}

const tables = StateField.define({
  create: (state) => decorate(state),
  update(shown, { startState, state, changes, selection }) {
    const isSame = !selection && syntaxTree(state) === syntaxTree(startState) && changes.empty;
    return isSame ? shown : decorate(state, shown.map(changes));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** The start of the table that is shown as cells at `at`. */
function tableAt(state: EditorState, at: number): number | undefined {
  let start: number | undefined;
  state.field(tables).between(at, at, (from) => {
    start = from;
  });
  return start;
}

function enterTable(isDown: boolean): Command {
  return (view) => {
    const { main } = view.state.selection;
    const line = view.state.doc.lineAt(main.head);
    const start = tableAt(view.state, isDown ? line.to + 1 : line.from - 1);
    const { head } = view.moveVertically(main, isDown);
    const leavesLine = head < line.from || head > line.to;
    return (
      start !== undefined && leavesLine && focusTable(view, start, isDown ? 0 : Number.POSITIVE_INFINITY)
    );
  };
}

/** Backspace would join the line to the table above it, as one more row. It goes into the table instead. */
const backIntoTable: Command = (view) => {
  const { head, empty } = view.state.selection.main;
  const line = view.state.doc.lineAt(head);
  const start = tableAt(view.state, head - (line.length > 0 ? 2 : 1));
  return (
    empty && head === line.from && start !== undefined && focusTable(view, start, Number.POSITIVE_INFINITY)
  );
};

/** Words on the line right below a table would be one more row of it. */
const keepApart = EditorView.inputHandler.of(({ state, dispatch }, from, _to, typed) => {
  const isBelow = state.doc.lineAt(from).length === 0 && tableAt(state, from - 1) !== undefined;
  if (!isBelow || typed === "|") return false;
  dispatch(state.replaceSelection(`\n${typed}`));
  return true;
});

export const insertTable: Command = (view) => {
  const line = view.state.doc.lineAt(view.state.selection.main.to);
  const lead = line.length > 0 ? "\n\n" : "\n";
  const insert = `${lead}${writeTable(Array(3).fill(["", "", ""]))}\n`;
  view.dispatch({ changes: { from: line.to, insert }, selection: { anchor: line.to + insert.length } });
  forceParsing(view, line.to + insert.length);
  return focusTable(view, line.to + lead.length, 0);
};

export const liveTables = [
  tables,
  keepApart,
  Prec.high(
    keymap.of([
      { key: "ArrowDown", run: enterTable(true) },
      { key: "Backspace", run: backIntoTable },
      { key: "ArrowUp", run: enterTable(false) },
    ]),
  ),
];
