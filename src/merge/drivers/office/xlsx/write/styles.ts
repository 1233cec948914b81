import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { declareNamespaces } from "../../namespaces.ts";
import type { Package } from "../../package.ts";
import { type Splice, settingAttributes, splice, writeElement } from "../../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../../xml.ts";
import type { Palette } from "../read/colors.ts";
import { ATTRIBUTES, EDGES, FONT, type Format, type Property, type Styles } from "../read/formats.ts";
import { newPart, withChild } from "./parts.ts";

const ORDER =
  "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst".split(" ");
const FIRST_OWN_NUMBER_FORMAT = 164;

/** Adds what the other versions' formats need to the carrier's styles. */
export class StyleWriter {
  readonly #own: Styles;
  readonly #theme: string;
  /** By the name of a list, the entries to add, each with its number. */
  readonly #added = new Map<string, Map<string, number>>();
  readonly #indexes = new Map<Format, number>();
  readonly #numberFormats = new Map<string | undefined, string | undefined>();
  readonly #namedStyles = new Map<string | undefined, string | undefined>();
  readonly #sources = new Set<string>();

  /** `palette` has the theme that the result will have. */
  constructor(own: Styles, palette: Palette) {
    this.#own = own;
    this.#theme = palette.theme.join();
    for (const { attributes } of own.list("numFmts"))
      this.#numberFormats.set(attributes.formatCode, attributes.numFmtId);
    for (const { attributes } of own.list("cellStyles"))
      this.#namedStyles.set(attributes.name, attributes.xfId);
  }

  indexOf(format: Format): number {
    if (format.styles === this.#own && format.index !== undefined) return format.index;
    return getOrInsert(this.#indexes, format, () => {
      if (format.key === this.#own.format(0).key) return 0;
      return this.#add("cellXfs", this.#xf(format, this.namedStyle(format.style, format.styles)));
    });
  }

  /** Returns the number of the carrier's style of that name, which is added if need be. */
  namedStyle(style: XmlElement | undefined, styles: Styles): string {
    if (!style || style.attributes.xfId === "0") return "0";
    const { name, xfId } = style.attributes;
    if (!this.#namedStyles.has(name)) {
      const index = String(
        this.#add("cellStyleXfs", this.#xf(styles.resolve(styles.list("cellStyleXfs")[Number(xfId)]))),
      );
      this.#add(
        "cellStyles",
        writeElement("cellStyle", { name, xfId: index, builtinId: style.attributes.builtinId }),
      );
      this.#namedStyles.set(name, index);
    }
    return this.#namedStyles.get(name) ?? "0";
  }

  /** An element of a workbook with these styles, with colours and formats that mean the same in the result. */
  portable(xml: string, styles: Styles): string {
    if (styles === this.#own || !/color|dxfId|numFmt/i.test(xml)) return xml;
    const root = parseXml(xml);
    const splices = [root, ...root.descendants()].flatMap((element): Splice[] => {
      const { theme, indexed, formatCode } = element.attributes;
      const changes: Attributes = {};
      const color =
        (indexed ?? (theme && styles.palette.theme.join() !== this.#theme)) &&
        styles.palette.resolve(element);
      if (color)
        Object.assign(changes, {
          rgb: `FF${color.slice(1)}`,
          theme: undefined,
          indexed: undefined,
          tint: undefined,
        });
      if (formatCode) changes.numFmtId = this.#numberFormat(element);
      for (const [name, id] of Object.entries(element.attributes).filter(([name]) => /dxfId$/i.test(name))) {
        this.#sources.add(styles.root.document);
        changes[name] = String(
          this.#add("dxfs", this.portable(styles.list("dxfs")[Number(id)]?.source ?? "<dxf/>", styles)),
        );
      }
      return Object.keys(changes).length > 0 ? [settingAttributes(element, changes)] : [];
    });
    return splice(xml, splices);
  }

  write(pkg: Package): void {
    if (this.#added.size === 0) return;
    let xml = this.#own.root.document;
    for (const [name, added] of this.#added) {
      const entries = [...this.#own.list(name).map(({ source }) => source), ...added.keys()];
      const attributes = { ...this.#own.root.child(name)?.attributes, count: String(entries.length) };
      xml = withChild(xml, [name], writeElement(name, attributes, entries.join("")), ORDER);
    }
    pkg.set(this.#own.part ?? newPart(pkg, pkg.main, "styles"), declareNamespaces(xml, ...this.#sources));
  }

  #add(list: string, xml: string): number {
    const added = getOrInsert(this.#added, list, () => new Map());
    return getOrInsert(added, xml, () => this.#own.list(list).length + added.size);
  }

  #numberFormat(element: XmlElement | undefined): string {
    const { formatCode, numFmtId = "0" } = element?.attributes ?? {};
    if (formatCode === undefined) return numFmtId;
    if (formatCode === "General") return "0";
    if (!this.#numberFormats.has(formatCode)) {
      const taken = [
        ...this.#own.root.descendants("numFmt").map(({ attributes }) => attributes.numFmtId),
        ...this.#numberFormats.values(),
      ];
      const id = String(
        taken.reduce((next, used) => Math.max(next, Number(used) + 1), FIRST_OWN_NUMBER_FORMAT),
      );
      this.#add("numFmts", writeElement("numFmt", { numFmtId: id, formatCode }));
      this.#numberFormats.set(formatCode, id);
    }
    return this.#numberFormats.get(formatCode) as string;
  }

  #xf({ properties }: Format, xfId?: string): string {
    const property = (name: string) => properties[name] as Property;
    const source = (name: string) => {
      const { element, styles } = property(name);
      return element ? this.portable(element.source, styles) : "";
    };
    const family = property("font").element?.parent?.children.filter(
      ({ name }) => name === "family" || name === "charset",
    );
    const font = [...Object.values(FONT).map(source), ...(family ?? []).map((element) => element.source)];
    const { diagonalUp, diagonalDown } = property("diagonal border").element?.parent?.attributes ?? {};
    const edges = EDGES.map((edge) => source(`${edge} border`) || `<${edge}/>`);
    const groups = Object.entries(ATTRIBUTES).map(([group, defaults]) => {
      const set = Object.entries(defaults).filter(([name, fallback]) => property(name).value !== fallback);
      return set.length > 0
        ? writeElement(group, Object.fromEntries(set.map(([name]) => [name, property(name).value])))
        : "";
    });
    const applied = ["NumberFormat", "Font", "Fill", "Border", "Alignment", "Protection"].map((name) => [
      `apply${name}`,
      "1",
    ]);
    const attributes = {
      numFmtId: this.#numberFormat(property("number").element),
      fontId: String(this.#add("fonts", writeElement("font", {}, font.join("")))),
      fillId: property("fill").value ? String(this.#add("fills", source("fill"))) : "0",
      borderId: String(
        this.#add("borders", writeElement("border", { diagonalUp, diagonalDown }, edges.join(""))),
      ),
      xfId,
    };
    return writeElement("xf", { ...attributes, ...Object.fromEntries(applied) }, groups.join(""));
  }
}
