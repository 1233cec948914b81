import { openDocument, pdfium } from "../../src/documents/parse/pdf/pdfium.ts";
import { boxOfPage, render } from "../../src/documents/parse/pdf/render.ts";
import { assemblePdf } from "./documents.ts";

export const drawAt = (x, y, text) => `BT /F1 11 Tf ${x} ${y} Td (${text}) Tj ET`;

/** The first page of a PDF in grey, at 300 dots to the inch. */
export function pictureOf(pdf) {
  const page = pdfium.loadPage(openDocument(pdf).handle, 0);
  return render(page, boxOfPage(page), 300 / 72);
}

/** A PDF whose last page holds only a picture of the text, placed by the matrix. The pages `before` it are typed, and `over` is drawn on it. */
export function makeScan(text, { matrix = "240 0 0 48 10 6", before = [], over = "" } = {}) {
  const source = assemblePdf([drawAt(10, 20, text)], { page: "/MediaBox [0 0 240 48]" });
  const { width, height, pixels: bytes } = pictureOf(source);
  const pixels = bytes.toString("hex");
  const content = `q ${matrix} cm BI /W ${width} /H ${height} /BPC 8 /CS /G /F /AHx ID ${pixels}> EI Q ${over}`;
  const size = matrix.startsWith("0") ? "60 260" : "260 60";
  return assemblePdf([...before.map((typed) => drawAt(10, 20, typed)), content], {
    page: `/MediaBox [0 0 ${size}]`,
  });
}
