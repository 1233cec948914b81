import { history, historyKeymap } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { MergeView } from "@codemirror/merge";
import { EditorState, type Extension, StateEffect, StateField, Transaction } from "@codemirror/state";
import { Decoration, EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef } from "react";
import { CairnError } from "../../src/client/browser.ts";
import { kindOf } from "../files/kinds.ts";
import { codeSetup, startOfLine } from "./code-setup.ts";
import { changesBetween, DIFF_BOUNDS } from "./combine.ts";
import type { EditSession } from "./edit-session.ts";

const markdown = [
  markdownLanguage,
  keymap.of(markdownKeymap),
  EditorView.contentAttributes.of({ spellcheck: "true" }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: [tags.heading, tags.strong], fontWeight: "700" },
      { tag: tags.emphasis, fontStyle: "italic" },
      { tag: [tags.link, tags.url], color: "var(--accent)" },
      { tag: [tags.processingInstruction, tags.quote], color: "var(--text-muted)" },
    ]),
  ),
];

/** Marks the text that last came from someone else. */
const incoming = StateField.define({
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
const refused = StateField.define({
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
function showRefusal(view: EditorView, error: unknown): void {
  const violations = (error instanceof CairnError && error.violations) || [];
  const starts = violations.flatMap(({ line }) => (line ? startOfLine(view.state, line) : []));
  view.dispatch({ effects: refuse.of(starts) });
  if (starts[0] === undefined) return;
  view.dispatch({ effects: EditorView.scrollIntoView(starts[0], { y: "center" }) });
}

/** The session's text. With `theirs`, the other side of a conflict lies to its left. */
export function TextEditor({ session, theirs }: { session: EditSession; theirs?: string }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const parent = host.current as HTMLElement;
    let shown = session.state.text;
    const extensions = [
      kindOf(session.state.path) === "markdown" ? markdown : [],
      codeSetup("Your text"),
      history(),
      keymap.of(historyKeymap),
      incoming,
      refused,
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        shown = state.doc.toString();
        session.type(shown);
      }),
    ];
    const pair = theirs === undefined ? undefined : sideBySide(parent, theirs, { doc: shown, extensions });
    const view = pair?.b ?? new EditorView({ parent, doc: shown, extensions });
    view.focus();
    let error: unknown;
    const unsubscribe = session.subscribe(() => {
      if (session.state.error !== error) {
        ({ error } = session.state);
        showRefusal(view, error);
      }
      if (session.state.text === shown) return;
      // Outside the undo history, so that undoing takes back only one's own typing.
      const annotations = [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
      view.dispatch({ changes: changesBetween(shown, session.state.text), annotations });
    });
    return () => {
      unsubscribe();
      (pair ?? view).destroy();
    };
  }, [session, theirs]);
  return <div ref={host} className="code-pane" />;
}

function sideBySide(parent: HTMLElement, theirs: string, mine: { doc: string; extensions: Extension }) {
  const pair: MergeView = new MergeView({
    parent,
    a: { doc: theirs, extensions: [codeSetup("Their text"), EditorState.readOnly.of(true)] },
    b: mine,
    diffConfig: DIFF_BOUNDS,
    collapseUnchanged: { margin: 4, minSize: 8 },
    revertControls: "a-to-b",
    renderRevertControl() {
      const button = Object.assign(document.createElement("button"), { textContent: "→" });
      button.title = button.ariaLabel = "Use their version here";
      // The library listens to the mouse alone, and a click without detail comes from the keyboard.
      button.onclick = ({ detail }) =>
        detail || button.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
      return button;
    },
  });
  return pair;
}
