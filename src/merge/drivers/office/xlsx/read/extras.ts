import { hash } from "node:crypto";
import { posix } from "node:path";
import { groupBy } from "../../../../../collections/group-by.ts";
import { type CanonicalRules, canonical, fingerprint } from "../../canonical.ts";
import { isRelationshipId, type Package } from "../../package.ts";
import { settingAttributes } from "../../write-xml.ts";
import type { XmlElement } from "../../xml.ts";
import { areaName, quotedSheet } from "../address.ts";
import { referencesIn } from "../formula.ts";
import { type Facts, factsOf, type Item, type ItemSource, type Slot, slotIn, withSlots } from "../item.ts";
import { plainValue } from "./formats.ts";

// Extras are what the driver does not look into. It notices when one changes, and keeps its references up to date.

/** What is read elsewhere, and what only records how a program last showed or printed the file. */
const KNOWN_ELEMENTS =
  /^(sheet(Pr|Views|FormatPr|Data|CalcPr|Protection|s)|dimension|cols|autoFilter|sortState|mergeCells|phoneticPr|conditionalFormatting|(x14:)?dataValidations|hyperlinks|printOptions|page(Margins|Setup)|headerFooter|(row|col)Breaks|drawing|legacyDrawing|tableParts|extLst|fileVersion|workbook(Pr|Protection)|bookViews|definedNames|calcPr|pivotCaches|externalReferences|(xr|x15|x14|loext|xcalcf|mx):(revisionPtr|workbookPr|extCalcPr|calcFeatures|ArchID|PLV))$/;
const KNOWN_PARTS =
  /^(officeDocument|(core|extended|custom)-properties|thumbnail|\w+sheet|styles|theme|sharedStrings|calcChain|hyperlink|comments|table|drawing|vmlDrawing|printerSettings|pivot(Table|CacheDefinition)|externalLink|sheetMetadata|person)$/;
const LABELS: Record<string, string> = {
  vbaProject: "macros",
  threadedComment: "comment threads",
  "x14:sparklineGroups": "sparklines",
  "x14:conditionalFormattings": "extended conditional formats",
  "mc:AlternateContent": "controls",
};
const CONTROL_LINK = /(?<=<\w+:Fmla(?:Link|Range))>([^<]*)/g;
const HOLDS_FORMULA = /^xm:(f|sqref)$/;
const RANGE_ATTRIBUTES = ["ref", "sqref"];
const WITHOUT_REFERENCES: CanonicalRules = {
  skip: ({ name }) => HOLDS_FORMULA.test(name),
  attribute: (name, value) =>
    RANGE_ATTRIBUTES.includes(name) || isRelationshipId(name) || /uid$/.test(name) || value[0] === "{"
      ? undefined
      : plainValue(value),
};

export function readSheetExtras(source: ItemSource): Item[] {
  const { pkg, part } = source;
  const pivots = pkg.related(part, "pivotTable").map((name) => readPivotTable(pkg, name));
  const shapes = legacyDrawingOf(pkg, part, source.root)?.text.match(LEGACY_SHAPE) ?? [];
  const controls = shapes.filter((shape) => !isNoteShape(shape)).join("");
  // The cells that they are linked to have no slots, so a merge that moves those cells is refused.
  const formulas = Array.from(controls.matchAll(CONTROL_LINK), ([, formula = ""]) => formula);
  const texts = controls.replace(CONTROL_LINK, ">").replace(/<[^>]*>|\s/g, "");
  const buttons = controls ? [{ ...extra("buttons", part, texts), formulas }] : [];
  return [...unknownElements(source), ...unknownParts(pkg, part), ...pivots, ...buttons];
}

export const LEGACY_SHAPE = /<(\w+):shape\s(?:(?!<\w+:shape\s).)*?<\/\1:shape>/gs;

