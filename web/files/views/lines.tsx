import { openSearchPanel } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { useEffect, useRef } from "react";
import { useLineComments } from "../../comments/line-comments.ts";
import { codeSetup, startOfLine } from "../../editor/code-setup.ts";
import { useShortcut } from "../../ui/index.ts";

interface Props {
  text: string;
  label: string;
  /** Counted from 1. It is marked and scrolled to. */
  line?: number;
  /** Puts `line` at the top, not in the middle. */
  isStart?: boolean;
  pageOf?(line: number): number | undefined;
  onPickLine(line: number): void;
}

/** Read-only text with line numbers. Only what is on screen is drawn, however long it is. */
export function Lines({ text, label, line, isStart, pageOf, onPickLine }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const { extension, mark, activeLine } = useLineComments(view, pageOf);
  const latest = useRef({ line, onPickLine });
  latest.current = { line, onPickLine };
  useEffect(() => {
    const marked = EditorView.decorations.of(({ state }) => {
      const { line } = latest.current;
      return Decoration.set(
        line ? Decoration.line({ class: "cm-marked" }).range(startOfLine(state, line)) : [],
      );
    });
    const setup = codeSetup(label, (line) => latest.current.onPickLine(line));
    const extensions = [
      setup,
      extension,
      EditorState.readOnly.of(true),
      EditorView.editable.of(false),
      marked,
    ];
    view.current = new EditorView({ parent: host.current as HTMLElement, extensions });
    return () => view.current?.destroy();
  }, [label, extension]);
  useEffect(() => {
    const { state, scrollDOM, dispatch } = view.current as EditorView;
    const { scrollTop } = scrollDOM;
    dispatch({ changes: { from: 0, to: state.doc.length, insert: text } });
    scrollDOM.scrollTop = scrollTop;
  }, [text]);
  useEffect(() => void (text && mark()), [text, mark]);
  const target = activeLine ?? line;
  useEffect(() => {
    const { state, dispatch } = view.current as EditorView;
    dispatch({
      effects: target
        ? EditorView.scrollIntoView(startOfLine(state, target), { y: isStart ? "start" : "center" })
        : [],
    });
  }, [target, isStart]);
  // The browser's own search would see only the lines that are drawn.
  useShortcut("f", () => Boolean(host.current?.offsetParent) && openSearchPanel(view.current as EditorView));
  return <div ref={host} className="code-pane" />;
}
