import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import type { Texts } from "../../../engine/node.ts";
import { mapSides } from "../../../sides.ts";
import { type Look, looksAlike } from "../drawing/look.ts";

/** XML cannot hold these characters, so no document's text has them. */
export const LINE_BREAK = "\v";
export const NEXT_CELL = "\x03";
export const NEXT_ROW = "\x04";
const [OPEN, CLOSE, FIRST_DIGIT, RADIX] = ["\x01", "\x02", 0x0e, 16];
const TOKEN = new RegExp(`${OPEN}([^${OPEN}${CLOSE}]*)${CLOSE}`, "g");
const CONTROL = /[^\P{Cc}\t\n]/gu;

interface Term {
  token: string;
  shown: string;
  isFormatting: boolean;
}

/**
 * Gives formatting and objects short tokens that stand for them in a node's text, the same in every version.
 * A token has no letters or digits, so the engine still matches nodes by their words alone.
 */
export class Tokens {
  private readonly terms: Term[] = [];
  private readonly byMeaning = new Map<string, Term>();
  private readonly looks = new Map<string, Look[]>();
  private readonly lengths = new Map<string, number>();

  /** A token for something that a reader is always told of, such as a picture. */
  object(meaning: string, shown: string): string {
    return this.markup(meaning, inBrackets(shown));
  }

  /** A token that a reader is shown as exactly this text. */
  markup(meaning: string, shown: string): string {
    return this.tokenFor(meaning, () => shown, false);
  }

  /** A token for something that a reader is told of only where nothing else differs. */
  formatting(meaning: string, shown: () => string): string {
    return meaning && this.tokenFor(meaning, () => inBrackets(shown()), true);
  }

  /** The first length seen that is within `tolerance` of this one, since programs round lengths differently. */
  roundLength(length: number, tolerance: number): number {
    const step = Math.floor(length / tolerance);
    for (const nearby of [step, step - 1, step + 1]) {
      const known = this.lengths.get(`${tolerance} ${nearby}`);
      if (known !== undefined && Math.abs(known - length) <= tolerance) return known;
    }
    this.lengths.set(`${tolerance} ${step}`, length);
    return length;
  }

  /** The same for looks of one `content` that are alike, however programs have rounded them. */
  numberOfLook(content: string, look: Look): number {
    const known = getOrInsert(this.looks, content, () => []);
    const index = known.findIndex((other) => looksAlike(other, look));
    return index < 0 ? known.push(look) - 1 : index;
  }

  /** The versions of one place in a reader's words. */
  readable(texts: Texts): Texts {
    const plain = mapSides(texts, (text) => text && this.toText(text, false));
    const hidesChange = new Set(Object.values(plain)).size < new Set(Object.values(texts)).size;
    return hidesChange ? mapSides(texts, (text) => text && this.toText(text, true)) : plain;
  }

  private toText(text: string, withFormatting: boolean): string {
    return text
      .replace(TOKEN, (_, digits: string) => {
        const index = [...digits].reduce((sum, digit) => sum * RADIX + digit.charCodeAt(0) - FIRST_DIGIT, 0);
        const { shown, isFormatting } = this.terms[index] as Term;
        return withFormatting || !isFormatting ? shown : "";
      })
      .replace(CONTROL, (found) =>
        found === NEXT_CELL ? " | " : [NEXT_ROW, LINE_BREAK].includes(found) ? "\n" : "",
      );
  }

  private tokenFor(meaning: string, shown: () => string, isFormatting: boolean): string {
    const known = this.byMeaning.get(meaning);
    if (known) return known.token;
    const digits = [...this.terms.length.toString(RADIX)].map(
      (digit) => FIRST_DIGIT + Number.parseInt(digit, RADIX),
    );
    const term = { token: OPEN + String.fromCharCode(...digits) + CLOSE, shown: shown(), isFormatting };
    this.terms.push(term);
    this.byMeaning.set(meaning, term);
    return term.token;
  }
}

function inBrackets(text: string): string {
  return text && `[${text}]`;
}
