import { canonical } from "../../canonical.ts";
import type { Package } from "../../package.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import { isSameButForRounding, Palette } from "./colors.ts";
import { canonicalNumberFormat } from "./number-formats.ts";

/** One thing about a cell's look, which merges on its own. */
export interface Property {
  /** The same whichever program saved it. */
  value: string;
  /** Where it is written, and in which workbook. */
  element?: XmlElement;
  styles: Styles;
}

export interface Format {
  /** Equal for equal values. */
  key: string;
  properties: Record<string, Property>;
  /** Its number among the cell formats of `styles`. A mix of two versions has none. */
  index?: number;
  styles: Styles;
  /** The named style that it is based on. Programs rename these, so it is not compared. */
  style?: XmlElement;
  /** What `changedProperties` has found so far. */
  changes?: Map<Format, string[]>;
}

/** By their elements' names, in the order that Excel writes them. */
export const FONT = {
  b: "bold",
  i: "italic",
  strike: "strikethrough",
  outline: "outline",
  shadow: "shadow",
  u: "underline",
  vertAlign: "script",
  sz: "size",
  color: "color",
  name: "font",
};
export const EDGES = ["left", "right", "top", "bottom", "diagonal"];
/** With their defaults. */
export const ATTRIBUTES = {
  alignment: {
    horizontal: "general",
    vertical: "bottom",
    textRotation: "0",
    wrapText: "0",
    indent: "0",
    shrinkToFit: "0",
    readingOrder: "0",
  },
  protection: { locked: "1", hidden: "0" },
};

const NO_STYLES = `<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><fonts><font/></fonts><fills><fill><patternFill/></fill><fill><patternFill patternType="gray125"/></fill></fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs><xf/></cellXfs></styleSheet>`;
const BLACK = "#000000";

/** Reads a flag or a number the same in every spelling. */
export function plainValue(value: string): string {
  if (value === "true" || value === "false") return value === "true" ? "1" : "0";
  return /^-?\d*\.\d+$/.test(value) ? String(Number(Number(value).toFixed(3))) : value;
}

/** A workbook's cell formats, resolved so that they compare across programs. */
export class Styles {
  readonly part?: string;
  readonly root: XmlElement;
  readonly palette: Palette;
  readonly #formats: Format[] = [];
  readonly #numberFormats: Map<string | undefined, XmlElement>;

  constructor(pkg: Package) {
    [this.part] = pkg.related(pkg.main, "styles");
    this.root = this.part ? pkg.xml(this.part) : parseXml(NO_STYLES);
    this.palette = new Palette(pkg, this.root);
    this.#numberFormats = new Map(this.list("numFmts").map((code) => [code.attributes.numFmtId, code]));
  }

  list(name: string): XmlElement[] {
    return this.root.child(name)?.children ?? [];
  }

  format(index: number): Format {
    this.#formats[index] ??= this.resolve(this.list("cellXfs")[index], index);
    return this.#formats[index];
  }

  /** What a conditional format changes. */
  difference(index: string | undefined): string {
    const dxf = this.list("dxfs")[Number(index)];
    const fill = dxf?.child("fill", "patternFill");
    const code = dxf?.child("numFmt")?.attributes;
    return [
      this.fontEffects(dxf?.child("font")),
      this.palette.resolve(fill?.child("bgColor")) ?? this.palette.resolve(fill?.child("fgColor")),
      code && canonicalNumberFormat(code.numFmtId ?? "", code.formatCode),
      ...EDGES.map((edge) => this.#edge(dxf?.child("border", edge))),
    ]
      .filter(Boolean)
      .join(" ");
  }

  /** A font without its name and size, which programs fill in. */
  fontEffects(font: XmlElement | undefined): string {
    return ["b", "i", "strike", "u", "vertAlign", "color"]
      .map((name) => [name, this.#fontValue(name, font?.child(name))])
      .filter(([, value]) => value && value !== BLACK)
      .join(" ");
  }

  resolve(xf: XmlElement | undefined, index?: number): Format {
    const { numFmtId = "0", fontId = 0, fillId = 0, borderId = 0, xfId = "0" } = xf?.attributes ?? {};
    const properties: Record<string, Property> = {};
    const add = (name: string, value: string, element?: XmlElement) => {
      properties[name] = { value, element, styles: this };
    };
    const code = this.#numberFormats.get(numFmtId);
    add("number", canonicalNumberFormat(numFmtId, code?.attributes.formatCode), code ?? xf);
    const fonts = this.list("fonts");
    for (const [name, label] of Object.entries(FONT)) {
      const element = fonts[Number(fontId)]?.child(name);
      const inherited = name === "name" || name === "sz" ? fonts[0]?.child(name) : undefined;
      add(label, this.#fontValue(name, element ?? inherited), element);
    }
    const fill = this.list("fills")[Number(fillId)];
    add("fill", this.#fill(fill), fill);
    for (const edge of EDGES) {
      const element = this.list("borders")[Number(borderId)]?.child(edge);
      add(`${edge} border`, this.#edge(element), element);
    }
    for (const [group, defaults] of Object.entries(ATTRIBUTES))
      for (const [name, fallback] of Object.entries(defaults))
        add(name, plainValue(xf?.child(group)?.attributes[name] ?? fallback));
    const style = this.list("cellStyles").find(({ attributes }) => attributes.xfId === xfId);
    return { key: keyOf(properties), properties, index: xf && index, styles: this, style };
  }

  #fontValue(name: string, element: XmlElement | undefined): string {
    if (name === "color") return this.palette.resolve(element) ?? BLACK;
    const value = element ? plainValue(element.attributes.val ?? (name === "u" ? "single" : "1")) : "";
    return ["0", "none", "baseline"].includes(value) ? "" : value;
  }

  #fill(fill: XmlElement | undefined): string {
    const pattern = fill?.child("patternFill");
    if (!pattern) return fill?.children[0] ? canonical(fill) : "";
    const { patternType = "none" } = pattern.attributes;
    if (patternType === "none") return "";
    const [front, back] = ["fgColor", "bgColor"].map((name) => this.palette.resolve(pattern.child(name)));
    return patternType === "solid"
      ? (front ?? BLACK)
      : `${patternType} ${front ?? BLACK} ${back ?? "#FFFFFF"}`;
  }

  #edge(edge: XmlElement | undefined): string {
    const { style = "none" } = edge?.attributes ?? {};
    return style === "none" ? "" : `${style} ${this.palette.resolve(edge?.child("color")) ?? BLACK}`;
  }
}

export function keyOf(properties: Record<string, Property>): string {
  return Object.values(properties)
    .map(({ value }) => value)
    .join("|");
}

/** The names of the properties that a writer changed. */
export function changedProperties(before: Format, after: Format): string[] {
  after.changes ??= new Map();
  const known = after.changes.get(before);
  if (known) return known;
  const changed = Object.keys(before.properties).filter((name) => {
    const [old, fresh] = [before.properties[name] as Property, after.properties[name] as Property];
    // LibreOffice gives a font of its own to text that has none.
    if (name === "font" && !old.element && fresh.value === "Cambria") return false;
    return !isSameButForRounding(old.value, fresh.value);
  });
  after.changes.set(before, changed);
  return changed;
}

/** Such as `bold, fill #FFFF00`. */
export function describeFormat({ properties }: Format, names: string[]): string {
  return names
    .map((name) => {
      const { value } = properties[name] as Property;
      return value === "1" ? name : value === "" ? `no ${name}` : `${name} ${value}`;
    })
    .join(", ");
}
