// How an equation is spelt on one line, whichever format it comes from.

const SIMPLE = /^(?:[\p{N}.]+|\p{L}\p{M}*|[∞′″*+−-]|\([^()]*\))$/u;
const WORD = /^[\p{L}\p{N}\p{M}.]+$/u;
const COMBINING: Record<string, string> = {
  "^": "\u0302",
  ˆ: "\u0302",
  "~": "\u0303",
  "˜": "\u0303",
  "¯": "\u0304",
  "‾": "\u0304",
  "˙": "\u0307",
  "¨": "\u0308",
  "→": "\u20d7",
};
/** Ends a script that has no brackets. It becomes a space where the next character would join it. */
export const SOFT_END = "\u2063";

function grouped(text: string, simple = SIMPLE): string {
  const trimmed = finishEquation(text);
  return simple.test(trimmed) ? trimmed : `(${trimmed})`;
}

export function fraction(top: string, bottom: string): string {
  return `${SOFT_END}${grouped(top, WORD.test(top) ? WORD : SIMPLE)}/${grouped(bottom)}${SOFT_END}`;
}

export function scripts(base: string, below = "", above = ""): string {
  const script = (mark: string, text: string) => (text.trim() ? mark + grouped(text) : "");
  const [lower, upper] = [script("_", below), /^[′″‴']+$/.test(above) ? above : script("^", above)];
  // Without brackets, a power of a fraction would be that of its last part.
  const whole = base.startsWith(SOFT_END) && base.includes("/") ? grouped(base) : base.replace(/\u2061/g, "");
  return lower || upper ? whole + lower + upper + SOFT_END : base;
}

export function root(radicand: string, degree = ""): string {
  return `${degree.trim() ? `root${grouped(degree, /^$/)}` : "√"}${grouped(radicand, /^$/)}`;
}

export function accented(base: string, accent: string): string {
  const mark = COMBINING[accent] ?? accent;
  return /^\p{M}$/u.test(mark) ? grouped(base) + mark : scripts(base, "", accent);
}

export function matrix(rows: string[][]): string {
  return rows.map((cells) => cells.map(finishEquation).join(", ")).join("; ");
}

/** Also replaces the italic and bold letters of mathematics, which nobody types. */
export function finishEquation(text: string): string {
  return text
    .replace(/[\u{1d400}-\u{1d7ff}ℎⅅ-ⅉ]/gu, (letter) => letter.normalize("NFKC"))
    .replace(/(?<=[\p{L}\p{N}])\u2063+(?=[\p{L}\p{N}])|\u2061/gu, " ")
    .replace(/[\u2062-\u2064]/g, "")
    .replace(/\s+/g, " ")
    .trim();
}
