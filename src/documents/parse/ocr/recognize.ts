import { franc } from "franc-min";
import type { Box } from "../layout/phrase.ts";
import type { PageReading } from "../reading.ts";
import { evenlyLit, type GreyImage, transformed } from "./image.ts";
import { type Ink, inkOf } from "./ink.ts";
import { takeRules } from "./rules.ts";
import { textOf } from "./seen-text.ts";
import { skewOf } from "./skew.ts";
import { SEGMENTATION, type SeenLine, type SeenWord, seeLines } from "./tesseract.ts";

const SURE_CONFIDENCE = 75;
/** Pictures, other scripts and turned text come out as nonsense below this. */
const LEGIBLE_CONFIDENCE = 50;
/** A page is read when this share of its letters is in words that are sure. */
const READ_SHARE = 0.85;
/** With this share, it is the right way up and in a known script. */
const UPRIGHT_SHARE = 0.45;
/** Fewer letters than this are a logo or a signature, and no lost text. */
const MIN_LOST_LETTERS = { inLines: 15, elsewhere: 300 };
/** In pixels. Tesseract reads letters of about this size best. */
const LETTER_SIZE = { least: 18, best: 24, most: 70 };
const MAX_PIXELS = 30_000_000;
const MIN_LENGTH_TO_TELL_LANGUAGE = 60;

interface Way {
  degrees: number;
  segmentation: string;
  languages: string[];
}

interface Attempt extends Way {
  lines: SeenLine[];
  rules: Box[];
  letters: number;
  sureLetters: number;
}

/** Reads the text in an image at any angle, and says if it is not sure of it. */
export function recognize(source: GreyImage, languages: string[]): PageReading {
  const { image, ink } = onPlainGround(source);
  if (ink.letters.length < 2 && ink.isFlat) return { text: "" };
  const { degrees, hasLines } = skewOf(ink);
  const isPrinted = ink.isFlat && hasLines;
  const expected = isPrinted ? 0.8 * ink.letters.length : 0;
  const share = ({ sureLetters, letters }: Attempt) => sureLetters / Math.max(letters, expected, 1);
  const attempt = (way: Way) => see(image, ink, way);
  const better = (a: Attempt, b: Attempt) => (b.sureLetters > a.sureLetters ? b : a);

  // A photograph's grain has no angle.
  const skew = hasLines || ink.isFlat ? degrees : 0;
  let best = attempt({ degrees: skew, segmentation: SEGMENTATION.columns, languages });
  // The columns of a table may line up better than its rows.
  for (const degrees of new Set([skew + 180, skew - 90, skew + 90, 0])) {
    if (share(best) >= UPRIGHT_SHARE || !(isPrinted || best.letters > 30 || ink.letters.length < 30)) break;
    if (degrees !== skew) best = better(best, attempt({ ...best, degrees }));
  }
  // The search for columns passes over lone words.
  const mayLackWords = share(best) < READ_SHARE || best.letters < ink.letters.length;
  if (mayLackWords && (hasLines || ink.letters.length < 100))
    best = better(best, attempt({ ...best, segmentation: SEGMENTATION.oneBlock }));

  // Tesseract tries its next language only when it doubts a word, which it seldom does for an accent.
  const language = accentedLanguageOf(best.lines);
  if (language && languages.includes(language) && language !== languages[0]) {
    const own = attempt({
      ...best,
      languages: [language, ...languages.filter((other) => other !== language)],
    });
    if (own.sureLetters >= 0.95 * best.sureLetters) best = own;
  }

  const isNonsense = best.sureLetters < UPRIGHT_SHARE * best.letters;
  const least = isNonsense || !ink.isFlat ? SURE_CONFIDENCE : LEGIBLE_CONFIDENCE;
  const kept = best.lines.filter(
    (line) => line.confidence >= least || (!isNonsense && line.words.some(isSureWord)),
  );
  const text = best.sureLetters > 0 ? textOf(kept, best.rules) : "";
  const lost = Math.max(best.letters, expected) - best.sureLetters;
  const mayLose = isPrinted || text.length > 100 ? MIN_LOST_LETTERS.inLines : MIN_LOST_LETTERS.elsewhere;
  // Beside a sure word a doubtful one is text too, unless it is a photograph's grain.
  const hasDoubtfulWords =
    best.sureLetters > 0 && (ink.isFlat ? best.lines : kept).some(({ words }) => words.some(isDoubtfulWord));
  if (share(best) < READ_SHARE && (lost >= mayLose || hasDoubtfulWords))
    return { text, fault: isNonsense || !text ? "Not legible to OCR" : "OCR is unsure of some words" };
  if (text && kept.some(({ words }) => words.some(isDoubtfulFigure)))
    return { text, fault: "OCR is unsure of some figures" };
  return language && !languages.includes(language)
    ? { text, fault: `OCR lacks the language, perhaps ${language}` }
    : { text };
}

