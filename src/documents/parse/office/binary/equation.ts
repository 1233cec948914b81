import { accented, finishEquation, fraction, matrix, root, scripts } from "../../prose/math.ts";
import { symbolAt } from "../../prose/symbols.ts";
import { Cursor } from "./cursor.ts";

const RECORD = {
  end: 0,
  line: 1,
  character: 2,
  template: 3,
  pile: 4,
  matrix: 5,
  accent: 6,
  ruler: 7,
  font: 8,
  size: 9,
  colour: 15,
  colourName: 16,
  fontName: 17,
  preferences: 18,
  encoding: 19,
  future: 100,
};
const ACCENTS: Record<number, string> = {
  2: "˙",
  3: "¨",
  5: "′",
  6: "″",
  8: "~",
  9: "^",
  10: "\u0338",
  11: "→",
  17: "¯",
  18: "‴",
};
const times = (kind: string, count: number) => Array<string>(count).fill(kind);
/** What each template is, by its number in each version. */
const TEMPLATES: Record<number, string[]> = {
  3: [
    ...times("fence", 13),
    "root",
    "fraction",
    "script",
    "",
    "¯",
    ...times("", 3),
    ...times("operator", 6),
    "limit",
    "limit",
    ...times("operator", 10),
    "limit",
    "",
    "fraction",
    "operator",
    "operator",
    "script",
    "",
    "",
    "→",
  ],
  5: [
    ...times("fence", 10),
    "root",
    "fraction",
    "",
    "¯",
    "",
    ...times("operator", 8),
    ...times("limit", 3),
    "",
    ...times("script", 3),
    "",
    "→",
    "~",
    "^",
  ],
};
/** The signs that LibreOffice leaves out of version 3, by template. */
const OPERATORS: Record<number, string> = { 21: "∫", 22: "∬", 23: "∭", 29: "∑", 30: "∑", 31: "∏", 32: "∏" };

/** Version 2 has no Unicode. Its Greek letters and signs are those of the font Symbol. */
const SYMBOL_TYPEFACES = [0x84, 0x85, 0x86];
const SPACES_TYPEFACE = 0x98;

interface Item {
  text: string;
  isLine: boolean;
}

/** An equation of Equation Editor or MathType (MTEF 2, 3 and 5) on one line. Undefined if it is in another form. */
export function equationText(mtef: Buffer): string | undefined {
  try {
    const cursor = new Cursor(mtef);
    const version = cursor.bytes(5).readUInt8();
    if (![2, 3, 5].includes(version)) return undefined;
    // The name of the program, and a byte of options.
    if (version === 5 && cursor.terminated()) cursor.uint8();
    return finishEquation(joined(new EquationReader(cursor, version).list()));
  } catch {
    return undefined;
  }
}

function joined(items: Item[]): string {
  return items.map(({ text }) => text).join("");
}

class EquationReader {
  /** Before version 5, a record has its type and its options in one byte. */
  private readonly isOld: boolean;

  constructor(
    private readonly cursor: Cursor,
    private readonly version: number,
  ) {
    this.isOld = version < 5;
  }

  list(): Item[] {
    const { cursor } = this;
    const items: Item[] = [];
    while (!cursor.isDone) {
      const tag = cursor.uint8();
      const type = this.isOld ? tag & 0xf : tag;
      if (type === RECORD.end) break;
      if (type > RECORD.accent) this.skip(type);
      else
        items.push({
          text: this.item(type, this.isOld ? tag >> 4 : cursor.uint8()),
          isLine: type === RECORD.line || type === RECORD.pile,
        });
    }
    return items;
  }

