import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { groupBy } from "../../../../../collections/group-by.ts";
import type { XmlElement } from "../../xml.ts";
import { Format, type Setting, type Settings } from "../format.ts";
import { textIn, valOf } from "./elements.ts";
import type { InheritedFormat } from "./inherited-format.ts";
import { readFormat, readSettings, repeats } from "./settings.ts";
import { settingsIn, settingsOf } from "./style-formats.ts";
import type { Version } from "./version.ts";

const BANDS = ["band1Vert", "band2Vert", "band1Horz", "band2Horz"];
const BORDER = /^(tblPr\/tbl|tcPr\/tc)Borders\//;

/** The formats of a table, its rows and its cells, apart from what the table's style gives them. */
export class TableFormats {
  readonly ofTable: Format;
  private readonly origin: Version;
  private readonly outer: InheritedFormat;
  private readonly styles: XmlElement[];
  private readonly rowCount: number;
  /** The table's settings, with those of its style. */
  private readonly resolved: Settings;
  private readonly cells = new Map<string, Format>();

  constructor(table: XmlElement, origin: Version, outer: InheritedFormat) {
    this.origin = origin;
    this.outer = outer;
    this.styles = origin.styles.chain(origin.styles.get(valOf(table, "w:tblPr", "w:tblStyle"), "table"));
    this.rowCount = table.childrenNamed("w:tr").length;
    const inherited = settingsOf(this.fromStyle(["wholeTable"]));
    const elements = table.children.filter(({ name }) => name === "w:tblPr" || name === "w:tblGrid");
    const isShadingOfCells = ({ key, meaning }: Setting) =>
      key === "tblPr/shd" && meaning === inherited.get("tcPr/shd")?.meaning;
    const read = readFormat(
      elements,
      origin,
      (setting) =>
        repeats(inherited, setting) || restatesDefault(setting, table) || isShadingOfCells(setting),
    );
    const borders = origin.isConverted ? lostBorders(table, origin) : [];
    this.ofTable =
      borders.length > 0 ? new Format([...borders, ...read.settings.values()], read.repeated) : read;
    this.resolved = settingsOf([...inherited.values(), ...this.ofTable.settings.values()]);
  }

  ofRow(row: XmlElement): Format {
    const elements = row.children.filter(({ name }) => name === "w:tblPrEx" || name === "w:trPr");
    return readFormat(elements, this.origin, ({ meaning }) => meaning === "");
  }

  ofCell(
    cell: XmlElement,
    row: number,
    column: number,
    columnCount: number,
  ): { format: Format; context: InheritedFormat } {
    const isOuter = {
      top: row === 0,
      bottom: row === this.rowCount - 1,
      left: column === 0,
      right: column === columnCount - 1,
    };
    const look = this.resolved.get("tblPr/tblLook")?.meaning ?? "firstRow firstColumn";
    const [north, south] = [
      isOuter.top && look.includes("firstRow"),
      isOuter.bottom && look.includes("lastRow"),
    ];
    const [west, east] = [
      isOuter.left && look.includes("firstColumn"),
      isOuter.right && look.includes("lastColumn"),
    ];
    const conditions = Object.entries({
      wholeTable: true,
      firstCol: west,
      lastCol: east,
      firstRow: north,
      lastRow: south,
      nwCell: north && west,
      neCell: north && east,
      swCell: south && west,
      seCell: south && east,
    }).flatMap(([name, holds]) => (holds ? name : []));
    const name = `cell ${this.styles.at(-1)?.attributes["w:styleId"]} ${conditions}`;
    const context = this.outer.inCell(name, () => this.fromStyle(conditions));
    const elements = cell.childrenNamed("w:tcPr");
    const key = `${name} ${Object.values(isOuter)} ${elements[0]?.source}`;
    const format = getOrInsert(this.cells, key, () =>
      readFormat(elements, this.origin, this.givenTo(conditions, isOuter)),
    );
    return { format, context };
  }

