import { Transformer } from "@napi-rs/image";
import { type GreyImage, toGrey } from "./image.ts";
import { asPng } from "./tesseract.ts";

/** Undefined if the image is damaged. Of a TIFF it gives the first page. */
export function decodeImage(bytes: Buffer, languages: string[]): GreyImage | undefined {
  const image = decode(bytes);
  if (image) return image;
  // Tesseract's decoders also know GIF and the rarer kinds of TIFF.
  const png = asPng(bytes, languages);
  return png && decode(png);
}

function decode(bytes: Uint8Array): GreyImage | undefined {
  try {
    const image = new Transformer(bytes);
    const { width, height, colorType } = image.metadataSync();
    const raw = image.rawPixelsSync();
    // The colour types list one to four channels of one byte, then the same of two bytes.
    if (colorType > 7) return undefined;
    const samples = colorType < 4 ? raw : raw.filter((_, at) => at % 2 === 1);
    return toGrey(width, height, samples, (colorType % 4) + 1);
  } catch {
    return undefined;
  }
}
