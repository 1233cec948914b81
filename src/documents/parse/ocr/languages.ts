import { createRequire } from "node:module";
import { dirname, join } from "node:path";

/** Cairn depends on their packages. Together they know the accents of most of western Europe. */
export const DEFAULT_OCR_LANGUAGES = ["eng", "deu", "fra", "spa"];

/** The model of a language, if its package is installed beside Cairn. */
export function modelFile(language: string): string | undefined {
  if (!/^[a-z_]+$/.test(language)) return undefined;
  try {
    const main = createRequire(import.meta.url).resolve(`@tesseract.js-data/${language}`);
    return join(dirname(main), "4.0.0_best_int", `${language}.traineddata.gz`);
  } catch {
    return undefined;
  }
}
