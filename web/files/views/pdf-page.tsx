import { usePageComments } from "../../comments/use-page-comments.ts";
import { type PDFDocumentProxy, TextLayer } from "pdfjs-dist/legacy/build/pdf.mjs";
import { useEffect, useRef, useState } from "react";
import { ErrorNote } from "../../ui/index.ts";

const MAX_PIXELS = 16_000_000;

/** One page as wide as its place, with text that can be selected. */
export function PdfPage({ pdf, number, width }: { pdf: PDFDocumentProxy; number: number; width: number }) {
  const host = useRef<HTMLDivElement>(null);
  const [drawn, setDrawn] = useState<{ ratio?: number; error?: unknown }>({});
  const { ratio, error } = drawn;
  usePageComments(host, drawn, number);
  useEffect(() => {
    const drawing = new AbortController();
    draw(pdf, number, width, drawing.signal).then(
      ({ layers, ratio }) => {
        host.current?.replaceChildren(...layers);
        setDrawn({ ratio });
      },
      (error) => drawing.signal.aborted || setDrawn({ error }),
    );
    return () => drawing.abort();
  }, [pdf, number, width]);
  return (
    <>
      <ErrorNote error={error} />
      <div ref={host} className="pdf-page" hidden={Boolean(error)} style={{ width, aspectRatio: ratio }} />
    </>
  );
}

async function draw(pdf: PDFDocumentProxy, number: number, width: number, signal: AbortSignal) {
  const page = await pdf.getPage(number);
  signal.throwIfAborted();
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const sharpness = Math.min(Math.max(devicePixelRatio, 2), Math.sqrt(MAX_PIXELS / width / viewport.height));
  const canvas = document.createElement("canvas");
  const drawing = page.getViewport({ scale: viewport.scale * sharpness });
  Object.assign(canvas, { width: drawing.width, height: drawing.height });
  const container = Object.assign(document.createElement("div"), { className: "pdf-text" });
  container.style.setProperty("--total-scale-factor", `${viewport.scale * viewport.userUnit}`);
  const tasks = [
    page.render({ canvas, viewport: drawing }),
    new TextLayer({ container, viewport, textContentSource: page.streamTextContent() }),
  ] as const;
  signal.addEventListener("abort", () => {
    for (const task of tasks) task.cancel();
    page.cleanup();
  });
  await Promise.all([tasks[0].promise, tasks[1].render()]);
  return { layers: [canvas, container], ratio: viewport.width / viewport.height };
}
