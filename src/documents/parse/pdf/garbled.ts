import { type Box, turned } from "../layout/phrase.ts";
import type { Handle } from "./pdfium.ts";
import { boxOfPage, render } from "./render.ts";
import type { Run } from "./runs.ts";
import { OCR_SCALE, type Part } from "./seen-parts.ts";
import { UNKNOWN } from "./symbols.ts";

const SAMPLE_LENGTH = 150;
const MIN_SAMPLE_LENGTH = 40;
const MAX_GARBLED_LINES = 40;
const UNKNOWN_WORD = /\ufffd{3}/;

/** Where a page's fonts give nonsense: its few garbled lines, or else all of it. */
export function garbledParts(page: Handle, runs: Run[]): Part[] {
  const part = (box: Box, replaces: Run[]) => ({ box, replaces, image: () => render(page, box, OCR_SCALE) });
  let sample = "";
  for (const { text } of runs) if (sample.length < SAMPLE_LENGTH && text.length > 12) sample += text;
  const garbled = runs.filter(
    ({ text }) => text.length > 2 && text.includes(UNKNOWN) && UNKNOWN_WORD.test(text),
  );
  if (garbled.length > Math.min(MAX_GARBLED_LINES, runs.length / 2) || isNonsense(sample))
    return [part(boxOfPage(page), runs)];
  return garbled.map((run) => {
    const { left, right, top, bottom, size, turns } = run;
    return part(
      turned({ left: left - 1, right: right + 1, top: top - size / 5, bottom: bottom + size / 4 }, 4 - turns),
      [run],
    );
  });
}

/** A font with a wrong map gives signs in the middle of words, or Latin words without vowels. */
function isNonsense(sample: string): boolean {
  if (sample.length < MIN_SAMPLE_LENGTH) return false;
  const count = (pattern: RegExp) => sample.match(pattern)?.length ?? 0;
  const letters = count(/[a-z]/gi);
  if (
    count(/[!"#$%&'*+][!"#&'*+]|[!"#&*+][$%()\d]|[¡-¿][¡-ÿ]/g) > sample.length / 10 &&
    new Set(sample).size > 12
  )
    return true;
  return letters > 0.6 * sample.length && count(/[aeiouy]/gi) < 0.18 * letters;
}
