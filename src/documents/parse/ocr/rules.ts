import type { Box } from "../layout/phrase.ts";
import type { GreyImage } from "./image.ts";
import type { Ink } from "./ink.ts";

/** In letters. */
const MIN_LENGTH = 3;

/** Rubs out the long thin lines of an upright image, which OCR would read as letters, and returns them. */
export function takeRules(image: GreyImage, { ground, threshold }: Ink, letterSize: number): Box[] {
  const { width, height, pixels } = image;
  const isInkDark = ground > threshold;
  const isInk = (at: number) => (pixels[at] ?? ground) <= threshold === isInkDark;
  const side = Math.ceil(letterSize / 3);
  /** `along` and `across` are the steps between pixels. Each stroke is a line's number, a start and an end. */
  const strokesOf = (lines: number, length: number, across: number, along: number) => {
    const strokes: [line: number, from: number, to: number][] = [];
    for (let line = 0; line < lines; line++) {
      for (let to = 0; to < length; to += side) {
        const start = line * across;
        if (!isInk(start + to * along)) continue;
        let [from, crowded] = [to, 0];
        while (from > 0 && isInk(start + (from - 1) * along)) from--;
        for (; to < length && isInk(start + to * along); to++)
          crowded += +(
            isInk(start + to * along - side * across) || isInk(start + to * along + side * across)
          );
        if (to - from > MIN_LENGTH * letterSize && crowded < (to - from) / 5) strokes.push([line, from, to]);
      }
    }
    return strokes;
  };
  const rules = [
    ...strokesOf(height, width, width, 1).map(([y, left, right]) => ({
      left,
      right,
      top: y - 1,
      bottom: y + 2,
    })),
    ...strokesOf(width, height, 1, width).map(([x, top, bottom]) => ({
      left: x - 1,
      right: x + 2,
      top,
      bottom,
    })),
  ];
  for (const { left, right, top, bottom } of rules)
    for (let y = Math.max(top, 0); y < bottom; y++)
      pixels.fill(ground, y * width + Math.max(left, 0), y * width + right);
  return rules;
}
