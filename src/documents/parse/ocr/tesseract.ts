import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { gunzipSync } from "node:zlib";
import { Unreadable } from "../reading.ts";
import { type GreyImage, toPgm } from "./image.ts";
import { modelFile } from "./languages.ts";

/** The part of Tesseract's C++ API that Cairn uses. */
interface Engine {
  Init(folder: null, languages: string, mode: number): number;
  SetVariable(name: string, value: string): void;
  /** Reads `/input`. Returns 1 if it cannot. */
  SetImageFile(orientation: number, angle: number): number;
  /** Writes `/image.png`. */
  WriteImage(kind: number): void;
  Recognize(monitor: null): void;
  GetJSONText(): string;
}

interface Module {
  FS: { writeFile(path: string, bytes: Uint8Array): void; readFile(path: string): Uint8Array };
  TessBaseAPI: new () => Engine;
}

interface Corners {
  x0: number;
  y0: number;
  x1: number;
  y1: number;
}

/** Confidences run from 0 to 100. */
export interface SeenLine {
  confidence: number;
  baseline: Corners;
  rowAttributes: { rowHeight: number };
  words: SeenWord[];
}

export interface SeenWord {
  text: string;
  confidence: number;
  bbox: Corners;
}

/** Tesseract's page segmentation modes. */
export const SEGMENTATION = { columns: "3", oneBlock: "6" };
const NEURAL_NETWORK_ONLY = 1;
const GREY = 1;

const silent = { print() {}, printErr() {} };
const tesseract: Module = await createRequire(import.meta.url)("tesseract.js-core/tesseract-core-simd-lstm")(
  silent,
);
const engines = new Map<string, Engine>();

function engineFor(languages: string[]): Engine {
  const name = languages.join("+");
  const known = engines.get(name);
  if (known) return known;
  for (const language of languages) {
    const file = modelFile(language);
    if (!file) throw new Unreadable("failed", `The server lacks the OCR language ${language}.`);
    tesseract.FS.writeFile(`./${language}.traineddata`, gunzipSync(readFileSync(file)));
  }
  const engine = new tesseract.TessBaseAPI();
  engine.Init(null, name, NEURAL_NETWORK_ONLY);
  engine.SetVariable("user_defined_dpi", "300");
  engines.set(name, engine);
  return engine;
}

export function seeLines(image: GreyImage, languages: string[], segmentation: string): SeenLine[] {
  const engine = engineFor(languages);
  engine.SetVariable("tessedit_pageseg_mode", segmentation);
  tesseract.FS.writeFile("/input", toPgm(image));
  engine.SetImageFile(1, 0);
  engine.Recognize(null);
  const { blocks }: { blocks: { paragraphs: { lines: SeenLine[] }[] }[] } = JSON.parse(engine.GetJSONText());
  return blocks.flatMap(({ paragraphs }) => paragraphs).flatMap(({ lines }) => lines);
}

/** Undefined if Tesseract cannot decode the image. */
export function asPng(bytes: Uint8Array, languages: string[]): Uint8Array | undefined {
  const engine = engineFor(languages);
  tesseract.FS.writeFile("/input", bytes);
  if (engine.SetImageFile(1, 0) === 1) return undefined;
  engine.WriteImage(GREY);
  return tesseract.FS.readFile("/image.png");
}
