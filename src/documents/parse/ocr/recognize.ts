import { franc } from "franc-min";
import type { Box } from "../layout/phrase.ts";
import type { PageReading } from "../reading.ts";
import { evenlyLit, type GreyImage, transformed } from "./image.ts";
import { alignedShare, type Ink, inkOf } from "./ink.ts";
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
const LOGO = { mostLetters: 30, mostAligned: 0.85 };
const CAPTION = { leastLetters: 10, leastAligned: 0.95 };

/** An image, and what it shows at a glance. */
interface Sight extends ReturnType<typeof skewOf> {
  image: GreyImage;
  ink: Ink;
}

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

/**
 * Reads the text in an image at any angle, and says if it is not sure of it.
 * An illustration lies among a document's own text. If it is a logo, only its sure words count.
 */
export function recognize(source: GreyImage, languages: string[], isIllustration = false): PageReading {
  const { image, ink } = onPlainGround(source);
  if (ink.letters.length < 2 && ink.isFlat) return { text: "" };
  const sight = { image, ink, ...skewOf(ink) };
  const { best, language } = inOwnLanguage(sight, bestAttempt(sight, languages));
  if (isIllustration && isLogo(sight, best)) return { text: sureText(best) };

  const isNonsense = best.sureLetters < UPRIGHT_SHARE * best.letters;
  const least = isNonsense || !ink.isFlat ? SURE_CONFIDENCE : LEGIBLE_CONFIDENCE;
  const kept = best.lines.filter(
    (line) => line.confidence >= least || (!isNonsense && line.words.some(isSureWord)),
  );
  const text = best.sureLetters > 0 ? textOf(kept, best.rules) : "";
  const lost = Math.max(best.letters, expectedLetters(sight)) - best.sureLetters;
  const mayLose =
    isPrinted(sight) || text.length > 100 ? MIN_LOST_LETTERS.inLines : MIN_LOST_LETTERS.elsewhere;
  // Beside a sure word a doubtful one is text too, unless it is a photograph's grain.
  const hasDoubtfulWords =
    best.sureLetters > 0 && (ink.isFlat ? best.lines : kept).some(({ words }) => words.some(isDoubtfulWord));
  if (
    sureShare(sight, best) < READ_SHARE &&
    (lost >= mayLose || hasDoubtfulWords || (!text && isCaption(ink)))
  )
    return { text, fault: isNonsense || !text ? "Not legible to OCR" : "OCR is unsure of some words" };
  if (text && kept.some(({ words }) => words.some(isDoubtfulFigure)))
    return { text, fault: "OCR is unsure of some figures" };
  return language && !languages.includes(language)
    ? { text, fault: `OCR lacks the language, perhaps ${language}` }
    : { text };
}

/** Tries other angles, and then another way to find lines, while too little is sure. */
function bestAttempt(sight: Sight, languages: string[]): Attempt {
  const { ink, hasLines } = sight;
  const better = (a: Attempt, b: Attempt) => (b.sureLetters > a.sureLetters ? b : a);
  // A photograph's grain has no angle.
  const skew = hasLines || ink.isFlat ? sight.degrees : 0;
  let best = see(sight, { degrees: skew, segmentation: SEGMENTATION.columns, languages });
  // The columns of a table may line up better than its rows.
  for (const degrees of new Set([skew + 180, skew - 90, skew + 90, 0])) {
    const mayBeTurned = isPrinted(sight) || best.letters > 30 || ink.letters.length < 30;
    if (sureShare(sight, best) >= UPRIGHT_SHARE || !mayBeTurned) break;
    if (degrees !== skew) best = better(best, see(sight, { ...best, degrees }));
  }
  // The search for columns passes over lone words.
  const mayLackWords = sureShare(sight, best) < READ_SHARE || best.letters < ink.letters.length;
  if (!mayLackWords || !(hasLines || ink.letters.length < 100)) return best;
  return better(best, see(sight, { ...best, segmentation: SEGMENTATION.oneBlock }));
}

/** Tesseract tries its next language only when it doubts a word, which it seldom does for an accent. */
function inOwnLanguage(sight: Sight, first: Attempt): { best: Attempt; language?: string } {
  const { languages } = first;
  const language = accentedLanguageOf(first.lines);
  if (!language || languages.indexOf(language) <= 0) return { best: first, language };
  const own = see(sight, { ...first, languages: [...new Set([language, ...languages])] });
  return { best: own.sureLetters >= 0.95 * first.sureLetters ? own : first, language };
}

function isPrinted({ ink, hasLines }: Sight): boolean {
  return ink.isFlat && hasLines;
}

function expectedLetters(sight: Sight): number {
  return isPrinted(sight) ? 0.8 * sight.ink.letters.length : 0;
}

function sureShare(sight: Sight, { sureLetters, letters }: Attempt): number {
  return sureLetters / Math.max(letters, expectedLetters(sight), 1);
}

/** A few letters that are not set as plain print, with no doubtful figure among words that are sure. */
function isLogo({ ink, hasLines, degrees }: Sight, { lines, letters, sureLetters }: Attempt): boolean {
  // Print that is turned has no level letters either.
  if (hasLines && degrees !== 0) return false;
  if (Math.max(ink.letters.length, letters) > LOGO.mostLetters || alignedShare(ink) > LOGO.mostAligned)
    return false;
  return (
    sureLetters === 0 ||
    !lines.some(({ words }) => words.some((word) => isDoubtfulWord(word) && /\d/.test(word.text)))
  );
}

/** A word or two of plain print. */
function isCaption(ink: Ink): boolean {
  const { length } = ink.letters;
  return (
    ink.isFlat &&
    length >= CAPTION.leastLetters &&
    length <= LOGO.mostLetters &&
    alignedShare(ink) >= CAPTION.leastAligned
  );
}

function sureText({ lines, rules, letters, sureLetters }: Attempt): string {
  if (sureLetters <= UPRIGHT_SHARE * letters) return "";
  const sure = lines.map((line) => ({
    ...line,
    words: line.words.filter(({ confidence }) => confidence >= SURE_CONFIDENCE),
  }));
  return textOf(sure, rules);
}

/** A page that was photographed has shadows, and is flat without them. */
function onPlainGround(image: GreyImage): { image: GreyImage; ink: Ink } {
  const ink = inkOf(image);
  if (ink.isFlat) return { image, ink };
  const even = evenlyLit(image);
  const evenInk = inkOf(even);
  return evenInk.isFlat && skewOf(evenInk).hasLines ? { image: even, ink: evenInk } : { image, ink };
}

function see({ image, ink }: Sight, way: Way): Attempt {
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
