import { isOn } from "../../drawing/look.ts";
import { damaged, tooLarge } from "../../limits.ts";
import { type Attributes, parseXml, type XmlElement } from "../../xml.ts";
import { type Area, cellArea, columnOf, contains, LAST_LINE } from "../address.ts";
import {
  BLANK,
  type Cell,
  type Content,
  type LineStyle,
  makeCell,
  type Row,
  type StoredText,
} from "../cell.ts";
import { areasIn, copied } from "../formula.ts";
import type { Styles } from "./formats.ts";

export const MAX_CELLS = 2_500_000;
/** Twice the limit of Excel, which counts without the prefixes that it stores. */
const MAX_FORMULA_LENGTH = 16_384;
/** For the formulas that are stored once and stand in many cells. */
const MAX_COPIED_CHARACTERS = 100_000_000;

// Sheets are too large for a tree or a general parser. Rows and cells in their usual spelling are read by these
// patterns, which must account for every character, and anything unusual inside a cell goes to the parser.
const ROW_START = /\s*<row((?:\s+[\w:]+\s*=\s*(?:"[^"]*"|'[^']*')){0,30})\s*(\/?)>/y;
const ROW_END = /\s*<\/row\s*>/y;
const CELL_START =
  /\s*<c(?: r="([A-Z]+)\d+")?(?: s="(\d+)")?(?: t="(\w+)")?((?:\s+[\w:]+\s*=\s*(?:"[^"]*"|'[^']*')){0,30})\s*(\/?)>/y;
const USUAL_CONTENT =
  /(?:<f(?: aca="false")?>([^<]+)<\/f>|<f t="shared" si="(\d+)"\/>)?(?:<v>([^<]*)<\/v>|<v ?\/>|<is><t(?: xml:space="preserve")?>([^<]*)<\/t><\/is>)?<\/c>/y;
const USUAL_STRING = /^<t(?: xml:space="preserve")?>([^<]*)<\/t>$/;
const ATTRIBUTE = /([\w:]+)\s*=\s*(?:"([^"]*)"|'([^']*)')/g;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const DAY_MS = 86_400_000;

/** What the sheets of one workbook share while they are read. */
export interface CellContext {
  styles: Styles;
  strings: StoredText[];
  /** The serial number of 1 January 1970. */
  epoch: number;
  cellCount: number;
  copiedCharacters: number;
  /** How many more XML elements the sheets may have outside their rows. */
  elements: number;
}

export function readSharedStrings(xml: string, styles: Styles): StoredText[] {
  const strings: StoredText[] = [];
  const starts = /<si\s*(\/?)>/g;
  for (let start = starts.exec(xml); start; start = starts.exec(xml)) {
    const end = start[1] ? starts.lastIndex : xml.indexOf("</si>", starts.lastIndex);
    if (end < 0) throw damaged("its shared strings are cut short");
    const content = xml.slice(starts.lastIndex, end);
    const plain = USUAL_STRING.exec(content)?.[1];
    strings.push(
      plain === undefined ? storedText(parseXml(`<si>${content}</si>`), styles) : { text: decoded(plain) },
    );
    if (strings.length > MAX_CELLS) throw tooLarge(`it has over ${MAX_CELLS} cells`);
    starts.lastIndex = end;
  }
  return strings;
}

export function storedText(element: XmlElement, styles: Styles): StoredText {
  const runs = element.childrenNamed("r");
  const textOf = (parent: XmlElement) => withPlainBreaks(parent.child("t")?.text ?? "");
  let [text, formats, previous] = [textOf(element), "", ""];
  for (const run of runs) {
    const effects = styles.fontEffects(run.child("rPr"));
    if (effects !== previous) formats += `${text.length}:${effects} `;
    previous = effects;
    text += textOf(run);
  }
  return { text, xml: element.content, runs: formats || undefined, styles };
}

function withPlainBreaks(text: string): string {
  return text.includes("\r") ? text.replace(/\r\n?/g, "\n") : text;
}

function decoded(xml: string): string {
  if (!xml.includes("&")) return withPlainBreaks(xml);
  if (xml.includes("&#")) return parseXml(`<t>${withPlainBreaks(xml)}</t>`).text;
  return withPlainBreaks(xml.replace(/&(\w+);/g, (entity, name: string) => ENTITIES[name] ?? entity));
}

function attributesIn(text: string): Attributes {
  const attributes: Attributes = {};
  for (const [, name, double, single] of text.matchAll(ATTRIBUTE))
    attributes[name as string] = double ?? single;
  return attributes;
}

export function lineStyle(attributes: Attributes, size: string | undefined, isSized: boolean): LineStyle {
  const { hidden, collapsed, outlineLevel = 0 } = attributes;
  return { size, isSized, isHidden: isOn(hidden), isCollapsed: isOn(collapsed), level: Number(outlineLevel) };
}

/** Reads the content of one `sheetData`. Cached values are left out, and shared formulas are spelled out. */
export class RowReader {
  readonly #xml: string;
  readonly #context: CellContext;
  readonly #shared = new Map<string | undefined, { text: string; row: number; column: number }>();
  /** The ranges that one formula fills with its results. */
  #filled: Area[] = [];
  #position = 0;
  #row = -1;

  constructor(xml: string, context: CellContext) {
    this.#xml = xml.includes("<!--") ? xml.replace(/<!--.*?(-->|$)/gs, "") : xml;
    this.#context = context;
  }

  read(): (Row | undefined)[] {
    const rows: (Row | undefined)[] = [];
    for (let tag = this.#take(ROW_START); tag; tag = this.#take(ROW_START)) {
      const attributes = attributesIn(tag[1] as string);
      const row = attributes.r ? Number(attributes.r) - 1 : this.#row + 1;
      if (!(row > this.#row && row <= LAST_LINE.rows)) throw damaged("a sheet's rows are out of order");
      this.#row = row;
      if (this.#filled.length > 0) this.#filled = this.#filled.filter(({ rows }) => rows[1] >= row);
      const cells = tag[2] ? [] : this.#readCells();
      rows[row] = { cells, style: this.#rowStyle(attributes) };
      this.#context.cellCount += Math.max(cells.length, 1);
      if (this.#context.cellCount > MAX_CELLS) throw tooLarge(`it has over ${MAX_CELLS} cells`);
    }
    if (this.#xml.slice(this.#position).trim()) throw this.#malformed();
    return rows;
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#position;
    const found = pattern.exec(this.#xml);
    if (found) this.#position = pattern.lastIndex;
    return found;
  }

  #malformed(): Error {
    return damaged(`a sheet is malformed near ${JSON.stringify(this.#xml.substr(this.#position, 40))}`);
  }

  #rowStyle(attributes: Attributes): LineStyle | undefined {
    const { ht, customHeight, customFormat, s = 0, hidden, outlineLevel, collapsed } = attributes;
    if (!(ht ?? customFormat ?? hidden ?? outlineLevel ?? collapsed)) return undefined;
    const style = lineStyle(attributes, ht, ht !== undefined && isOn(customHeight));
    if (isOn(customFormat)) style.format = this.#context.styles.format(Number(s));
    return style;
  }

  #readCells(): Cell[] {
    const cells: Cell[] = [];
    let previous = -1;
    for (let tag = this.#take(CELL_START); tag; tag = this.#take(CELL_START)) {
      const others = tag[4] ? attributesIn(tag[4]) : undefined;
      const letters = tag[1] ?? others?.r;
      const column = letters ? columnOf(letters) : previous + 1;
      if (column <= previous || column > LAST_LINE.columns) throw damaged("a sheet's cells are out of order");
      previous = column;
      let content = tag[5] ? BLANK : this.#readContent(column, tag[3] ?? others?.t);
      if (
        content.type !== "formula" &&
        this.#filled.some((area) => contains(area, cellArea(this.#row, column)))
      ) {
        content = BLANK;
      } else if (others?.cm ?? others?.vm) {
        // The metadata of a formula's value is cached with that value.
        const vm = content.type === "formula" ? undefined : others.vm;
        content = { ...content, metadata: { cm: others.cm, vm } };
      }
      cells.push(makeCell(column, content, this.#context.styles.format(Number(tag[2] ?? others?.s ?? 0))));
    }
    if (!this.#take(ROW_END)) throw this.#malformed();
    return cells;
  }

  #readContent(column: number, type: string | undefined): Content {
    const usual = this.#take(USUAL_CONTENT);
    if (usual?.[1]) return this.#formula(column, decoded(usual[1]), {});
    if (usual?.[2]) return this.#formula(column, "", { t: "shared", si: usual[2] });
    if (usual)
      return usual[4]
        ? { type: "text", text: decoded(usual[4]) }
        : this.#value(type, decoded(usual[3] ?? ""));
    const end = this.#xml.indexOf("</c>", this.#position);
    if (end < 0) throw this.#malformed();
    const cell = parseXml(`<c>${this.#xml.slice(this.#position, end)}</c>`);
    this.#position = end + "</c>".length;
    const [formula, inline] = [cell.child("f"), cell.child("is")];
    if (formula && (formula.text || formula.attributes.t))
      return this.#formula(column, formula.text, formula.attributes);
    return inline
      ? textContent(storedText(inline, this.#context.styles))
      : this.#value(type, cell.child("v")?.text ?? "");
  }

  #value(type: string | undefined, value: string): Content {
    if (value === "") return BLANK;
    if (type === "s") {
      const stored = this.#context.strings[Number(value)];
      if (!stored) throw damaged("a cell refers to a text that is missing");
      return textContent(stored);
    }
    if (type === "b") return { type: "boolean", text: isOn(value) ? "TRUE" : "FALSE" };
    if (type === "e") return { type: "error", text: value };
    if (type === "str" || type === "inlineStr") return { type: "text", text: value };
    if (type !== "d") return { type: "number", text: value };
    const time = Date.parse(value.includes("T") ? value.replace(/Z?$/, "Z") : value);
    if (Number.isNaN(time)) throw damaged(`a cell's date reads ${JSON.stringify(value.slice(0, 40))}`);
    return { type: "number", text: String(time / DAY_MS + this.#context.epoch) };
  }

  #formula(column: number, written: string, { t, si, ref, ...table }: Attributes): Content {
    if (written.length > MAX_FORMULA_LENGTH) throw damaged("a formula is longer than Excel allows");
    let text = written;
    if (t === "shared" && text) this.#shared.set(si, { text, row: this.#row, column });
    else if (t === "shared") {
      const first = this.#shared.get(si);
      if (!first) throw damaged("a cell shares a formula that is missing");
      this.#context.copiedCharacters += first.text.length;
      if (this.#context.copiedCharacters > MAX_COPIED_CHARACTERS) throw tooLarge("its formulas are too long");
      text = copied(first.text, this.#row - first.row, column - first.column);
    } else if (ref && (t === "array" || t === "dataTable")) {
      this.#filled.push(...areasIn(ref));
      const inputs = [Number(isOn(table.dt2D)), Number(isOn(table.dtr)), table.r1, table.r2].join(",");
      text = t === "array" ? `{array ${ref}}${text}` : `{dataTable ${ref} ${inputs}}`;
    }
    // LibreOffice saves every truth value and error as a formula.
    if (text.length <= 7 && /^(TRUE|FALSE)(\(\))?$/.test(text))
      return { type: "boolean", text: text.replace("()", "") };
    if (/^#(N\/A|DIV\/0!|VALUE!|NAME\?|NUM!|NULL!)$/.test(text)) return { type: "error", text };
    // The other cells of an array may have an empty formula.
    return text ? { type: "formula", text } : BLANK;
  }
}

function textContent(stored: StoredText): Content {
  return stored.text ? { type: "text", text: stored.text, stored: stored.xml ? stored : undefined } : BLANK;
}