  /** Tells the settings that a cell has anyway. */
  private givenTo(conditions: string[], isOuter: Record<string, boolean>): (setting: Setting) => boolean {
    const inherited = settingsOf(this.fromStyle(conditions));
    // LibreOffice writes the style's bands and borders into each cell, where they stay when rows come and go.
    const copiedFromStyle = this.origin.isFromLibreOffice ? this.fromStyle([...BANDS, ...conditions]) : [];
    return (setting) => {
      const { key, meaning } = setting;
      const edge = key.slice(key.lastIndexOf("/") + 1);
      if (key.startsWith("tcPr/tcMar/") && !inherited.has(key))
        return meaning === (this.resolved.get(`tblPr/tblCellMar/${edge}`)?.meaning ?? "");
      if (!BORDER.test(key))
        return (
          repeats(inherited, setting) ||
          copiedFromStyle.some((one) => one.key === key && one.meaning === meaning)
        );
      const inner = edge === "top" || edge === "bottom" ? "insideH" : "insideV";
      const given =
        inherited.get(key) ?? this.resolved.get(`tblPr/tblBorders/${isOuter[edge] === false ? inner : edge}`);
      return (
        meaning === (given?.meaning ?? "") ||
        edge.startsWith("inside") ||
        copiedFromStyle.some((one) => one.key.startsWith("tcPr/tcB") && one.meaning === meaning)
      );
    };
  }

  private fromStyle(conditions: string[]): Setting[] {
    const parts = conditions.flatMap((condition) =>
      this.styles.flatMap((style) =>
        style.childrenNamed("w:tblStylePr").filter(({ attributes }) => attributes["w:type"] === condition),
      ),
    );
    return [...this.styles, ...parts].flatMap((part) => settingsIn(this.origin, part));
  }
}

/** A width that is the sum of the columns, or the margin that cells have in any case. */
function restatesDefault({ key, meaning }: Setting, table: XmlElement): boolean {
  if (/tblCellMar\/(left|right)$/.test(key)) return meaning === "108 dxa";
  if (key !== "tblPr/tblW" || !meaning.endsWith("dxa")) return false;
  const columns = table.child("w:tblGrid")?.childrenNamed("w:gridCol") ?? [];
  const sum = columns.reduce((total, { attributes }) => total + Number(attributes["w:w"]), 0);
  return Math.abs(sum - Number.parseFloat(meaning)) <= 2 * columns.length;
}

/** LibreOffice moves a table's own borders into its cells. They are the base's, as long as every cell has some. */
function lostBorders(table: XmlElement, { base }: Version): Setting[] {
  const cells = table.childrenNamed("w:tr").flatMap((row) => row.childrenNamed("w:tc"));
  const hasBorders = (cell: XmlElement) => (cell.child("w:tcPr", "w:tcBorders")?.children.length ?? 0) > 0;
  if (!base || table.child("w:tblPr", "w:tblBorders") || !cells.every(hasBorders)) return [];
  const borders = borderedTableLike(base, cells)?.child("w:tblPr")?.childrenNamed("w:tblBorders") ?? [];
  return readSettings(borders, base, ["w:tblPr"]).filter(({ meaning }) => meaning);
}

/** The table with borders of its own that has most of these cells' texts. */
function borderedTableLike(version: Version, cells: XmlElement[]): XmlElement | undefined {
  const byText = version.once(
    "bordered tables",
    version,
    () =>
      new Map(
        version.root
          .descendants("w:tbl")
          .filter((table) => table.child("w:tblPr", "w:tblBorders"))
          .flatMap((table) => table.descendants("w:tc").map((cell) => [textIn(cell), table] as const)),
      ),
  );
  const votes = groupBy(cells, (cell) => byText.get(textIn(cell)));
  return [...votes].find(([table, { length }]) => table && length * 2 >= cells.length)?.[0];
}
