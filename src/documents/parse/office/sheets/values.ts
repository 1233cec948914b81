import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { oneLine } from "../../text.ts";
import { sheetjs } from "./sheetjs.ts";

const SECONDS_PER_DAY = 86_400;
const MAX_SPAN_DAYS = 3650;
/** 31 December 9999. */
const LAST_DAY = 2_958_465;
/** Excel's own precision. Digits beyond it are noise from binary arithmetic. */
const SIGNIFICANT_DIGITS = 15;
/** A number as people round and group it, which says nothing that the exact one does not. */
const PLAIN_FORM = /^[-−+(]?[\d\s.,'’/]*(?:E[+-]?\d+)?[-)]?$/;
const LITERALS = /"[^"]*"|[\\_*].|\[(?!(?:h+|m+|s+)\])[^\]]*\]/gi;

type NumberStyle = "plain" | "date" | "time" | "duration" | "padded" | "decorated";

const styles = new Map<string, NumberStyle>();

/** A number as it is stored, or a date in ISO form. A currency, unit or prefix of its format follows in brackets. */
export function numberText(value: number, format = "", date1904 = false): string {
  const exact = exactNumber(value);
  switch (getOrInsert(styles, format, () => styleOf(format))) {
    case "date":
      return isoDate(value, date1904) ?? exact;
    case "time":
      // A time format may hide the date of a moment, or the days of a span.
      return value < MAX_SPAN_DAYS ? duration(value) : (isoDate(value, date1904) ?? exact);
    case "duration":
      return duration(value);
    case "padded":
      return Number.isInteger(value) ? shownForm(value, format) : exact;
    case "decorated":
      return withShownForm(exact, shownForm(value, format));
    default:
      return exact;
  }
}

export function exactNumber(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(SIGNIFICANT_DIGITS)));
}

export function withShownForm(exact: string, shown: string): string {
  const text = oneLine(shown);
  if (/^0\d+$/.test(text) && Number(text) === Number(exact)) return text;
  return PLAIN_FORM.test(text) ? exact : `${exact} (${text})`;
}

function styleOf(format: string): NumberStyle {
  const codes = format.replace(LITERALS, "").replace(/general/gi, "");
  if (/\[(?:h+|m+|s+)\]/i.test(codes)) return "duration";
  if (!/[#?]|(?<![s.0])0/i.test(codes) && sheetjs.SSF.is_date(format))
    return /[yde]|mmm/i.test(codes) ? "date" : "time";
  // Postal codes and account numbers, whose leading zeros are part of them.
  if (/^00[0\\ -]*$/.test(format)) return "padded";
  return /^(?:general|[#0,.@]*)$/i.test(format) ? "plain" : "decorated";
}

function shownForm(value: number, format: string): string {
  const general = exactNumber(Math.abs(value)).replace(/^\d+/, "0").replace(/\d/g, "0").replace(/e.*/, "");
  // The library takes only some characters without quotation marks.
  const quoted = format.replace(
    /"[^"]*"|[\\_*].|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|general|E[+-]|([\p{L}\p{Sc}°]+)/giu,
    (token, currency?: string, word?: string) =>
      (currency ?? word) === undefined ? token.replace(/^general$/i, general) : `"${currency ?? word}"`,
  );
  try {
    return sheetjs.SSF.format(quoted, value);
  } catch {
    // Its words and signs still say what the number counts.
    return [...new Set(quoted.match(/(?<=")[^"#0;]+(?=")|%/g))].join(" ");
  }
}

function isoDate(days: number, date1904: boolean): string | undefined {
  if (days < 0 || days > LAST_DAY) return undefined;
  if (days < 1) return duration(days);
  // Excel counts a 29 February 1900, which never was.
  const epoch = date1904 ? Date.UTC(1904, 0, 1) : Date.UTC(1899, 11, days < 60 ? 31 : 30);
  return shortTime(new Date(epoch + Math.round(days * SECONDS_PER_DAY) * 1000));
}

export function duration(days: number): string {
  const seconds = Math.round(Math.abs(days) * SECONDS_PER_DAY);
  const fields = [seconds / 3600, (seconds / 60) % 60, seconds % 60];
  return (days < 0 ? "-" : "") + fields.map((field) => String(Math.floor(field)).padStart(2, "0")).join(":");
}

export function shortTime(time: Date): string {
  return time.toISOString().slice(0, 19).replace("T00:00:00", "").replace("T", " ");
}
