import { createContext, use, useEffect } from "react";
import type { Anchor, Comment } from "../../src/model/schemas/comments.ts";

/** What a view of a file needs in order to show comments, and to take new ones. */
export interface Commenting {
  /** The open threads whose place is known. */
  placed: Comment[];
  /** The thread that the address names. */
  active?: Comment;
  open(thread: Comment): void;
  /** Says where a new comment would go, such as on the selected words. */
  pick(anchor: Anchor | undefined): void;
}

export const CommentsContext = createContext<Commenting>({ placed: [], open() {}, pick() {} });

export function useCommenting(): Commenting {
  return use(CommentsContext);
}

/** A new comment goes on this cell or page, for as long as it is shown. */
export function usePicked({ cell, page }: Pick<Anchor, "cell" | "page">): void {
  const { pick } = useCommenting();
  useEffect(() => {
    pick({ cell, page });
    return () => pick(undefined);
  }, [pick, cell, page]);
}

/** The words that a thread's place has now, if it is on words. */
export function wordsOf({ now, quote }: Comment): string {
  return now ?? quote ?? "";
}
