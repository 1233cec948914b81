// What SheetJS does not read of an XLSX file: each cell's style, frozen panes, and what else lies on a sheet.
import type { FormulaSource } from "../../../../src/formulas/read-formulas.ts";
import { columnOf } from "../../../../src/merge/drivers/office/xlsx/address.ts";
import { parseXml, type XmlElement } from "../../../../src/merge/drivers/office/xml.ts";
import { type Look, MAX_COLUMNS, type SheetFormat } from "../sheet.ts";
import { isOff, readLooks } from "./xlsx-looks.ts";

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
const VIEWS = /<((?:\w+:)?sheetViews)>.*?<\/\1>/s;
const RULES = /<(?:\w+:)?(?:conditionalFormatting|tablePart)\s/;

interface XlsxDetails extends Pick<FormulaSource, "settings" | "sheetXml"> {
  sheets: SheetDetails[];
}

/** Undefined for a workbook in another format. */
export function readXlsxDetails(parts: Parts, maxRows: number): XlsxDetails | undefined {
  const textOf = (name = "") => new TextDecoder().decode(new Uint8Array(parts[name]?.content ?? []));
  const treeOf = (name?: string) => readTree(textOf(name));
  /** The parts that one refers to, by the id and by the type of the reference. */
  function relatedTo(name: string): Map<string | undefined, string> {
    const relationships = treeOf(name.replace(/[^/]*$/, "_rels/$&.rels"))?.children ?? [];
    return new Map(
      relationships.flatMap(({ attributes: { Id, Type = "", Target = "", TargetMode } }) => {
        const path = TargetMode !== "External" && URL.parse(Target, `zip:/${name}`)?.pathname.slice(1);
        return path ? [Id, Type.split("/").at(-1)].map((key) => [key, path] as const) : [];
      }),
    );
  }
  const main = relatedTo("").get("officeDocument");
  if (!main?.endsWith(".xml")) return undefined;
  const related = relatedTo(main);
  const looks = readLooks(treeOf(related.get("styles")), treeOf(related.get("theme")));
  const book = treeOf(main);
  const names = (book?.child("sheets")?.children ?? []).map(
    ({ attributes }) =>
      related.get(Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1]) ?? "",
  );
  const sheets = names.map((name): SheetDetails => {
    const xml = textOf(name);
    const drawings = treeOf(relatedTo(name).get("drawing"))?.children ?? [];
    return {
      ...viewOf(readTree(VIEWS.exec(xml)?.[0] ?? "")?.child("sheetView")),
      styles: looks.length > 1 ? stylesIn(xml, maxRows) : [],
      lookOf: (style) => looks[style] ?? {},
      drawings: drawings.length,
      hasRules: RULES.test(xml.slice(xml.lastIndexOf("sheetData"))),
    };
  });
  return {
    sheets,
    settings: book?.child("calcPr")?.attributes ?? {},
    sheetXml: (index) => textOf(names[index]),
  };
}

/** Without the prefixes of names, which each program is free to choose. A damaged part counts as absent. */
function readTree(xml: string): XmlElement | undefined {
  try {
    return parseXml(xml.replace(/(?<=<\/?)\w+:/g, ""));
  } catch {
    return undefined;
  }
}

function viewOf(view: XmlElement | undefined): Pick<SheetFormat, "frozen" | "hasNoGridLines"> {
  const { state, xSplit = 0, ySplit = 0 } = view?.child("pane")?.attributes ?? {};
  return {
    frozen: state?.startsWith("frozen") ? { row: Number(ySplit), column: Number(xSplit) } : undefined,
    hasNoGridLines: isOff(view?.attributes.showGridLines),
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
