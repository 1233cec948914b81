import { history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { markdownKeymap, markdownLanguage } from "@codemirror/lang-markdown";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { MergeView } from "@codemirror/merge";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { useEffect, useRef } from "react";
import { kindOf } from "../files/kinds.ts";
import { codeSetup } from "./code-setup.ts";
import { changesBetween, DIFF_BOUNDS } from "./combine.ts";
import type { EditSession } from "./edit-session.ts";
import { incoming, refused, showRefusal } from "./line-marks.ts";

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
    let { clash } = session.state;
    const unsubscribe = session.subscribe(() => {
      if (session.state.error !== error) {
        ({ error } = session.state);
        showRefusal(view, error);
      }
      const isSwap = session.state.clash && session.state.clash.setAside !== clash?.setAside;
      ({ clash } = session.state);
      if (session.state.text === shown) return;
      // Outside the undo history, so that undoing takes back only one's own typing.
      const annotations = isSwap
        ? isolateHistory.of("full")
        : [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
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
