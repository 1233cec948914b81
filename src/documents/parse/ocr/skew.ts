import { middleX, middleY } from "../layout/phrase.ts";
import type { Ink } from "./ink.ts";

const MIN_LETTERS = 8;
const MAX_LETTERS = 4000;

export interface Skew {
  /** Clockwise, from -45 up to 135: the angle along which the letters line up best. */
  degrees: number;
  /** They line up far better there than at other angles, unlike the grain of a photograph. */
  hasLines: boolean;
}

export function skewOf({ letters, letterSize }: Ink): Skew {
  if (letters.length < MIN_LETTERS) return { degrees: 0, hasLines: false };
  const points = letters.slice(0, MAX_LETTERS).map((box) => [middleX(box), middleY(box)] as const);
  /** How many pairs of letters share a thin strip at this angle. */
  const sharpness = (degrees: number) => {
    const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)];
    const places = Float64Array.from(points, ([x, y]) => (y * cos - x * sin) / letterSize).sort();
    let [pairs, first] = [0, 0];
    for (const [index, place] of places.entries()) {
      while (place - (places[first] as number) > 0.25) first++;
      pairs += index - first;
    }
    return pairs;
  };
  const best = (from: number, steps: number, step: number) =>
    Array.from({ length: steps }, (_, index) => from + index * step)
      .map((degrees) => ({ degrees, pairs: sharpness(degrees) }))
      .reduce((a, b) => (b.pairs > a.pairs ? b : a));
  const { degrees, pairs } = best(best(-45, 180, 1).degrees - 1, 21, 0.1);
  // Turning blurs the image, so it must be worth it.
  const square = Math.round(degrees / 90) * 90;
  const hasLines = pairs > 0.8 * (sharpness(degrees + 25) + sharpness(degrees - 25));
  return { degrees: pairs > 1.1 * sharpness(square) ? degrees : square, hasLines };
}
