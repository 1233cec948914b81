import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { MAX_QUOTE_LENGTH } from "../../src/model/comments.ts";
import type { Comment } from "../../src/model/schemas/comments.ts";
import { useCommenting, wordsOf } from "./comments-context.ts";
import { PageText } from "./page-text.ts";

/**
 * Makes laid-out text commentable: selected words become the place of a new comment, and threads' words are marked.
 * Blocks may name their first line of the source in `data-line`. `drawn` changes whenever the content does.
 */
export function usePageComments(root: RefObject<HTMLElement | null>, drawn: unknown, page?: number): void {
  const { placed, active, open, pick } = useCommenting();
  useEffect(() => {
    function onSelection() {
      const selection = getSelection();
      const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
      const quote = range && root.current?.contains(range.startContainer) && `${selection}`.trim();
      pick(quote ? { quote: quote.slice(0, MAX_QUOTE_LENGTH), page, line: lineOf(range) } : { page });
    }
    onSelection();
    document.addEventListener("selectionchange", onSelection);
    return () => {
      document.removeEventListener("selectionchange", onSelection);
      pick(undefined);
    };
  }, [root, page, pick]);

  const scrolledTo = useRef<string>(undefined);
  const openThread = useEffectEvent(open);
  useEffect(() => {
    const element = root.current;
    const threads = placed.filter((thread) => page === undefined || thread.page === page);
    if (!element || !drawn || threads.length === 0) return;
    const marks = marksOf(element, threads);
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
  }, [root, drawn, page, placed, active]);
}

/** A thread whose words are not on the page, such as one on a line of markup, marks its whole block. */
function marksOf(root: HTMLElement, threads: Comment[]): { thread: Comment; range: Range }[] {
  const text = new PageText(root);
  const blocks = [...root.querySelectorAll<HTMLElement>("[data-line]")];
  return threads.flatMap((thread) => {
    const block = blocks.findLast(({ dataset }) => Number(dataset.line) <= (thread.line ?? 0));
    const found = text.find(wordsOf(thread), block);
    const range = !block || found?.intersectsNode(block) ? found : text.find(block.textContent, block);
    return range ? { thread, range } : [];
  });
}

/** The source line on which a selection starts. */
function lineOf({ startContainer, startOffset }: Range): number | undefined {
  const start = startContainer instanceof Element ? startContainer : startContainer.parentElement;
  const block = start?.closest<HTMLElement>("[data-line]");
  if (!block) return undefined;
  const before = new Range();
  before.setStart(block, 0);
  before.setEnd(startContainer, startOffset);
  return Number(block.dataset.line) + `${before}`.split("\n").length - 1;
}
