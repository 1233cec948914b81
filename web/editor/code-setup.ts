import { defaultKeymap } from "@codemirror/commands";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import type { EditorState, Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers } from "@codemirror/view";

const nonce = document.querySelector<HTMLMetaElement>('meta[name="style-nonce"]')?.content ?? "";

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "var(--text-sm)" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--font-mono)", lineHeight: "1.7" },
  ".cm-content": { padding: "16px 16px 16px 0", caretColor: "var(--text)" },
  ".cm-gutters": { border: "none", background: "var(--bg)", color: "var(--text-muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "44px", padding: "0 10px" },
  ".cm-panels": { borderColor: "var(--border)", background: "var(--bg-subtle)", color: "inherit" },
  ".cm-button, .cm-textfield": { background: "var(--bg-raised)", borderRadius: "4px", fontSize: "inherit" },
  ".cm-panel input": { minHeight: "0" },
  ".cm-searchMatch, .cm-selectionMatch, .cm-marked": { background: "var(--mark)" },
  ".cm-refused": { background: "var(--removed-strong)" },
  ".cm-incoming": { background: "var(--added-strong)" },
});

/** What every text pane shares, whether or not it can be edited. */
export function codeSetup(label: string, onPickLine?: (line: number) => void): Extension {
  const click = ({ state }: EditorView, { from }: { from: number }) => {
    onPickLine?.(state.doc.lineAt(from).number);
    return false;
  };
  return [
    EditorView.cspNonce.of(nonce),
    EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    EditorView.lineWrapping,
    theme,
    lineNumbers({ domEventHandlers: { click } }),
    highlightSpecialChars(),
    highlightSelectionMatches(),
    keymap.of([...defaultKeymap, ...searchKeymap]),
  ];
}

/** Lines count from 1. One past the end stands for the last. */
export function startOfLine({ doc }: EditorState, line: number): number {
  return doc.line(Math.min(line, doc.lines)).from;
}
