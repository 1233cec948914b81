import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { WholeFileClash } from "../../../../driver.ts";
import type { Package } from "../../package.ts";
import { escapeText, startTag, writeElement } from "../../write-xml.ts";
import type { Attributes } from "../../xml.ts";
import { areaName, columnName } from "../address.ts";
import { type Cell, FILLED_RANGE, type Grid, type LineStyle } from "../cell.ts";
import { newPart, writePart } from "./parts.ts";
import type { StyleWriter } from "./styles.ts";

const USUAL_WIDTH = "9.14";

/** Writes cells without the results of their formulas, and gathers their texts anew, so that no deleted one stays. */
export class CellWriter {
  readonly #styles: StyleWriter;
  readonly #strings = new Map<string, number>();
  readonly #letters: string[] = [];
  #stringUses = 0;

  constructor(styles: StyleWriter) {
    this.#styles = styles;
  }

  rows({ rows }: Grid): string {
    const written: string[] = [];
    rows.forEach((row, line) => {
      if (!row || (row.cells.length === 0 && !row.style)) return;
      const { style, cells } = row;
      const tag = style
        ? startTag("row", {
            r: String(line + 1),
            ...(style.format && { s: String(this.#styles.indexOf(style.format)), customFormat: "1" }),
            ht: style.size,
            customHeight: style.isSized ? "1" : undefined,
            ...outline(style),
          })
        : `<row r="${line + 1}">`;
      written.push([tag, ...cells.map((cell) => this.#cell(cell, line + 1)), "</row>"].join(""));
    });
    return written.join("");
  }

  columns({ columns }: Grid, usualWidth = USUAL_WIDTH): string {
    const runs: { first: number; last: number; attributes: Attributes; text: string }[] = [];
    columns.forEach((style, column) => {
      if (!style) return;
      const attributes = {
        width: style.size ?? usualWidth,
        customWidth: style.isSized ? "1" : undefined,
        style: style.format && String(this.#styles.indexOf(style.format)),
        ...outline(style),
      };
      const [previous, text] = [runs.at(-1), JSON.stringify(attributes)];
      if (previous?.last === column - 1 && previous.text === text) previous.last = column;
      else runs.push({ first: column, last: column, attributes, text });
    });
    const written = runs.map(({ first, last, attributes }) =>
      writeElement("col", { min: String(first + 1), max: String(last + 1), ...attributes }),
    );
    return written.length > 0 ? writeElement("cols", {}, written.join("")) : "";
  }

  writeStrings(pkg: Package): void {
    const [stored] = pkg.related(pkg.main, "sharedStrings");
    if (!stored && this.#strings.size === 0) return;
    const content = Array.from(this.#strings.keys(), (xml) => `<si>${xml}</si>`).join("");
    const counts = { count: String(this.#stringUses), uniqueCount: String(this.#strings.size) };
    pkg.set(stored ?? newPart(pkg, pkg.main, "sharedStrings"), writePart("sst", content, counts));
  }

  #cell(cell: Cell, rowNumber: number): string {
    const { column, type, text, metadata } = cell;
    this.#letters[column] ??= columnName(column);
    const format = this.#styles.indexOf(cell.format);
    let tag = `<c r="${this.#letters[column]}${rowNumber}"${format ? ` s="${format}"` : ""}`;
    if (metadata) tag += startTag("", metadata).slice(1, -1);
    if (type === "number") return `${tag}><v>${escapeText(text)}</v></c>`;
    if (type === "text") return `${tag} t="s"><v>${this.#string(cell)}</v></c>`;
    if (type === "formula") return `${tag}>${writeFormula(text)}</c>`;
    if (type === "boolean") return `${tag} t="b"><v>${text === "TRUE" ? 1 : 0}</v></c>`;
    return type === "error" ? `${tag} t="e"><v>${escapeText(text)}</v></c>` : `${tag}/>`;
  }

  #string({ text, stored }: Cell): number {
    const xml = stored?.styles
      ? this.#styles.portable(`<si>${stored.xml}</si>`, stored.styles).slice("<si>".length, -"</si>".length)
      : `<t${/^\s|\s$|\n/.test(text) ? ' xml:space="preserve"' : ""}>${escapeText(text).replaceAll("\r", "&#13;")}</t>`;
    this.#stringUses++;
    return getOrInsert(this.#strings, xml, () => this.#strings.size);
  }
}

function outline({ isHidden, isCollapsed, level }: LineStyle): Attributes {
  return {
    hidden: isHidden ? "1" : undefined,
    outlineLevel: level ? String(level) : undefined,
    collapsed: isCollapsed ? "1" : undefined,
  };
}

function writeFormula(text: string): string {
  const [head, t, ref, inputs = ""] = (text[0] === "{" && FILLED_RANGE.exec(text)) || [];
  if (!head) return `<f>${escapeText(text)}</f>`;
  if (head.includes("#REF!"))
    throw new WholeFileClash("Merged, a formula would have lost the cells that it fills.");
  const [dt2D, dtr, r1, r2] = inputs.split(",").map((input) => input || undefined);
  return writeElement("f", { t, ref, dt2D, dtr, r1, r2 }, escapeText(text.slice(head.length)));
}

/** The area that holds cells. */
export function dimensionOf({ rows }: Grid): string {
  let [top, bottom, left, right] = [-1, 0, Number.POSITIVE_INFINITY, 0];
  rows.forEach((row, line) => {
    const [first, last] = [row?.cells[0], row?.cells.at(-1)];
    if (!first || !last) return;
    [top, bottom] = [top < 0 ? line : top, line];
    [left, right] = [Math.min(left, first.column), Math.max(right, last.column)];
  });
  return top < 0 ? "A1" : areaName({ rows: [top, bottom], columns: [left, right] });
}
