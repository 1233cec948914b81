import { type EditorState, type Extension, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView } from "@codemirror/view";
import { type RefObject, useEffect, useMemo, useRef } from "react";
import { MAX_QUOTE_LENGTH } from "../../src/model/comments.ts";
import { literalPattern } from "../../src/model/patterns.ts";
import type { Anchor, Comment } from "../../src/model/schemas/comments.ts";
import { useCommenting, wordsOf } from "./comments-context.ts";
import { countIn } from "./page-text.ts";

const setMarks = StateEffect.define<typeof Decoration.none>();

const marks = StateField.define({
  create: () => Decoration.none,
  update: (marks, { changes, effects }) =>
    effects.find((effect) => effect.is(setMarks))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/**
 * Makes a text pane commentable, once it has the returned extension. Without a selection, a new comment goes on
 * the line of the cursor, or on that line's page.
 */
export function useLineComments(
  view: RefObject<EditorView | undefined>,
  pageOf?: (line: number) => number | undefined,
) {
  const commenting = useCommenting();
  const latest = useRef({ ...commenting, pageOf });
  latest.current = { ...commenting, pageOf };
  const extension = useMemo<Extension>(
    () => [
      marks,
      EditorView.updateListener.of(({ selectionSet, state }) => {
        if (selectionSet) latest.current.pick(anchorOf(state, latest.current.pageOf));
      }),
      EditorView.domEventHandlers({
        click({ target }, { state }) {
          const id = (target as Element).closest<HTMLElement>("[data-comment]")?.dataset.comment;
          const thread = latest.current.placed.find((thread) => thread.id === id);
          if (thread && state.selection.main.empty) latest.current.open(thread);
        },
      }),
    ],
    [],
  );
  const { placed, active, pick } = commenting;
  useEffect(() => () => pick(undefined), [pick]);
  /** Call it whenever the text has been replaced. */
  const mark = useMemo(
    () => () => {
      const { state, dispatch } = view.current as EditorView;
      const ranges = placed.flatMap((thread) => {
        const [from = 0, to = 0] = rangeOf(state, thread);
        const spec = { class: thread.id === active?.id ? "commented active" : "commented" };
        return to > from
          ? Decoration.mark({ ...spec, attributes: { "data-comment": thread.id } }).range(from, to)
          : [];
      });
      dispatch({ effects: setMarks.of(Decoration.set(ranges, true)) });
    },
    [view, placed, active],
  );
  return { extension, mark, activeLine: active?.place === "gone" ? undefined : (active?.line ?? undefined) };
}

function anchorOf(state: EditorState, pageOf?: (line: number) => number | undefined): Anchor {
  const { from, to } = state.selection.main;
  const selected = state.sliceDoc(from, Math.min(to, from + MAX_QUOTE_LENGTH));
  const line = state.doc.lineAt(from + Math.max(selected.search(/\S/), 0)).number;
  const page = pageOf?.(line);
  const quote = selected.trim();
  if (quote)
    return { quote, line, occurrence: countIn(state.sliceDoc(state.doc.line(line).from, from), quote) + 1 };
  return page ? { page } : { line };
}

/** A thread's words, or else all of its line. */
function rangeOf({ doc }: EditorState, thread: Comment): number[] {
  if (!thread.line || thread.line > doc.lines) return [];
  const { from, to } = doc.line(thread.line);
  const words = wordsOf(thread).trim();
  const pattern = new RegExp(words.split(/\s+/).map(literalPattern).join("\\s+"));
  const found = words ? pattern.exec(doc.sliceString(from, to + 2 * words.length)) : null;
  return found && from + found.index <= to
    ? [from + found.index, from + found.index + found[0].length]
    : [from, to];
}
