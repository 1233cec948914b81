import "./pdf.css";
import { ChevronLeft, ChevronRight, ZoomIn, ZoomOut } from "lucide-react";
import type { PDFDocumentProxy } from "pdfjs-dist";
import { useEffect, useRef, useState } from "react";
import { navigate } from "wouter/use-browser-location";
import { useProject, useProjectQuery } from "../../project-context.tsx";
import { Button } from "../../ui/index.ts";
import { useFiles } from "../files-context.ts";
import { Scroller } from "../scroller.tsx";
import { Waiting } from "../waiting.tsx";
import { ParsedText } from "./parsed-view.tsx";
import { openPdf } from "./pdf-document.ts";
import { PdfPage } from "./pdf-page.tsx";
import { useParsed } from "./use-parsed.ts";
import type { ViewProps } from "./view-props.ts";

/** A page of a PDF, beside the text that agents read of it. */
export default function PdfView(props: ViewProps) {
  const { path } = props.file;
  const { project } = useProject();
  const { urlOf } = useFiles();
  const parsed = useParsed(path, props.seq);
  const url = project.downloadUrl(path, { at: props.seq });
  const {
    data: pdf,
    error,
    isPending,
  } = useProjectQuery(["pdf", url], (signal) => openPdf(url, signal), {
    gcTime: 0,
    placeholderData: undefined,
  });
  useEffect(() => () => void pdf?.destroy(), [pdf]);
  const page = Math.min(
    props.page || (parsed.pageOf(props.line) ?? 1),
    pdf?.numPages ?? Number.POSITIVE_INFINITY,
  );
  const turnTo = (page: number) => navigate(urlOf(path, { page }), { replace: true });
  return (
    <div className="pdf">
      <div>
        {pdf && <Pages pdf={pdf} page={page} turnTo={turnTo} />}
        {isPending && <Waiting />}
        {Boolean(error) && (
          <p className="pane-note muted">This PDF cannot be shown here. You can still download it.</p>
        )}
      </div>
      <div>
        <ParsedText {...props} page={page} parsed={parsed} />
      </div>
    </div>
  );
}

function Pages({ pdf, page, turnTo }: { pdf: PDFDocumentProxy; page: number; turnTo(page: number): void }) {
  const sheet = useRef<HTMLElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(sheet.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  const go = (page: number) => {
    if (!Number.isInteger(page) || page < 1 || page > pdf.numPages) return;
    turnTo(page);
    sheet.current?.scrollTo(0, 0);
  };
  const [zoom, setZoom] = useState(1);
  return (
    <>
      <div className="toolbar pdf-controls">
        <Pager page={page} pages={pdf.numPages} go={go} />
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
        className="pdf-sheet"
        label={`Page ${page} of the PDF`}
        onKeyDown={({ key }) =>
          zoom === 1 && go(page + ({ ArrowLeft: -1, ArrowRight: 1 }[key] ?? Number.NaN))
        }
      >
        {width > 0 && <PdfPage pdf={pdf} number={page} width={width * zoom} />}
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
