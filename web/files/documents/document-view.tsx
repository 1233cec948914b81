import { ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import { useCallback, useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { pageStartedBy } from "../../../src/api/excerpt.ts";
import type { Comment } from "../../../src/model/schemas/comments.ts";
import { useCommenting, wordsOf } from "../../comments/comments-context.ts";
import { countIn } from "../../comments/page-text.ts";
import { useProject } from "../../project-context.tsx";
import { Button } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { kindOf } from "../kinds.ts";
import { Scroller } from "../scroller.tsx";
import { ParsedText } from "../views/parsed-view.tsx";
import { useParsed } from "../views/use-parsed.ts";
import type { ViewProps } from "../views/view-props.ts";
import { Waiting } from "../waiting.tsx";
import { DocumentPage, useWidth } from "./page.tsx";
import type { Paged } from "./paged.ts";
import { usePaged } from "./use-paged.ts";

const NAMES: Record<string, string> = { pdf: "PDF", word: "document", deck: "deck", scan: "picture" };
/** A wider page is no easier to read. */
const MAX_PAGE_PX = 900;

/** A page of a document. A PDF has the text that agents read beside it, and so does whatever cannot be drawn. */
export default function DocumentView(props: ViewProps) {
  const { path } = props.file;
  const { project } = useProject();
  const { urlOf } = useFiles();
  const parsed = useParsed(path, props.seq);
  const { paged, error } = usePaged(path, project.downloadUrl(path, { at: props.seq }));
  const text = parsed.data?.text;
  const earlierMatches = useCallback(
    (thread: Comment) => countIn(textBefore(thread, text), wordsOf(thread)),
    [text],
  );
  const commented = useCommentedPage(paged, earlierMatches);
  const asked = props.page || commented || (parsed.pageOf(props.line) ?? 1);
  const page = Math.min(asked, paged?.pages ?? asked);
  const turnTo = (page: number) => navigate(urlOf(path, { page }), { replace: true });
  const name = NAMES[kindOf(path)] as string;
  return (
    <div className="document">
      <div>
        {paged && (
          <Pages paged={paged} name={name} page={page} turnTo={turnTo} earlierMatches={earlierMatches} />
        )}
        {!paged && !error && <Waiting />}
        {error && (
          <p className="pane-note muted">
            This {name} {parsed.data?.status === "encrypted" ? "needs a password" : "cannot be shown here"}.
            You can still download it.
          </p>
        )}
      </div>
      {(name === "PDF" || error) && (
        <div>
          <ParsedText {...props} page={page} parsed={parsed} />
        </div>
      )}
    </div>
  );
}

/** The page with the words of the thread that is open, where only the browser knows the pages. */
function useCommentedPage(
  paged: Paged | undefined,
  earlierMatches: (thread: Comment) => number,
): number | undefined {
  const { active } = useCommenting();
  const words = active ? wordsOf(active) : "";
  const skip = active ? earlierMatches(active) : 0;
  const [page, setPage] = useState<number>();
  useEffect(() => {
    if (words) paged?.pageWith?.(words, skip).then(setPage, () => {});
  }, [paged, words, skip]);
  return page;
}

/** The parsed text before a thread's line, from the start of its page. */
function textBefore({ line }: Comment, text = ""): string {
  const lines = text.split("\n", (line ?? 1) - 1);
  return lines.slice(lines.findLastIndex((line) => pageStartedBy(line)) + 1).join("\n");
}

interface PagesProps {
  earlierMatches(thread: Comment): number;
  paged: Paged;
  name: string;
  page: number;
  turnTo(page: number): void;
}

function Pages({ paged, name, page, turnTo, earlierMatches }: PagesProps) {
  const sheet = useRef<HTMLElement>(null);
  const width = Math.min(useWidth(sheet), MAX_PAGE_PX);
  const go = (page: number) => {
    if (!Number.isInteger(page) || page < 1 || page > paged.pages) return;
    turnTo(page);
    sheet.current?.scrollTo(0, 0);
  };
  const [zoom, setZoom] = useState(1);
  return (
    <>
      <div className="toolbar page-controls">
        <Pager page={page} pages={paged.pages} go={go} />
        <Button
          variant="ghost"
          icon={ZoomOut}
          aria-label="Zoom out"
          disabled={zoom === 1}
          onClick={() => setZoom(zoom - 0.5)}
        />
        <Button
          variant="ghost"
          icon={ZoomIn}
          aria-label="Zoom in"
          disabled={zoom === 3}
          onClick={() => setZoom(zoom + 0.5)}
        />
      </div>
      <Scroller
        ref={sheet}
        className="pages"
        label={`Page ${page} of the ${name}`}
        onKeyDown={({ key }) =>
          zoom === 1 && go(page + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? Number.NaN))
        }
      >
        {width > 0 && (
          <DocumentPage earlierMatches={earlierMatches} paged={paged} number={page} width={width * zoom} />
        )}
      </Scroller>
    </>
  );
}

function Pager({ page, pages, go }: { page: number; pages: number; go(page: number): void }) {
  const [typed, setTyped] = useState<string>();
  return (
    <div className="row grow">
      <Button
        variant="ghost"
        icon={ChevronLeft}
        aria-label="Previous page"
        disabled={page === 1}
        onClick={() => go(page - 1)}
      />
      <input
        aria-label="Page"
        inputMode="numeric"
        value={typed ?? page}
        onBlur={() => setTyped(undefined)}
        onChange={({ target }) => {
          setTyped(target.value);
          go(Number(target.value));
        }}
      />
      <span className="muted">of {pages}</span>
      <Button
        variant="ghost"
        icon={ChevronRight}
        aria-label="Next page"
        disabled={page === pages}
        onClick={() => go(page + 1)}
      />
    </div>
  );
}
