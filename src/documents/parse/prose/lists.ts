import { spellNumber } from "./numbers.ts";
import { fromSymbolFont } from "./symbols.ts";
import { BULLET } from "./writer.ts";

export const MAX_LEVELS = 10;

export interface ListLevel {
  /** One that `spellNumber` knows, or `bullet`. */
  format: string;
  /** Such as `%1.%2)`, or the bullet. */
  template: string;
  start: number;
  font?: string;
  /** It shows the levels above it in digits. */
  isLegal?: boolean;
  /** Only items of this many top levels restart it. By default all above it do. */
  restartedBy?: number;
}

/** Counts the items of one list. */
export class ListCounter {
  private readonly numbers: (number | undefined)[] = [];

  /** The marker of the next item at this depth, which gets the number `restart` if there is one. */
  next(levels: (ListLevel | undefined)[], depth: number, restart?: number): string {
    const { numbers } = this;
    const level = levels[depth];
    if (!level) return "";
    // An item with no parent counts as if it had one.
    for (let upper = 0; upper < depth; upper++) numbers[upper] ??= levels[upper]?.start ?? 1;
    numbers[depth] = restart ?? (numbers[depth] ?? level.start - 1) + 1;
    for (let lower = depth + 1; lower < numbers.length; lower++)
      if (depth < (levels[lower]?.restartedBy ?? lower)) numbers[lower] = undefined;
    if (level.format === "bullet") return bulletMarker(level.template, level.font);
    return level.template.replace(/%(10|\d)/g, (_, place: string) => {
      const { format = "decimal", start = 1 } = levels[Number(place) - 1] ?? {};
      if (format === "bullet") return "";
      const isDigits = level.isLegal && format !== "decimalZero";
      return spellNumber(numbers[Number(place) - 1] ?? start, isDigits ? "decimal" : format);
    });
  }
}

/** Bullets all read alike, but for those that make a checklist. */
export function bulletMarker(bullet: string, font?: string): string {
  const shown = fromSymbolFont(bullet.trim(), font);
  return /^[☐☑☒]$/.test(shown) ? shown : shown && BULLET;
}

/** One use of a list's definition in a Word file. Uses of one definition count on from each other. */
export interface WordList {
  levels: (ListLevel | undefined)[];
  counter: ListCounter;
  /** By depth, the number of its first item. Each is used once. */
  restarts: Map<number, number>;
}

export function nextMarker(list: WordList | undefined, depth: number): string {
  const restart = list?.restarts.get(depth);
  list?.restarts.delete(depth);
  return list?.counter.next(list.levels, depth, restart) ?? "";
}

/** The formats by their numbers in DOC, RTF and Word 2003 XML ([MS-OSHARED] MSONFC). */
const FORMAT_CODES =
  `decimal upperRoman lowerRoman upperLetter lowerLetter ordinal cardinalText ordinalText hex chicago
  ideographDigital japaneseCounting aiueoFullWidth irohaFullWidth decimalFullWidth - - - decimalEnclosedCircle
  decimalFullWidth aiueoFullWidth irohaFullWidth decimalZero bullet ganada - decimalEnclosedFullstop decimalEnclosedParen
  decimalEnclosedCircleChinese - ideographTraditional - - taiwaneseCounting - taiwaneseCountingThousand - chineseCounting -
  chineseCountingThousand - - - - - hebrew1 arabicAlpha hebrew2 arabicAbjad - - hindiNumbers - - thaiNumbers - -
  numberInDash russianLower russianUpper`.split(/\s+/);

export function formatOfCode(code: number): string {
  return code === 0xff ? "none" : (FORMAT_CODES[code] ?? "decimal");
}

/** Numbers the paragraphs of one text box in a slide, where any other paragraph ends the count at its depth. */
export class SlideCounter {
  private readonly levels: ({ kind: string; number: number } | undefined)[] = [];

  /** `scheme` is one such as `romanLcParenR`. */
  next(depth: number, scheme?: string, start = 1): string {
    const kind = `${scheme} ${start}`;
    const last = this.levels[depth];
    const number = last?.kind === kind ? last.number + 1 : start;
    this.levels.length = depth;
    if (!scheme) return "";
    this.levels[depth] = { kind, number };
    const [, system, size] = /^(alpha|roman)([LU])c/.exec(scheme) ?? [];
    const format = system && (size === "L" ? "lower" : "upper") + (system === "alpha" ? "Letter" : "Roman");
    const text = spellNumber(number, scheme.startsWith("circle") ? "decimalEnclosedCircle" : format);
    if (scheme.endsWith("ParenBoth")) return `(${text})`;
    return text + (scheme.endsWith("ParenR") ? ")" : scheme.endsWith("Plain") ? "" : ".");
  }
}

/** In DOC and RTF, the characters 0 to 8 stand for the levels' numbers. */
export function templateOf(stored: string): string {
  return [...stored].map((one) => (one < "\t" ? `%${one.charCodeAt(0) + 1}` : one)).join("");
}
