import { isOn, type Look, oneOf } from "../../drawing/look.ts";
import { fillLook, lineLook, themeFillLook } from "../../drawing/shape-format.ts";
import { parseXml, type XmlElement } from "../../xml.ts";
import type { Page } from "./text.ts";

export type Edge = "left" | "right" | "top" | "bottom" | "tl2br" | "tr2bl";

const solid = (name: string, change = "") =>
  `<a:solidFill><a:schemeClr val="${name}">${change}</a:schemeClr></a:solidFill>`;
const white = (edge: string, width: number) =>
  `<a:${edge}><a:ln w="${width}">${solid("lt1")}</a:ln></a:${edge}>`;
const part = (name: string, fill: string, borders = "", text = "") =>
  `<a:${name}>${text}<a:tcStyle><a:tcBdr>${borders}</a:tcBdr><a:fill>${fill}</a:fill></a:tcStyle></a:${name}>`;
const heading = (name: string, borders = "") =>
  part(name, solid("accent1"), borders, '<a:tcTxStyle b="on"><a:schemeClr val="lt1"/></a:tcTxStyle>');
const GRID = ["left", "right", "top", "bottom", "insideH", "insideV"].map((edge) => white(edge, 12_700));

/** "Medium Style 2 - Accent 1". PowerPoint stores the styles that a deck uses, but python-pptx only names this one. */
const USUAL_STYLE = parseXml(
  `<a:tblStyle styleId="{5C22544A-7EE6-4342-B048-85BDC9FD1C3A}">${[
    part("wholeTbl", solid("accent1", '<a:tint val="20000"/>'), GRID.join("")),
    ...["band1H", "band1V"].map((name) => part(name, solid("accent1", '<a:tint val="40000"/>'))),
    heading("firstCol"),
    heading("lastCol"),
    heading("firstRow", white("bottom", 38_100)),
    heading("lastRow", white("top", 38_100)),
  ].join("")}</a:tblStyle>`,
);

/** What a table's style gives one cell. LibreOffice writes that into the cell, and drops the style. */
export class CellStyle {
  readonly #page: Page;
  readonly #style?: XmlElement;
  /** The parts of the style that apply, of which an earlier one overrides a later. */
  readonly #parts: XmlElement[];

  constructor(page: Page, table: XmlElement, place: { row: number; column: number; rows: number }) {
    const { pkg } = page.deck;
    const settings = table.child("a:tblPr");
    const stored = pkg.related(pkg.main, "tableStyles").flatMap((name) => pkg.xml(name).children);
    const id = settings?.child("a:tableStyleId")?.text;
    this.#page = page;
    this.#style =
      settings?.child("a:tableStyle") ??
      [...stored, USUAL_STYLE].find(({ attributes }) => attributes.styleId === id);
    const has = (name: string) => isOn(settings?.attributes[name]);
    const band = (at: number, first: string) => ((at + Number(has(first))) % 2) + 1;
    const { row, column, rows } = place;
    const names = [
      has("firstRow") && row === 0 && "firstRow",
      has("lastRow") && row === rows - 1 && "lastRow",
      has("firstCol") && column === 0 && "firstCol",
      has("lastCol") && column + 1 === table.child("a:tblGrid")?.children.length && "lastCol",
      has("bandCol") && `band${band(column, "firstCol")}V`,
      has("bandRow") && `band${band(row, "firstRow")}H`,
      "wholeTbl",
    ];
    this.#parts = names.flatMap((name) => (name && this.#style?.child(`a:${name}`)) || []);
  }

  font(): Look {
    const { design } = this.#page;
    const texts = this.#parts.flatMap((each) => each.child("a:tcTxStyle") ?? []);
    const colours = texts.map((text) => design.colour(text));
    const isBold = texts.find(({ attributes }) => attributes.b)?.attributes.b === "on";
    return {
      // LibreOffice's own copy of the usual style has no bold.
      bold: isBold && this.#style === USUAL_STYLE ? undefined : isBold,
      size: 18,
      colour: colours.find(Boolean) ?? `#${design.themeColour("tx1")}`,
    };
  }

  fill(): Look {
    return this.#fills(this.#parts)[0] ?? { colour: "none" };
  }

  /** The fills that cells have anywhere in the table. */
  allFills(): Look[] {
    return [...this.#fills(this.#style?.children ?? []), this.fill()];
  }

  /** Programs disagree on which of the style's lines an edge takes, so it may be any that runs its way. */
  border(edge: Edge): Look {
    const { design } = this.#page;
    const inside = { left: "insideV", right: "insideV", top: "insideH", bottom: "insideH" }[edge as string];
    const lookOf = (holder?: XmlElement) => {
      const reference = holder?.child("a:lnRef");
      return lineLook(
        [holder?.child("a:ln"), design.themeStyle(reference)],
        design,
        design.colour(reference),
      );
    };
    return oneOf(
      [edge, inside ?? edge].flatMap((name) => {
        const holders = this.#parts.map((each) => each.child("a:tcStyle", "a:tcBdr", `a:${name}`));
        return [...holders.filter(Boolean), holders.at(-1)].map(lookOf);
      }),
    );
  }

  #fills(parts: XmlElement[]): Look[] {
    const { design } = this.#page;
    return parts.flatMap((each): Look[] => {
      const fill = each.child("a:tcStyle", "a:fill")?.children[0];
      const reference = each.child("a:tcStyle", "a:fillRef");
      return fill ? [fillLook(fill, design)] : reference ? [themeFillLook(reference, design)] : [];
    });
  }
}
