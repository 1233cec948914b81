import {
  GlobalWorkerOptions,
  getDocument,
  type PDFDocumentProxy,
  TextLayer,
  version,
} from "pdfjs-dist/legacy/build/pdf.mjs";
import { type Paged, sharpnessFor } from "./paged.ts";

/** `scripts/build-pdf.js` puts the library's files here. */
const assetOf = (name: string) => `/assets/pdf-${version}-${name}`;

GlobalWorkerOptions.workerSrc = assetOf("pdf.worker.min.mjs");

/** Fonts, character maps and image decoders. */
class OwnAssets {
  async fetch({ filename }: { filename: string }): Promise<Uint8Array> {
    const response = await fetch(assetOf(filename));
    if (!response.ok) throw new Error(`The PDF viewer lacks ${filename}.`);
    return new Uint8Array(await response.arrayBuffer());
  }
}

/** Fetches only the parts that pages need. A document's own scripts and forms never run. */
export async function open(url: string, signal: AbortSignal): Promise<Paged> {
  const task = getDocument({
    url,
    BinaryDataFactory: OwnAssets,
    useWorkerFetch: false,
    disableAutoFetch: true,
    disableStream: true,
    rangeChunkSize: 512 * 1024,
  });
  signal.addEventListener("abort", () => void task.destroy());
  const pdf = await task.promise;
  return { pages: pdf.numPages, draw: (...page) => draw(pdf, ...page), close: () => void task.destroy() };
}

async function draw(pdf: PDFDocumentProxy, number: number, width: number, signal: AbortSignal) {
  const page = await pdf.getPage(number);
  signal.throwIfAborted();
  const viewport = page.getViewport({ scale: width / page.getViewport({ scale: 1 }).width });
  const sharpness = sharpnessFor(width, viewport.height);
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
