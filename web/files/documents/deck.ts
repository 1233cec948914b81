import { buildPptxTextLayer, PptxPresentation, type PptxTextRunInfo } from "@silurus/ooxml/pptx";
import wasmUrl from "../../../node_modules/@silurus/ooxml/dist/pptx_parser_bg.wasm";
import { fetchBytes, type Paged, sharpnessFor } from "./paged.ts";

/** It is painted on a canvas, so nothing in it becomes part of the page. */
export async function open(url: string, signal: AbortSignal): Promise<Paged> {
  const deck = await PptxPresentation.load(await fetchBytes(url, signal), { wasmUrl, signal });
  const ratio = deck.slideWidth / deck.slideHeight;
  return {
    pages: deck.slideCount,
    async draw(page, width) {
      const canvas = document.createElement("canvas");
      const runs: PptxTextRunInfo[] = [];
      const dpr = sharpnessFor(width, width / ratio);
      await deck.renderSlide(canvas, page - 1, { width, dpr, onTextRun: (run) => runs.push(run) });
      const text = Object.assign(document.createElement("div"), { className: "page-text" });
      buildPptxTextLayer(text, runs, width, width / ratio);
      return { layers: [canvas, text], ratio };
    },
    close: () => deck.destroy(),
  };
}