  private item(type: number, options: number): string {
    const { cursor } = this;
    // How far it was moved, in two bytes or in six.
    if (options & 0x8 && cursor.uint16() === 0x8080) cursor.bytes(4);
    if (type === RECORD.character) return this.character(options);
    if (type === RECORD.template) return this.template();
    if (type === RECORD.accent) return ACCENTS[cursor.uint8()] ?? "";
    if (type === RECORD.matrix) {
      const [, , , rows = 0, columns = 0] = cursor.bytes(5);
      cursor.bytes(Math.ceil((rows + 1) / 4) + Math.ceil((columns + 1) / 4));
      const cells = this.list().map(({ text }) => text);
      return matrix(cursor.repeat(rows, (row) => cells.slice(row * columns, (row + 1) * columns)));
    }
    if (type === RECORD.pile || options & 0x4) cursor.bytes(2);
    if (options & 0x2) this.skip(this.isOld ? cursor.uint8() : RECORD.ruler);
    if (type === RECORD.pile) return matrix(this.list().map(({ text }) => [text]));
    return options & 0x1 ? "" : joined(this.list());
  }

  private character(options: number): string {
    const text = this.letter(this.cursor.uint8(), options);
    const accents = options & (this.isOld ? 0x2 : 0x1) ? this.list() : [];
    return accents.reduce((base, accent) => accented(base, accent.text), text);
  }

  private letter(typeface: number, options: number): string {
    const { cursor, isOld } = this;
    if (this.version === 2) {
      const code = cursor.uint8();
      if (typeface === SPACES_TYPEFACE) return " ";
      return SYMBOL_TYPEFACES.includes(typeface) ? symbolAt(code, "Symbol") : String.fromCharCode(code);
    }
    const code = isOld || !(options & 0x20) ? cursor.uint16() : 0x20;
    if (!isOld) cursor.bytes((options & 0x4 ? 1 : 0) + (options & 0x10 ? 2 : 0));
    // The private range holds spaces and the pieces of large brackets.
    return code >= 0xe000 && code < 0xf900 ? " " : String.fromCharCode(code);
  }

  private template(): string {
    const { cursor } = this;
    const selector = cursor.uint8();
    if (cursor.uint8() & 0x80 && !this.isOld) cursor.uint8();
    cursor.uint8();
    const items = this.list();
    const [first = "", second = "", third = "", name = ""] = items.flatMap(({ text, isLine }) =>
      isLine ? text : [],
    );
    const signs = items.flatMap(({ text, isLine }) => (isLine ? [] : text));
    const kind = TEMPLATES[this.isOld ? 3 : 5]?.[selector];
    if (kind === "fence") return (signs[0] ?? "(") + first + (signs[1] ?? (signs[0] ? "" : ")"));
    if (kind === "root") return root(first, second);
    if (kind === "fraction") return fraction(first, second);
    if (kind === "script") return scripts("", first, second);
    if (kind === "limit") return scripts(first, second, third);
    if (kind === "operator")
      return `${scripts(signs.join("").trim() || name || (OPERATORS[selector] ?? ""), second, third)} ${first}`;
    return kind ? accented(first, kind) : joined(items);
  }

  /** Passes over a record that only sets how the equation looks. */
  private skip(type: number): void {
    const { cursor } = this;
    const number = () => {
      const first = cursor.uint8();
      return first < 0xff ? first : cursor.uint16();
    };
    if (type === RECORD.ruler) cursor.bytes(3 * cursor.uint8());
    else if (type === RECORD.size) cursor.bytes({ 100: 3, 101: 2 }[cursor.uint8()] ?? 1);
    else if (type === RECORD.font) cursor.bytes(2);
    else if (type === RECORD.colour || type === RECORD.fontName) number();
    else if (type >= RECORD.future) cursor.bytes(number());
    else if (type === RECORD.colourName) {
      const options = cursor.uint8();
      cursor.bytes(options & 0x1 ? 8 : 6);
      if (options & 0x4) cursor.terminated();
    } else if (type === RECORD.preferences) {
      cursor.uint8();
      // Sizes, then spacings: each is a run of half bytes that ends in 15.
      cursor.repeat(2, () => {
        for (let left = cursor.uint8(); left > 0; ) {
          const byte = cursor.uint8();
          left -= Number(byte >> 4 === 0xf) + Number((byte & 0xf) === 0xf);
        }
      });
      cursor.repeat(cursor.uint8(), () => number() && cursor.uint8());
    } else if (type > RECORD.encoding) throw new RangeError("an unknown record");
    if (type === RECORD.fontName || type === RECORD.encoding || (type === RECORD.font && this.isOld))
      cursor.terminated();
  }
}
