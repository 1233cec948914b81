import { crc32 } from "node:zlib";
import { DEFAULT_OCR_LANGUAGES } from "./ocr/languages.ts";

/** Raise this whenever a parser's output improves: documents parsed by an older version are parsed again. */
export const PARSER_VERSION = 5;
/** In a stored version, the digits from here up stand for the OCR languages. */
export const LANGUAGES_PLACE = 1000;

/** What is stored with a result. Other languages give other text, so they count as another version. */
export function parserVersion(ocrLanguages = DEFAULT_OCR_LANGUAGES): number {
  const [own, usual] = [ocrLanguages.join(), DEFAULT_OCR_LANGUAGES.join()];
  return PARSER_VERSION + (own === usual ? 0 : LANGUAGES_PLACE * (1 + (crc32(own) % 1_000_000)));
}
