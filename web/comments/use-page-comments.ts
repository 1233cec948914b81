import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { MAX_QUOTE_LENGTH } from "../../src/model/comments.ts";
import type { Anchor, Comment } from "../../src/model/schemas/comments.ts";
import { useCommenting, wordsOf } from "./comments-context.ts";
import { countIn, PageText } from "./page-text.ts";

/** Where the text on screen lies in a document. */
export interface PagePlace {
  /** If the server knows the document by pages. */
  page?: number;
  /** If it does not, the text of the pages before. */
  before?: string;
  /** How often a thread's words come before its own place: on its page, or else in the whole document. */
  earlierMatches?(thread: Comment): number;
}

/**
 * Makes laid-out text commentable: selected words become the place of a new comment, and threads' words are marked.
 * Blocks may name their first line of the source in `data-line`. `drawn` changes whenever the content does.
 */
export function usePageComments(
  root: RefObject<HTMLElement | null>,
  drawn: unknown,
  { page, before = "", earlierMatches }: PagePlace = {},
): void {
  const { placed, active, open, pick } = useCommenting();
  useEffect(() => {
    function onSelection() {
      const selection = getSelection();
      const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
      // A text pane beside the page reports its own selection.
      if (document.activeElement?.closest(".cm-editor")) return;
      const quote = range && root.current?.contains(range.startContainer) && `${selection}`.trim();
      pick(quote ? { page, ...anchorOf(range, quote, root.current as HTMLElement, before) } : { page });
    }
    onSelection();
    document.addEventListener("selectionchange", onSelection);
    return () => {
      document.removeEventListener("selectionchange", onSelection);
      pick(undefined);
    };
  }, [root, page, before, pick]);

  const scrolledTo = useRef<string>(undefined);
  const openThread = useEffectEvent(open);
  useEffect(() => {
    const element = root.current;
    const threads = placed.filter((thread) => page === undefined || thread.page === page);
    if (!element || !drawn || threads.length === 0) return;
    const marks = marksOf(
      element,
      threads,
      (thread) => (earlierMatches?.(thread) ?? 0) - countIn(before, wordsOf(thread)),
    );
    const current = marks.filter(({ thread }) => thread.id === active?.id);
    CSS.highlights.set("comment", new Highlight(...marks.map(({ range }) => range)));
    CSS.highlights.set("active-comment", new Highlight(...current.map(({ range }) => range)));
    if (current[0] && scrolledTo.current !== active?.id) {
      scrolledTo.current = active?.id;
      current[0].range.endContainer.parentElement?.scrollIntoView({ block: "nearest" });
    }
    function onClick({ clientX: x, clientY: y }: MouseEvent) {
      const isHit = ({ left, right, top, bottom }: DOMRect) =>
        x >= left && x <= right && y >= top && y <= bottom;
      const hit = marks.find(({ range }) => [...range.getClientRects()].some(isHit));
      if (hit && getSelection()?.isCollapsed) openThread(hit.thread);
    }
    element.addEventListener("click", onClick);
    return () => {
      element.removeEventListener("click", onClick);
      CSS.highlights.clear();
    };
  }, [root, drawn, page, before, earlierMatches, placed, active]);
}

/** A thread whose words are not on the page, such as one on a line of markup, marks its whole block. */
function marksOf(
  root: HTMLElement,
  threads: Comment[],
  skipOf: (thread: Comment) => number,
): { thread: Comment; range: Range }[] {
  const text = new PageText(root);
  const blocks = [...root.querySelectorAll<HTMLElement>("[data-line]")];
  return threads.flatMap((thread) => {
    const block = blocks.findLast(({ dataset }) => Number(dataset.line) <= (thread.line ?? 0));
    const lineStart = block?.querySelectorAll("br")[(thread.line ?? 0) - Number(block.dataset.line) - 1];
    const skip = skipOf(thread);
    const found = skip < 0 ? undefined : text.find(wordsOf(thread), lineStart ?? block, skip);
    const range = !block || found?.intersectsNode(block) ? found : text.find(block.textContent, block);
    return range ? { thread, range } : [];
  });
}

/** Selected words, with what tells them from the same words elsewhere: their line, and how many come first. */
function anchorOf(
  { startContainer, startOffset }: Range,
  selected: string,
  root: Element,
  before: string,
): Anchor {
  const quote = selected.slice(0, MAX_QUOTE_LENGTH);
  const start = startContainer instanceof Element ? startContainer : startContainer.parentElement;
  const block = start?.closest<HTMLElement>("[data-line]");
  const lead = new Range();
  lead.setStart(block ?? root, 0);
  lead.setEnd(startContainer, startOffset);
  if (!block) return { quote, occurrence: countIn(before + lead, quote) + 1 };
  const lines = `${lead}`.split("\n");
  const line = Number(block.dataset.line) + lines.length - 1;
  return { quote, line, occurrence: countIn(lines.at(-1) ?? "", quote) + 1 };
}
