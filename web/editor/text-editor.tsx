import { history, historyKeymap, isolateHistory } from "@codemirror/commands";
import { markdownLanguage } from "@codemirror/lang-markdown";
import { MergeView } from "@codemirror/merge";
import { EditorState, type Extension, Transaction } from "@codemirror/state";
import { type Command, EditorView, keymap } from "@codemirror/view";
import { useCallback, useEffect, useRef, useState } from "react";
import { kindOf } from "../files/kinds.ts";
import { Article } from "../files/markdown/markdown-view.tsx";
import { useProject } from "../project-context.tsx";
import { toast } from "../ui/index.ts";
import { plainError } from "../ui/plain-error.ts";
import { ClashSteps, currentClash } from "./clash-steps.tsx";
import { codeSetup } from "./code-setup.ts";
import { changesBetween, DIFF_BOUNDS } from "./combine.ts";
import type { EditSession } from "./edit-session.ts";
import { formatting, startOfWords } from "./formatting.ts";
import { incoming, refused, showRefusal } from "./line-marks.ts";
import { liveFormat, pictureUrl } from "./live-format.ts";
import { insertPictures, pasting } from "./pasting.ts";
import { addPictures, urlOfPicture } from "./pictures.ts";
import { Toolbar } from "./toolbar.tsx";

const markdown = [markdownLanguage, formatting, EditorView.contentAttributes.of({ spellcheck: "true" })];

/** The session's text. With `theirs`, the other side of a conflict lies to its left. */
export function TextEditor({ session, theirs }: { session: EditSession; theirs?: string }) {
  const { project } = useProject();
  const host = useRef<HTMLDivElement>(null);
  const current = useRef<EditorView>(undefined);
  const [isPreviewing, setPreviewing] = useState(false);
  const [isInCell, setInCell] = useState(false);
  const isMarkdown = kindOf(session.state.path) === "markdown";
  const [pair, setPair] = useState<MergeView>();
  const store = useCallback(
    (pictures: File[]) =>
      addPictures(project, session.state.path, pictures).catch((error) => {
        toast(`The picture was not added. ${plainError(error).message}`);
        return "";
      }),
    [project, session],
  );
  useEffect(() => {
    const parent = host.current as HTMLElement;
    let shown = session.state.text;
    const extensions = [
      isMarkdown ? [markdown, pasting(store)] : [],
      // In a clash every mark must show, since it may be what differs.
      isMarkdown && theirs === undefined ? liveFormat : [],
      pictureUrl.of((address) => urlOfPicture(project, session.state.path, address)),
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
    const selection = { anchor: isMarkdown ? firstPlaceToType(shown) : 0 };
    const view = pair?.b ?? new EditorView({ parent, doc: shown, selection, extensions });
    setPair(pair);
    current.current = view;
    view.focus();
    view.dom.addEventListener("focusin", ({ target }) => setInCell(target instanceof HTMLTextAreaElement));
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
      const annotations =
        isSwap || shown === ""
          ? isolateHistory.of("full")
          : [Transaction.remote.of(true), Transaction.addToHistory.of(false)];
      const isFirstText = shown === "";
      view.dispatch({ changes: changesBetween(shown, session.state.text), annotations });
      if (!isFirstText) return;
      // Such as a new page's title and description, after which the writing starts.
      view.dispatch({ selection: { anchor: view.state.doc.length } });
      view.focus();
    });
    return () => {
      unsubscribe();
      (pair ?? view).destroy();
    };
  }, [project, session, theirs, isMarkdown, store]);
  function run(command: Command) {
    current.current?.focus();
    command(current.current as EditorView);
  }
  const showsPreview = isPreviewing && theirs === undefined;
  return (
    <>
      {isMarkdown && theirs === undefined && (
        <Toolbar
          run={run}
          onPictures={(files) => run((view) => insertPictures(view, files, store))}
          isInCell={isInCell}
          isPreviewing={isPreviewing}
          onPreview={() => setPreviewing(!isPreviewing)}
        />
      )}
      {pair && theirs !== undefined && <ClashSteps key={theirs} pair={pair} who={session.state.clash?.who} />}
      <div ref={host} className={isMarkdown ? "code-pane words" : "code-pane"} hidden={showsPreview} />
      {showsPreview && <Article path={session.state.path} text={session.state.text} />}
    </>
  );
}

/** A cursor in a table or among a line's first marks would lay them bare. */
function firstPlaceToType(text: string): number {
  return /^(\|.*\n)+/.exec(text)?.[0].length ?? startOfWords(text);
}

function sideBySide(parent: HTMLElement, theirs: string, mine: { doc: string; extensions: Extension }) {
  return new MergeView({
    parent,
    a: { doc: theirs, extensions: [codeSetup("Their text"), EditorState.readOnly.of(true), currentClash] },
    b: { doc: mine.doc, extensions: [mine.extensions, currentClash] },
    diffConfig: DIFF_BOUNDS,
    collapseUnchanged: { margin: 4, minSize: 8 },
  });
}
