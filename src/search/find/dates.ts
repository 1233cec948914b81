import { foldCase, isNumber, splitWords } from "./words.ts";

const LOCALES = ["en", "de", "fr", "es", "it", "pt", "nl", "sv", "pl", "tr", "ru"];
const MONTHS = new Map<string, number>();
for (const locale of LOCALES) {
  for (const month of locale === "en" ? (["long", "short"] as const) : (["long"] as const)) {
    const format = new Intl.DateTimeFormat(locale, { month, day: "numeric", timeZone: "UTC" });
    for (let number = 1; number <= 12; number++) {
      const name = format.formatToParts(Date.UTC(2000, number - 1)).find(({ type }) => type === "month");
      MONTHS.set(foldCase(splitWords(name?.value ?? "").join("")), number);
    }
  }
}

const ORDINALS = ["first", "second", "third", "fourth"];
/** What may stand between the parts of a date. */
const FILLER = /^(?:st|nd|rd|th|of|er|de|[年月日년월일])$/;

export function isYear(word: string): boolean {
  return word.length === 4 && /^(?:19|20)\d\d$/.test(word);
}

/** Gives years and quarters one spelling: FY22, 3Q22 and 20220701 hold 2022, and "third quarter" is Q3. */
export function spellPeriods(text: string): string {
  return text
    .replace(/(?<![a-z\d])(?:([1-4])q|q([1-4]))['’]?(?=\d\d|\b)/gi, (all, before, after, at) =>
      /^\d\d(?!\d)/.test(text.slice(at + all.length)) ? `Q${before ?? after} FY` : `Q${before ?? after} `,
    )
    .replace(
      /(?<![a-z])[fc]y[ _'’-]?(19|20)?(\d\d)(?!\d)/gi,
      (_, century, year) => ` ${century ?? (year < 70 ? 20 : 19)}${year}`,
    )
    .replace(
      /(first|second|third|fourth)[ _-]quarter(?![a-z])/gi,
      (_, ordinal) => ` Q${ORDINALS.indexOf(ordinal.toLowerCase()) + 1} `,
    )
    .replace(/(?<!\d)((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)(?!\d)/g, "$1-$2-$3");
}

/** The days and months that the words name, each in one spelling: 2022-7-1, 2022-7 and -7-1. */
export function datesIn(words: string[]): string[] {
  if (!words.some(isNumber)) return [];
  const parts = words
    .map((word) => word.toLowerCase())
    .filter((word) => word.length > 2 || !FILLER.test(word));
  const dates = new Set<string>();
  const add = (year: string, month: number | undefined, day: number | undefined) => {
    if (!month || month > 12) return;
    if (isYear(year)) dates.add(`${year}-${month}`);
    if (day) dates.add(`-${month}-${day}`);
    if (day && isYear(year)) dates.add(`${year}-${month}-${day}`);
  };
  for (const [at, word] of parts.entries()) {
    const month = MONTHS.get(word);
    if (!month && !isNumber(word)) continue;
    const [before = "", next = "", last = ""] = [parts[at - 1], parts[at + 1], parts[at + 2]];
    if (month && small(next)) add(last, month, small(next));
    else if (month) add(next, month, small(before));
    else if (isYear(word) && small(next) && small(last)) add(word, small(next), small(last));
    // 2022-10 is a month, but "2022 3 year" and 2022_10B are not.
    else if (isYear(word) && /^\d\d$/.test(next) && last.length !== 1) add(word, small(next), undefined);
    else if (isYear(last) && small(word) && small(next)) {
      // Day and month may come in either order.
      add(last, small(word), small(next));
      add(last, small(next), small(word));
    }
  }
  return [...dates];
}

/** Whether the words name a day, a month or a quarter before the last, which closes the year. */
export function namesPartOfYear(words: string[]): boolean {
  return datesIn(words).length > 0 || /(?:^| )q [1-3](?: |$)/i.test(words.join(" "));
}

function small(word: string): number | undefined {
  return /^\d\d?$/.test(word) && Number(word) <= 31 ? Number(word) : undefined;
}
