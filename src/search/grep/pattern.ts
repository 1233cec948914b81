// Rewrites a pattern so that it finds what a reader sees, however the file spells it.
import type { GrepQuery, TextForm } from "../types.ts";

/** A pattern as ripgrep is given it. */
export interface Pattern {
  regexp: string;
  fixed?: boolean;
  word?: boolean;
  ignoreCase?: boolean;
  invert?: boolean;
  /** Whether a match may go on in the next line. */
  wraps?: boolean;
}

const SPACES = " \u00a0\u2007\u2009\u202f";
/** Characters that look alike, or that a word processor puts in place of the first. */
const LOOKALIKES = [SPACES, "'‘’ʼ", '"“”„', "-‐‑–−"];
/** What stands between two words in parsed text: spaces, or the edge of a cell. */
const GAP_IN_LINE = String.raw`(?:[\t${SPACES}]+(?:\| )?)`;
/** Or else the end of a line or a page. */
const GAP = String.raw`(?:${GAP_IN_LINE}|[\t ]*\n(?:\[page \d+\]\n)?[\t ]*)`;
const JSON_ESCAPES: Record<string, string> = { " ": "[nrt]", '"': '"', "/": "/", "\\": "\\\\" };
/** Rewriting makes a pattern up to a hundred times as long, and it must fit on a command line. */
const MAX_REWRITTEN_CHARS = 1000;

const ESCAPE = String.raw`\\(?:[pPxuUb]\{[^}]*\}|[pP].|x..|u.{4}|U.{8}|.)`;
const CLASS = String.raw`\[\^?\]?(?:\\.|\[(?:\\.|[^\\\[\]])*\]|[^\\\[\]])*\]`;
const GROUP_START = String.raw`\(\?P?<[^>]*>|\(\?[a-zA-Z-]*[:)]`;
const TOKEN = new RegExp(String.raw`${ESCAPE}|${CLASS}|${GROUP_START}|\{[^}]*\}|.`, "gsu");
const META = /[\\.+*?()|[\]{}^$]/;
/** Tokens that change what the others mean, or that name a line break. */
const UNUSUAL = /^(?:\[|\n|\\n|\(\?[a-zA-Z-]*[sxu][a-zA-Z-]*[:)])$/;

export function patternFor(form: TextForm, query: GrepQuery): Pattern {
  const { pattern, fixed, word, exact, ignoreCase, invert } = query;
  const asGiven = { regexp: pattern, fixed, word, ignoreCase, invert };
  if (exact || pattern.length > MAX_REWRITTEN_CHARS) return asGiven;
  const tokens = fixed ? [...pattern].map(quoted) : (pattern.match(TOKEN) ?? []);
  if (tokens.some((token) => UNUSUAL.test(token))) return asGiven;

  const isGap = (at: number) => form === "parsed" && isBetweenWords(tokens, at);
  const wraps = !invert && tokens.some((_, at) => isGap(at));
  const foldsCase = ignoreCase || tokens.some((token) => /^\(\?[a-z]*i/.test(token));
  const rewritten = tokens.map((token, at) => {
    if (isGap(at)) return wraps ? GAP : GAP_IN_LINE;
    const character = literalOf(token);
    if (character) return form === "json" ? inJson(character, foldsCase) : anyLookalike(character);
    return wraps && /^(?:\[|\\[sWDpP])/.test(token) ? String.raw`[${token}&&[^\n]]` : token;
  });
  const regexp = rewritten.join("");
  // In JSON a word may follow `\n`, which ends in a letter.
  if (word && form === "json")
    return { regexp: String.raw`(?:\b{start-half}|\\[nrt])(?:${regexp})\b{end-half}`, ignoreCase, invert };
  return { regexp, word, ignoreCase, invert, wraps };
}

function quoted(character: string): string {
  return META.test(character) ? `\\${character}` : character;
}

/** The one character that a token stands for, if it does. */
function literalOf(token: string): string | undefined {
  if (/^\\[ -/:;=?@[-`{-~]$/.test(token)) return token.slice(1);
  return META.test(token) ? undefined : token;
}

function isBetweenWords(tokens: string[], at: number): boolean {
  const isSpace = (token: string) => token === "\\s" || SPACES.includes(literalOf(token) ?? "none");
  const isRepeat = (token: string) => /^[+*?{]/.test(token);
  const token = tokens[at] as string;
  // Several in a row mean just that many.
  if (!isSpace(token) || tokens[at + 1]?.startsWith("{")) return false;
  const before = tokens.slice(0, at).findLast((other) => !isRepeat(other));
  const after = tokens.slice(at + 1).find((other) => !isRepeat(other));
  if (!before || !after || isSpace(before) || isSpace(after)) return false;
  return !/^(?:[(^|]|\\A)/.test(before) && !/^(?:[)$|]|\\z)/.test(after);
}

function lookalikesOf(character: string): string[] {
  return [...(LOOKALIKES.find((group) => group.includes(character)) ?? character)];
}

function anyLookalike(character: string): string {
  const all = lookalikesOf(character);
  return all.length > 1 ? `[${all.join("")}]` : quoted(character);
}

/** A JSON writer may escape anything but letters and digits. ripgrep cannot fold the case of an escape. */
function inJson(character: string, ignoreCase: boolean): string {
  if (/^\w$/.test(character)) return character;
  const all = lookalikesOf(character);
  const cases = ignoreCase ? all.flatMap((one) => [one, one.toUpperCase(), one.toLowerCase()]) : all;
  const escaped = new Set(cases.flatMap((one) => [one, one.normalize("NFD")]).map(unicodeEscapes));
  const short = JSON_ESCAPES[all[0] as string];
  return `(?:${[anyLookalike(character), ...(short ? [`\\\\${short}`] : []), ...escaped].join("|")})`;
}

function unicodeEscapes(text: string): string {
  const hex = (unit: string) => unit.charCodeAt(0).toString(16).padStart(4, "0");
  return text.replace(/\W/g, (unit) => String.raw`\\u(?i:${hex(unit)})`);
}
