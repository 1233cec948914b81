// Runs in a parser's worker.
import { readFile } from "node:fs/promises";
import { ResizeFilterType, ResizeFit, Transformer } from "@napi-rs/image";
import { fileTypeFromBuffer } from "file-type";
import type { Picture } from "../../api/search.ts";
import { CairnError } from "../../model/errors.ts";
import { tiffPageLinks } from "../parse/read-image.ts";

/** Models shrink a picture whose longer side is past this. */
const SIDE_PIXELS = 1568;
/** A photograph is far larger as PNG, and some clients take only 1 MB. */
const MAX_BYTES = 700_000;
const JPEG_QUALITY = 80;
const [BGRA, WITH_ANNOTATIONS, AS_RGBA] = [4, 0x01, 0x10];

export interface DrawJob {
  file: string;
  page: number;
}

export async function draw({ file, page }: DrawJob): Promise<Picture> {
  const bytes = await readFile(file);
  if (bytes.subarray(0, 1024).includes("%PDF-")) return drawPdf(bytes, page);
  const type = (await fileTypeFromBuffer(bytes))?.mime;
  if (!type?.startsWith("image/")) throw undrawable("It is neither a picture nor a PDF.");
  const links = tiffPageLinks(bytes);
  const pages = requirePage(page, links.length || 1);
  if (type === "image/gif" && bytes.length <= MAX_BYTES)
    return { mediaType: type, base64: bytes.toString("base64"), pages };
  // The decoder reads only the page that a TIFF's header links to.
  links[page - 1]?.copy(bytes, 4);
  try {
    const { width, height } = new Transformer(bytes).metadataSync();
    const scaled = () => {
      const upright = new Transformer(bytes).rotate();
      if (Math.max(width, height) <= SIDE_PIXELS) return upright;
      return upright.resize(SIDE_PIXELS, SIDE_PIXELS, ResizeFilterType.Triangle, ResizeFit.Inside);
    };
    return { ...encoded(scaled), pages };
  } catch {
    throw undrawable(`It is damaged, or a kind of ${type} that Cairn cannot draw.`);
  }
}

/** PDFium reads an open document's bytes in place, so they must not be collected meanwhile. */
const inUse = new Set<Buffer>();

async function drawPdf(bytes: Buffer, number: number): Promise<Picture> {
  const { pdfium } = await import("../parse/pdf/pdfium.ts");
  const document = pdfium.loadDocument(bytes, bytes.length, "");
  if (!document) throw undrawable("The PDF is damaged, or protected by a password.");
  inUse.add(bytes);
  try {
    const pages = requirePage(number, pdfium.pageCount(document));
    const page = pdfium.loadPage(document, number - 1);
    if (!page) throw undrawable("That page is damaged.");
    const sides: number[] = [pdfium.pageWidth(page), pdfium.pageHeight(page)];
    const [width = 1, height = 1] = sides.map((side) => Math.ceil((side / Math.max(...sides)) * SIDE_PIXELS));
    const pixels = Buffer.alloc(width * height * 4, 0xff);
    const bitmap = pdfium.bitmap(width, height, BGRA, pixels, width * 4);
    pdfium.render(bitmap, page, 0, 0, width, height, 0, WITH_ANNOTATIONS | AS_RGBA);
    pdfium.closeBitmap(bitmap);
    pdfium.closePage(page);
    return { ...encoded(() => Transformer.fromRgbaPixels(pixels, width, height)), pages };
  } finally {
    pdfium.closeDocument(document);
    inUse.delete(bytes);
  }
}

function encoded(image: () => Transformer): Omit<Picture, "pages"> {
  const png = image().pngSync();
  if (png.length <= MAX_BYTES) return { mediaType: "image/png", base64: png.toString("base64") };
  return { mediaType: "image/jpeg", base64: image().jpegSync(JPEG_QUALITY).toString("base64") };
}

function requirePage(page: number, pages: number): number {
  if (page <= pages) return pages;
  throw new CairnError("not-found", `The file has no page ${page}.`, { hint: `It has ${pages}.` });
}

function undrawable(reason: string): CairnError {
  return new CairnError("invalid", `The file cannot be shown. ${reason}`, { hint: "Read its text instead." });
}