/** A page that was photographed has shadows, and is flat without them. */
function onPlainGround(image: GreyImage): { image: GreyImage; ink: Ink } {
  const ink = inkOf(image);
  if (ink.isFlat) return { image, ink };
  const even = evenlyLit(image);
  const evenInk = inkOf(even);
  return evenInk.isFlat && skewOf(evenInk).hasLines ? { image: even, ink: evenInk } : { image, ink };
}

function see(image: GreyImage, ink: Ink, way: Way): Attempt {
  const size = ink.letterSize || LETTER_SIZE.best;
  const isOffSize = ink.isFlat && (size < LETTER_SIZE.least || size > LETTER_SIZE.most);
  const scale = Math.min(
    isOffSize ? Math.max(LETTER_SIZE.best / size, 0.5) : 1,
    Math.sqrt(MAX_PIXELS / image.pixels.length),
  );
  const upright = transformed(image, way.degrees, scale, ink.ground);
  // The strokes of a heading's letters are no rules.
  const tallest = ink.letters.reduce((most, { top, bottom }) => Math.max(most, bottom - top), 0);
  const rules = ink.isFlat
    ? takeRules(upright, ink, Math.max(size, Math.min(tallest / 2, 2 * size)) * scale)
    : [];
  const lines = seeLines(upright, way.languages, way.segmentation);
  const words = lines.flatMap((line) => line.words).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  const count = (some: SeenWord[]) => some.reduce((sum, { text }) => sum + text.length, 0);
  const sure = words.filter(({ confidence }) => confidence >= SURE_CONFIDENCE);
  return {
    ...way,
    lines,
    rules,
    letters: count(words),
    sureLetters: sure.some(isSureWord) ? count(sure) : 0,
  };
}

/** Only for Latin text with accents. Without them, one model reads it as well as another. */
function accentedLanguageOf(lines: SeenLine[]): string | undefined {
  const words = lines.flatMap((line) => line.words.map(({ text }) => text));
  const accented = words.filter((word) => /[À-ÖØ-öø-ž]/.test(word)).length;
  if (accented < Math.max(2, words.length / 30)) return undefined;
  const language = franc(words.join(" "), { minLength: MIN_LENGTH_TO_TELL_LANGUAGE });
  return language === "und" ? undefined : language;
}

function isSureWord({ text, confidence }: SeenWord): boolean {
  return confidence >= SURE_CONFIDENCE && /[\p{L}\p{N}]{3}|[\u3040-\ud7af]/u.test(text);
}

function isDoubtfulWord({ text, confidence }: SeenWord): boolean {
  return confidence < SURE_CONFIDENCE && /[\p{L}\p{N}]/u.test(text);
}

function isDoubtfulFigure({ text, confidence }: SeenWord): boolean {
  return confidence < LEGIBLE_CONFIDENCE && /\d[.,]?\d/.test(text);
}
