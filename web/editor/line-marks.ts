import { StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { CairnError } from "../../src/client/browser.ts";
import { startOfLine } from "./code-setup.ts";

/** Marks the text that last came from someone else. */
export const incoming = StateField.define({
  create: () => Decoration.none,
  update(marks, transaction) {
    if (!transaction.annotation(Transaction.remote)) return marks.map(transaction.changes);
    const ranges: [number, number][] = [];
    transaction.changes.iterChangedRanges((_from, _to, from, to) => to > from && ranges.push([from, to]));
    return Decoration.set(ranges.map((range) => Decoration.mark({ class: "cm-incoming" }).range(...range)));
  },
  provide: (field) => EditorView.decorations.from(field),
});

const refuse = StateEffect.define<number[]>();

/** Marks the lines that start at the offsets of the last `refuse`. */
export const refused = StateField.define({
  create: () => Decoration.none,
  update(marks, { changes, effects }) {
    const starts = effects.find((effect) => effect.is(refuse))?.value;
    const mark = Decoration.line({ class: "cm-refused" });
    return starts
      ? Decoration.set(
          starts.map((start: number) => mark.range(start)),
          true,
        )
      : marks.map(changes);
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Marks the lines that an error names and goes to the first. Without an error it clears the marks. */
export function showRefusal(view: EditorView, error: unknown): void {
  const violations = (error instanceof CairnError && error.violations) || [];
  const starts = violations.flatMap(({ line }) => (line ? startOfLine(view.state, line) : []));
  view.dispatch({ effects: refuse.of(starts) });
  if (starts[0] === undefined) return;
  view.dispatch({ effects: EditorView.scrollIntoView(starts[0], { y: "center" }) });
}
