import { buildDocxTextLayer, DocxDocument, type DocxTextRunInfo } from "@silurus/ooxml/docx";
import wasmUrl from "../../../node_modules/@silurus/ooxml/dist/docx_parser_bg.wasm";
import { seen } from "../../comments/page-text.ts";
import { fetchBytes, type Paged, sharpnessFor } from "./paged.ts";

/** Enough to tell a quote's page, and little enough to rarely run over its end. */
const SOUGHT_CHARACTERS = 40;

/** It is painted on a canvas, so nothing in it becomes part of the page. */
export async function open(url: string, signal: AbortSignal): Promise<Paged> {
  const word = await DocxDocument.load(await fetchBytes(url, signal), { wasmUrl, signal });
  return {
    pages: word.pageCount,
    async draw(page, width) {
      const { widthPt, heightPt } = word.pageSize(page - 1);
      const height = (width * heightPt) / widthPt;
      const canvas = document.createElement("canvas");
      const runs: DocxTextRunInfo[] = [];
      const dpr = sharpnessFor(width, height);
      await word.renderPage(canvas, page - 1, { width, dpr, onTextRun: (run) => runs.push(run) });
      const text = Object.assign(document.createElement("div"), { className: "page-text" });
      buildDocxTextLayer(text, runs, width, height);
      return { layers: [canvas, text], ratio: width / height };
    },
    async pageWith(words) {
      const wanted = seen(words).slice(0, SOUGHT_CHARACTERS);
      for (let index = 0; index < word.pageCount; index++) {
        const runs = await word.collectPageRuns(index);
        if (seen(runs.map(({ text }) => text).join("")).includes(wanted)) return index + 1;
      }
    },
    close: () => word.destroy(),
  };
}
