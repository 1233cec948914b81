import { buildDocxTextLayer, DocxDocument, type DocxTextRunInfo } from "@silurus/ooxml/docx";
import wasmUrl from "../../../node_modules/@silurus/ooxml/dist/docx_parser_bg.wasm";
import { countIn } from "../../comments/page-text.ts";
import { fetchBytes, type Paged, sharpnessFor } from "./paged.ts";

/** It is painted on a canvas, so nothing in it becomes part of the page. */
export async function open(url: string, signal: AbortSignal): Promise<Paged> {
  const word = await DocxDocument.load(await fetchBytes(url, signal), { wasmUrl, signal });
  const texts: string[] = [];
  async function textOf(index: number): Promise<string> {
    texts[index] ??= (await word.collectPageRuns(index)).map(({ text }) => text).join("");
    return texts[index];
  }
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
      let before = "";
      for (let index = 0; index < page - 1; index++) before += await textOf(index);
      return { layers: [canvas, text], ratio: width / height, before };
    },
    async pageWith(words, skip) {
      for (let index = 0, left = skip; index < word.pageCount; index++) {
        left -= countIn(await textOf(index), words);
        if (left < 0) return index + 1;
      }
    },
    close: () => word.destroy(),
  };
}
