// What SheetJS does not read of an XLSX file: each cell's style, frozen panes, and what else lies on a sheet.
import {
  childAt,
  childrenOf,
  type Element,
  findAll,
  isTrue,
  parseXml,
} from "../../../../src/documents/parse/markup/tree.ts";
import { columnOf } from "../../../../src/merge/drivers/office/xlsx/address.ts";
import { type Look, MAX_COLUMNS, type SheetFormat } from "../sheet.ts";
import { readLooks } from "./xlsx-looks.ts";

/** The unpacked files of a zip, by name. */
export type Parts = Record<string, { content?: Uint8Array | number[] } | undefined>;

export interface SheetDetails
  extends Pick<SheetFormat, "frozen" | "hasNoGridLines" | "drawings" | "hasRules"> {
  /** The number of each cell's style, by row and column. */
  styles: (number[] | undefined)[];
  lookOf(style: number): Look;
}

/** A sheet's cells are too many to make a tree of. */
const ROW_OR_CELL = /<(?:\w+:)?(row|c)(?=[\s/>])([^<>]*)>/g;
const PLACE = /\sr=["']([A-Z]*\d+)/;
const STYLE = /\ss=["'](\d+)/;
const SHEET_DATA = /<(?:\w+:)?sheetData\b/;
const RULES = /<(?:\w+:)?(?:conditionalFormatting|tablePart)\s/;

/** For each sheet, in order. Empty for a workbook in another format. */
export function readXlsxDetails(parts: Parts, maxRows: number): SheetDetails[] {
  const textOf = (name = "") => new TextDecoder().decode(new Uint8Array(parts[name]?.content ?? []));
  const treeOf = (name?: string) => childrenOf(parseXml(textOf(name)))[0];
  /** The parts that one refers to, by the id and by the type of the reference. */
  function relatedTo(name: string): Map<string | undefined, string> {
    const relationships = childrenOf(treeOf(name.replace(/[^/]*$/, "_rels/$&.rels")));
    return new Map(
      relationships.flatMap(({ attributes: { Id, Type = "", Target = "", TargetMode } }) => {
        const path = TargetMode !== "External" && URL.parse(Target, `zip:/${name}`)?.pathname.slice(1);
        return path ? [Id, Type.split("/").at(-1)].map((key) => [key, path] as const) : [];
      }),
    );
  }
  const main = relatedTo("").get("officeDocument");
  if (!main?.endsWith(".xml")) return [];
  const related = relatedTo(main);
  const looks = readLooks(treeOf(related.get("styles")), treeOf(related.get("theme")));
  return childrenOf(childAt(treeOf(main), "sheets")).map(({ attributes }) => {
    const name = related.get(attributes.relation) ?? "";
    const xml = textOf(name);
    const drawings = findAll(
      treeOf(relatedTo(name).get("drawing")),
      "oneCellAnchor",
      "twoCellAnchor",
      "absoluteAnchor",
    );
    return {
      ...viewOf(findAll(parseXml(xml.slice(0, Math.max(0, xml.search(SHEET_DATA)))), "sheetView")[0]),
      styles: looks.length > 1 ? stylesIn(xml, maxRows) : [],
      lookOf: (style) => looks[style] ?? {},
      drawings: drawings.length,
      hasRules: RULES.test(xml.slice(xml.lastIndexOf("sheetData"))),
    };
  });
}

function viewOf(view: Element | undefined): Pick<SheetFormat, "frozen" | "hasNoGridLines"> {
  const { state, xSplit = 0, ySplit = 0 } = childAt(view, "pane")?.attributes ?? {};
  return {
    frozen: state?.startsWith("frozen") ? { row: Number(ySplit), column: Number(xSplit) } : undefined,
    hasNoGridLines: !isTrue(view?.attributes.showGridLines ?? "1"),
  };
}

function stylesIn(xml: string, maxRows: number): SheetDetails["styles"] {
  const styles: SheetDetails["styles"] = [];
  let [row, column] = [-1, -1];
  for (const [, tag, attributes = ""] of xml.matchAll(ROW_OR_CELL)) {
    // Without a place of its own, a row or a cell follows the one before.
    const place = PLACE.exec(attributes)?.[1];
    if (tag === "row") {
      [row, column] = [place ? Number(place) - 1 : row + 1, -1];
      if (row >= maxRows) break;
      continue;
    }
    column = place ? columnOf(place) : column + 1;
    const style = Number(STYLE.exec(attributes)?.[1]);
    if (!style || column > MAX_COLUMNS) continue;
    styles[row] ??= [];
    (styles[row] as number[])[column] = style;
  }
  return styles;
}
