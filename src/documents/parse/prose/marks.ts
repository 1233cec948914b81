/** The formatting that changes what text means. */
export interface Style {
  hidden?: boolean;
  struck?: boolean;
  position?: "raised" | "lowered" | "level";
  font?: string;
  /** Its spaces and blank lines are kept. */
  verbatim?: boolean;
}

export interface Run {
  text: string;
  style: Style;
}

const SMALL_NUMBER = /^[\d+\-−–=(), ]*\d[\d+\-−–=(), ]*$|^[+\-−]$/;
const [PLAIN, RAISED, LOWERED] = ["0123456789+-−–=()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾", "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎"];
const ORDINAL_ENDING = /^(?:st|nd|rd|th|er|re|ère|ème|nde)$/i;
const WORD_CHARACTER = /[\p{L}\p{N}]/u;

/** A paragraph's text, with `[hidden: …]`, `~~struck~~` and raised or lowered text marked. */
export function markedText(runs: Run[]): string {
  const shown = (part: Run[]) =>
    stretches(part, (style) => !!style.struck)
      .map(({ key, runs }) => (key ? enclose(positioned(runs), "~~", "~~") : positioned(runs)))
      .join("");
  return stretches(runs, (style) => !!style.hidden)
    .map(({ key, runs }) => (key ? markHidden(shown(runs)) : shown(runs)))
    .join("");
}

export function markHidden(text: string): string {
  return enclose(text, "[hidden: ", "]");
}

export function tickBox(isTicked: boolean): string {
  return isTicked ? "☒" : "☐";
}

/** Each line gets its own marks, so that a line found by `grep` can be trusted alone. */
function enclose(text: string, open: string, close: string): string {
  return text.replace(/\S(?:.*\S)?/g, (line) => open + line + close);
}

function stretches<Key>(runs: Run[], keyOf: (style: Style) => Key): { key: Key; runs: Run[] }[] {
  const found: { key: Key; runs: Run[] }[] = [];
  for (const run of runs) {
    const [key, last] = [keyOf(run.style), found.at(-1)];
    if (last?.key === key) last.runs.push(run);
    else found.push({ key, runs: [run] });
  }
  return found;
}

function positioned(runs: Run[]): string {
  const parts = stretches(runs, (style) => style.position ?? "level");
  const texts = parts.map((part) => part.runs.map((run) => run.text).join(""));
  // With nothing level beside it, text is only small.
  if (!parts.some(({ key }, at) => key === "level" && texts[at]?.trim())) return texts.join("");
  const marked = texts.map((text, at) => {
    const position = parts[at]?.key;
    if (position === "level") return text;
    return text.replace(/\S(?:.*\S)?/g, (core, offset: number) => {
      const before = (offset > 0 ? text[offset - 1] : texts[at - 1]?.at(-1)) ?? "";
      const after = text[offset + core.length] ?? texts[at + 1]?.[0] ?? "";
      return position === "raised" ? raised(core, before, after) : lowered(core, before, after);
    });
  });
  return marked.join("");
}

function raised(text: string, before: string, after: string): string {
  if (SMALL_NUMBER.test(text)) return respell(text, RAISED);
  return /\d/.test(before) && ORDINAL_ENDING.test(text) ? text : attached("^", text, before, after);
}

function lowered(text: string, before: string, after: string): string {
  // People search for CO2 as they type it, and nobody misreads it.
  if (/^\d+$/.test(text) && /[\p{L})\]]/u.test(before) && !/\d/.test(after)) return text;
  return SMALL_NUMBER.test(text) ? respell(text, LOWERED) : attached("_", text, before, after);
}

/** Needs a mark only where it would fuse with a word or a number. */
function attached(mark: string, text: string, before: string, after: string): string {
  const fusesAfter = WORD_CHARACTER.test(after) && WORD_CHARACTER.test(text.at(-1) ?? "");
  const fusesBefore = /[\p{L}\p{N})]/u.test(before) && /^[-−+]?[\p{L}\p{N}]/u.test(text);
  if (!fusesBefore && !fusesAfter) return text;
  return fusesAfter || /[^\p{L}\p{N}]/u.test(text) ? `${mark}(${text})` : mark + text;
}

function respell(text: string, alphabet: string): string {
  return [...text].map((character) => alphabet[PLAIN.indexOf(character)] ?? character).join("");
}

/** Word can also move text up or down by half points. A little of that only aligns it. */
export function offsetPosition(halfPoints: number): Style["position"] {
  return halfPoints >= 6 ? "raised" : "level";
}
