import { type ReadContext, type Reading, readPages } from "./reading.ts";

export async function readImage(bytes: Buffer, context: ReadContext): Promise<Reading> {
  if (!context.ocr) return { parts: [], needsOcr: true };
  const { recognize } = await import("./ocr.ts");
  const links = tiffPageLinks(bytes);
  return readPages(links.length || 1, context, (index) => {
    // Tesseract reads only the page that a TIFF's header links to.
    const link = links[index];
    return recognize(link ? Buffer.concat([bytes.subarray(0, 4), link, bytes.subarray(8)]) : bytes);
  });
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