export function isNoteShape(shape: string): boolean {
  return /ObjectType=["']Note/.test(shape);
}

/** The drawing of a sheet's comments and buttons. Office writes it malformed and in any encoding, so it is kept as bytes. */
export function legacyDrawingOf(
  pkg: Package,
  sheet: string,
  root: XmlElement,
): { part: string; text: string } | undefined {
  const part = pkg.relationship(sheet, root.child("legacyDrawing")?.attributes["r:id"])?.target;
  return part && pkg.has(part) ? { part, text: pkg.bytes(part).toString("latin1") } : undefined;
}

export function readWorkbookExtras(source: ItemSource): Item[] {
  const { pkg, part, root, styles } = source;
  const stated = (key: string, facts: Facts) => ({ ...extra(key, part), facts });
  const links = (root.child("externalReferences")?.children ?? []).map(({ attributes }, at) => {
    const [link] = pkg.relationships(pkg.relationship(part, attributes["r:id"])?.target ?? "missing");
    return [`[${at + 1}]`, posix.basename(link?.target.replaceAll("\\", "/").replaceAll("%20", " ") ?? "")];
  });
  const properties = ["core-properties", "custom-properties"]
    .flatMap((type) => pkg.related("", type).flatMap((name) => pkg.xml(name).children))
    .filter(({ name }) => /(title|subject|keywords|description|category|property)$/.test(name))
    .map(({ name, attributes, text, children }) => [
      attributes.name ?? name.split(":")[1],
      children[0]?.text ?? text,
    ])
    .filter(([, value]) => value && !/^Untitled|^Unknown$/.test(value));
  const { calcMode, iterate = "0", fullPrecision = "1" } = root.child("calcPr")?.attributes ?? {};
  const calculation = {
    manual: calcMode === "manual" ? "1" : undefined,
    iterate: plainValue(iterate),
    fullPrecision: plainValue(fullPrecision),
  };
  const protection = factsOf(root.child("workbookProtection"), styles, /^$/);
  const { themeSummary } = styles.palette;
  return [
    ...unknownElements(source),
    ...unknownParts(pkg, part),
    ...unknownParts(pkg, ""),
    ...(links.length > 0 ? [stated(LINKS, Object.fromEntries(links))] : []),
    ...(themeSummary ? [stated(THEME, { text: themeSummary })] : []),
    stated("document properties", Object.fromEntries(properties)),
    stated("calculation options", calculation),
    stated("workbook protection", protection),
  ];
}

export const THEME = "theme";
export const LINKS = "links to other workbooks";

function extra(key: string, part: string, content = "", slots: Slot[] = []): Item {
  const facts = { version: hash("sha1", content).slice(0, 12) };
  return {
    kind: "extra",
    key: LABELS[key] ?? key,
    range: "",
    ...withSlots(slots),
    facts,
    part,
    isExtension: true,
  };
}

function unknownElements({ root, part }: ItemSource): Item[] {
  const extensions = root.child("extLst")?.children.flatMap(({ children }) => children) ?? [];
  const unknown = [...root.children, ...extensions].filter(
    (element) => !KNOWN_ELEMENTS.test(element.name) && element.descendants("x15ac:absPath").length === 0,
  );
  return [...groupBy(unknown, ({ name }) => name)].map(([name, elements]) => {
    const content = elements.map((element) => canonical(element, WITHOUT_REFERENCES)).join("");
    return extra(
      name,
      part,
      content,
      elements.flatMap((element) => slotsBelow(part, element)),
    );
  });
}

function unknownParts(pkg: Package, part: string): Item[] {
  const unknown = pkg
    .relationships(part)
    .filter(({ type, target, isExternal }) => !KNOWN_PARTS.test(type) && !isExternal && pkg.has(target));
  return [...groupBy(unknown, ({ type }) => type)].map(([type, relationships]) => {
    const targets = relationships.map(({ target }) => target);
    const content = targets.map((target) => fingerprint(pkg, target, WITHOUT_REFERENCES)).sort();
    const slots =
      type === "threadedComment" ? targets.flatMap((name) => slotsBelow(name, pkg.xml(name))) : [];
    return extra(LABELS[type] ?? `${type} part`, part, content.join(), slots);
  });
}

function slotsBelow(part: string, parent: XmlElement): Slot[] {
  return parent.descendants().flatMap((element) => {
    const attribute = RANGE_ATTRIBUTES.find((name) => element.attributes[name]);
    return attribute || HOLDS_FORMULA.test(element.name) ? [slotIn(part, element, attribute)] : [];
  });
}

function readPivotTable(pkg: Package, part: string): Item {
  const root = pkg.xml(part);
  const listed = (name: string, ...keys: string[]) =>
    root
      .child(name)
      ?.children.filter(({ attributes }) => attributes.x !== "-2")
      .map(({ attributes }) => keys.map((key) => attributes[key]?.replace(/^sum$/, "")).join(""))
      .join(" ") || undefined;
  const facts = {
    rows: listed("rowFields", "x"),
    columns: listed("colFields", "x"),
    filters: listed("pageFields", "fld", "item"),
    values: listed("dataFields", "fld", "subtotal"),
    hidden: String(
      root.descendants("item").filter(({ attributes }) => plainValue(attributes.h ?? "") === "1").length,
    ),
  };
  const sources = pkg.related(part, "pivotCacheDefinition").flatMap((cache) => {
    const source = pkg.xml(cache).child("cacheSource", "worksheetSource");
    return source?.attributes.ref && !source.attributes["r:id"] ? [sourceSlot(cache, source)] : [];
  });
  const slots = [...root.childrenNamed("location").map((place) => slotIn(part, place, "ref")), ...sources];
  return {
    kind: "pivot table",
    key: root.attributes.name,
    range: "",
    ...withSlots(slots),
    facts,
    fingerprint: canonical(root, WITHOUT_REFERENCES),
    part,
  };
}

function sourceSlot(part: string, source: XmlElement): Slot {
  const write = (formula: string) =>
    referencesIn(formula).map(({ sheets, area }) =>
      settingAttributes(source, { sheet: sheets[0], ref: area && areaName(area) }),
    );
  return { part, formula: `${quotedSheet(source.attributes.sheet ?? "")}!${source.attributes.ref}`, write };
}
