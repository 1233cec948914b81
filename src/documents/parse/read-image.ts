import { imageDimensionsFromData } from "image-dimensions";
import { mendHyphens } from "./layout/hyphens.ts";
import { type ReadContext, type Reading, readPages, Unreadable } from "./reading.ts";

const MAX_PIXELS = 150_000_000;

export async function readImage(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const { width = 0, height = 0 } = imageDimensionsFromData(bytes) ?? {};
  if (width * height > MAX_PIXELS) throw new Unreadable("failed", "The picture has over 150 million pixels.");
  if (!context.ocr) return { parts: [], needsOcr: true };
  const [{ recognize }, { decodeImage }] = [
    await import("./ocr/recognize.ts"),
    await import("./ocr/decode.ts"),
  ];
  const { ocrLanguages } = context;
  const links = tiffPageLinks(bytes);
  const reading = await readPages(links.length || 1, context, async (index) => {
    // The decoders read only the page that a TIFF's header links to.
    const link = links[index];
    const page = link ? Buffer.concat([bytes.subarray(0, 4), link, bytes.subarray(8)]) : bytes;
    const image = decodeImage(page, ocrLanguages);
    return image ? recognize(image, ocrLanguages, context.isIllustration) : { text: "", fault: "Damaged" };
  });
  return { ...reading, parts: mendHyphens(reading.parts) };
}

/** The four bytes that point to each page of a TIFF. Other images have none. */
export function tiffPageLinks(bytes: Buffer): Buffer[] {
  if (!["II*\0", "MM\0*"].includes(bytes.toString("latin1", 0, 4))) return [];
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const littleEndian = bytes.toString("latin1", 0, 1) === "I";
  const links = new Map<number, Buffer>();
  for (let at = 4; at + 4 <= bytes.length; ) {
    const page = view.getUint32(at, littleEndian);
    if (page === 0 || page + 2 > bytes.length || links.has(page)) break;
    links.set(page, bytes.subarray(at, at + 4));
    at = page + 2 + 12 * view.getUint16(page, littleEndian);
  }
  return [...links.values()];
}
