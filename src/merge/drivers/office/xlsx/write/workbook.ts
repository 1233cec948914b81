import { WholeFileClash } from "../../../../driver.ts";
import { otherWriter } from "../../../../sides.ts";
import { canonical } from "../../canonical.ts";
import { declareNamespaces } from "../../namespaces.ts";
import type { Package } from "../../package.ts";
import { escapeText, settingAttributes, splice, writeElement } from "../../write-xml.ts";
import { parseXml } from "../../xml.ts";
import { quotedSheet } from "../address.ts";
import type { Comparison } from "../comparison.ts";
import type { MergedWorkbook, PlannedItem } from "../merge/workbook.ts";
import { FILTER_NAME } from "../read/workbook.ts";
import { withChild } from "./parts.ts";
import { SheetWriter } from "./sheet.ts";
import { Target, withAttributes } from "./target.ts";

const ORDER =
  `sheets functionGroups externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches
  smartTagPr smartTagTypes webPublishing fileRecoveryPr webPublishObjects extLst`.split(/\s+/);

/** Writes the merged workbook into a copy of the carrier's package. */
export function writeWorkbook(comparison: Comparison, merged: MergedWorkbook): Package {
  const { carrier, sheets } = merged;
  const { root, sheets: ownSheets } = comparison.books[carrier];
  const target = new Target(comparison, carrier);
  const { pkg } = target;
  const view = root.child("bookViews", "workbookView");
  const wasActive = ownSheets[Number(view?.attributes.activeTab ?? 0)];
  const visible = sheets.filter(({ state }) => state === "visible");
  const active = visible.find(({ match }) => match.versions[carrier] === wasActive) ?? visible[0];

  let nextId = ownSheets.reduce((next, { entry }) => Math.max(next, Number(entry.attributes.sheetId) + 1), 1);
  const entries = sheets.map((sheet) => {
    const writer = new SheetWriter(target, sheet);
    writer.write(sheet === active);
    const own = sheet.match.versions[carrier]?.entry.attributes;
    return writeElement("sheet", {
      name: sheet.match.name,
      sheetId: own?.sheetId ?? String(nextId++),
      state: sheet.state === "visible" ? undefined : sheet.state,
      "r:id":
        own?.["r:id"] ??
        pkg.relate(
          pkg.main,
          pkg.contentType(writer.part)?.includes("chartsheet") ? "chartsheet" : "worksheet",
          writer.part,
        ),
    });
  });
  const deleted = ownSheets.filter((own) => !sheets.some(({ match }) => match.versions[carrier] === own));
  pkg.unrelate(
    pkg.main,
    ({ type, target: part }) => type === "calcChain" || deleted.some((own) => own.part === part),
  );

  const shown = { activeTab: String(Math.max(sheets.indexOf(active as never), 0)), firstSheet: undefined };
  let xml = splice(root.document, [
    ...target.updateBound(merged.items, pkg.main),
    ...(view ? [settingAttributes(view, shown)] : []),
  ]);
  xml = withChild(xml, ["sheets"], writeElement("sheets", {}, entries.join("")), ORDER);
  xml = withChild(xml, ["definedNames"], writeNames(target, merged), ORDER);
  xml = withChild(
    xml,
    ["calcPr"],
    withAttributes(root.child("calcPr")?.source ?? "<calcPr/>", { fullCalcOnLoad: "1" }),
    ORDER,
  );
  pkg.set(pkg.main, declareNamespaces(xml));
  for (const cache of pkg.related(pkg.main, "pivotCacheDefinition"))
    if (pkg.xml(cache).child("cacheSource", "worksheetSource"))
      pkg.set(cache, withAttributes(pkg.text(cache), { refreshOnLoad: "1" }));
  carryMetadata(target, merged);
  carryNamedStyles(target);
  target.cells.writeStrings(pkg);
  target.styles.write(pkg);
  return pkg;
}

function writeNames(target: Target, { items, sheets }: MergedWorkbook): string {
  const namesIn = (list: PlannedItem[], localSheetId?: string, sheet = "") =>
    list.flatMap((planned) => {
      if (planned.item.kind === "name") return target.xmlOf(planned, target.pkg.main, { localSheetId });
      if (planned.item.kind !== "filter") return [];
      const formula = `${quotedSheet(sheet)}!${planned.range.replace(/[A-Z]+|\d+/g, "$$$&")}`;
      return writeElement(
        "definedName",
        { name: FILTER_NAME, localSheetId, hidden: "1" },
        escapeText(formula),
      );
    });
  const names = [
    ...namesIn(items),
    ...sheets.flatMap((sheet, at) => namesIn(sheet.items, String(at), sheet.match.name)),
  ];
  return names.length > 0 ? writeElement("definedNames", {}, names.join("")) : "";
}

/** Cells refer by number to the workbook's metadata, which says that a formula spills. */
function carryMetadata(target: Target, { carrier }: MergedWorkbook): void {
  target.borrow("sheetMetadata");
  const [own, other] = [target.pkg, target.comparison.books[otherWriter(carrier)].pkg].map((pkg) =>
    pkg.related(pkg.main, "sheetMetadata").map((part) => canonical(parseXml(pkg.text(part)))),
  );
  if (other?.[0] && own?.[0] !== other[0])
    throw new WholeFileClash("Both changed it, and their cells hold different kinds of linked data.");
}

/** A style that a writer defined is an edit, even while no cell uses it. */
function carryNamedStyles({ comparison: { books }, carrier, styles }: Target): void {
  const known = new Set(books.base.styles.list("cellStyles").map(({ attributes }) => attributes.name));
  const other = books[otherWriter(carrier)].styles;
  for (const style of other.list("cellStyles"))
    if (!known.has(style.attributes.name) && !style.attributes.builtinId) styles.namedStyle(style, other);
}
