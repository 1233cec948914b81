import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { crc32 } from "node:zlib";
import { createWorker, OEM } from "tesseract.js";
import type { PageReading } from "./reading.ts";

/** Confidences run from 0 to 100. Pictures and turned text come out as nonsense below this. */
const MIN_LINE_CONFIDENCE = 50;
const SURE_WORD_CONFIDENCE = 80;
/** With this share of its letters in sure words, a page is the right way up. */
const UPRIGHT_SHARE = 0.5;
/** Fewer letters than this, none of them legible, are a picture's noise and no lost text. */
const MIN_LOST_LETTERS = 300;
/** EXIF's codes for a quarter turn each way and for a half turn. */
const ORIENTATIONS = [6, 8, 3];
const PNG_HEADER_BYTES = 33;

const languageData = dirname(createRequire(import.meta.url).resolve("@tesseract.js-data/eng"));
const tesseract = await createWorker("eng", OEM.LSTM_ONLY, {
  // Without these it downloads its model, writes it to the working folder, and dies of a bad image.
  langPath: join(languageData, "4.0.0_best_int"),
  cacheMethod: "none",
  errorHandler: () => {},
});

interface Attempt {
  text: string;
  letters: number;
  sureLetters: number;
}

/** Reads the text in an image, whichever way up it is. */
export async function recognize(image: Buffer): Promise<PageReading> {
  let best: Attempt = { text: "", letters: 0, sureLetters: -1 };
  for await (const turned of everyWayUp(image)) {
    const attempt = await recognizeAsItLies(turned);
    if (attempt.sureLetters > best.sureLetters) best = attempt;
    if (best.sureLetters > best.letters * UPRIGHT_SHARE) return { text: best.text };
  }
  const text = best.sureLetters > 0 ? best.text : "";
  return { text, fault: best.letters >= MIN_LOST_LETTERS ? "Not legible to OCR" : undefined };
}

/** Tesseract's own rotation cuts off the ends of a page that is not square. It does follow EXIF. */
async function* everyWayUp(image: Buffer): AsyncGenerator<Buffer> {
  yield image;
  const { data } = await tesseract.recognize(image, {}, { text: false, imageGrey: true });
  const png = Buffer.from(data.imageGrey?.split(",")[1] ?? "", "base64");
  for (const orientation of ORIENTATIONS) {
    yield Buffer.concat([
      png.subarray(0, PNG_HEADER_BYTES),
      exifChunk(orientation),
      png.subarray(PNG_HEADER_BYTES),
    ]);
  }
}

/** A PNG chunk whose EXIF data has one entry, the orientation. */
function exifChunk(orientation: number): Buffer {
  const exif = Buffer.from(`4d4d002a0000000800010112000300000001000${orientation}000000000000`, "hex");
  const chunk = Buffer.concat([Buffer.alloc(4), Buffer.from("eXIf"), exif, Buffer.alloc(4)]);
  chunk.writeUInt32BE(exif.length);
  chunk.writeUInt32BE(crc32(chunk.subarray(4, -4)), chunk.length - 4);
  return chunk;
}

async function recognizeAsItLies(image: Buffer): Promise<Attempt> {
  const { data } = await tesseract.recognize(image, {}, { text: false, blocks: true });
  const lines = (data.blocks ?? []).flatMap((block) => block.paragraphs).flatMap(({ lines }) => lines);
  const words = lines.flatMap((line) => line.words);
  const sureWords = words.filter((word) => word.confidence >= SURE_WORD_CONFIDENCE && word.text.length > 2);
  const legible = lines.filter((line) => line.confidence >= MIN_LINE_CONFIDENCE);
  return {
    text: legible.map((line) => line.text.trim()).join("\n"),
    letters: words.reduce((sum, word) => sum + word.text.length, 0),
    sureLetters: sureWords.reduce((sum, word) => sum + word.text.length, 0),
  };
}
