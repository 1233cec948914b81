import { canonical } from "../../canonical.ts";
import type { Attributes, XmlElement } from "../../xml.ts";
import { Format, type Setting, type Settings } from "../format.ts";
import { isOn } from "./elements.ts";
import type { Version } from "./version.ts";

const names = (list: string) => new Set(list.split(" "));

/** Each of their children is a setting. */
const GROUPS = names(
  "pPr rPr tblPr tblPrEx trPr tcPr sectPr pBdr tblBorders tcBorders pgBorders tblCellMar tcMar tabs",
);
/** Each of their attributes is a setting. */
const BY_ATTRIBUTE = names("rFonts spacing ind lang pgMar pgSz pgNumType");
/** These attributes belong to the setting of another. */
const COMPANIONS: Record<string, string> = {
  asciiTheme: "ascii",
  hAnsiTheme: "hAnsi",
  eastAsiaTheme: "eastAsia",
  cstheme: "cs",
  lineRule: "line",
  hanging: "firstLine",
  start: "left",
  end: "right",
};
/** Headers are compared by themselves, and the rest Word works out again. */
const SKIPPED = names("headerReference footerReference cnfStyle rsid name");
/** LibreOffice drops or invents these as it saves, and has no way to set them. */
const UNSTABLE = new RegExp(
  `(^|/)(${[
    "rFonts@hint|noProof|webHidden|rPr/snapToGrid|wordWrap|autoSpaceDN|adjustRightInd|w14:.*|w15:.*",
    "tcW|tblLayout|tblPrEx/.*|noWrap|hideMark|tblOverlap|w(Before|After)|trPr/jc",
    "formProt|paperSrc|noEndnote|pgSz@code|printerSettings",
    "uiPriority|qFormat|semiHidden|unhideWhenUsed|locked|link|aliases",
  ].join("|")})$`,
);
/** LibreOffice writes these, but misreads them. So its edits of one show only if the base has it nowhere. */
const MISREAD = names("kinsoku overflowPunct autoSpaceDE");
const DEFAULTS: Record<string, string> = {
  jc: "left",
  color: "auto",
  u: "none",
  highlight: "none",
  effect: "none",
  em: "none",
  vertAlign: "baseline",
  w: "100",
  outlineLvl: "9",
  textDirection: "lrTb",
  textAlignment: "auto",
  vAlign: "top",
  gridSpan: "1",
  type: "nextPage",
  widowControl: "on",
  kinsoku: "on",
  overflowPunct: "on",
  autoSpaceDE: "on",
  snapToGrid: "on",
  "spacing@line": "240 auto",
  "pgSz@orient": "portrait",
  "pgNumType@fmt": "decimal",
};
const SYNONYMS: Record<string, string> = { start: "left", end: "right", true: "on", false: "0", off: "0" };
const NUMERIC = names("sz szCs spacing position w outlineLvl gridSpan gridBefore gridAfter uiPriority");
const LOOKS = ["firstRow", "lastRow", "firstColumn", "lastColumn", "noHBand", "noVBand"];

/** Reads property elements, such as a `w:pPr`, and sets apart what only repeats `inherited`. */
export function readFormat(
  elements: XmlElement[],
  origin: Version,
  inherited: (setting: Setting) => boolean,
): Format {
  const [own, repeated]: [Setting[], Setting[]] = [[], []];
  for (const setting of readSettings(elements, origin)) (inherited(setting) ? repeated : own).push(setting);
  return new Format(own, repeated, { origin, elements });
}

/** Whether a setting says what these give anyway. */
export function repeats(inherited: Settings, { key, meaning, attributes }: Setting): boolean {
  // The schema asks for every margin of a page, even one of zero.
  if (key.includes("pgMar@")) return false;
  const given = inherited.get(key.replace("pPr/rPr/", "rPr/"));
  if ((given?.meaning ?? "") === meaning) return true;
  // LibreOffice writes out a font of the theme by the name that it found for it.
  const font = `w:${/rFonts@(\w+)/.exec(key)?.[1]}`;
  return attributes?.[font] !== undefined && attributes[font] === given?.attributes?.[font];
}

export function readSettings(elements: XmlElement[], origin: Version, path: string[] = []): Setting[] {
  const settings: Setting[] = [];
  const prefix = path.map((name) => `${local(name)}/`).join("");
  const add = (key: string, meaning: string, rest: Pick<Setting, "path" | "xml" | "attributes">) =>
    settings.push({
      key: prefix + key,
      meaning: meaning === (DEFAULTS[key] ?? "0") ? "" : meaning,
      isUnstable: UNSTABLE.test(prefix + key) || (MISREAD.has(key) && (origin.base ?? origin).uses(key)),
      origin,
      ...rest,
    });
  for (const element of elements) {
    const name = local(element.name);
    const inside = [...path, element.name];
    if (SKIPPED.has(name)) continue;
    if (name === "sectPr") add(name, "on", { path: inside, attributes: {} });
    if (GROUPS.has(name))
      for (const setting of readSettings(element.children, origin, inside)) settings.push(setting);
    else if (BY_ATTRIBUTE.has(name) && !(name === "spacing" && path.at(-1) === "w:rPr")) {
      for (const [key, attributes] of attributeGroups(element))
        add(`${name}@${key}`, meaningOfAttributes(key, attributes, origin), { path: inside, attributes });
    } else {
      const key =
        name === "tab" ? `at ${origin.tokens.roundLength(Number(element.attributes["w:pos"]), 2)}` : name;
      add(
        name === "tblStylePr" ? `${name} ${element.attributes["w:type"]}` : (SYNONYMS[key] ?? key),
        meaningOf(element, origin),
        { path, xml: element.source },
      );
    }
  }
  return settings;
}

function local(name: string): string {
  return name.startsWith("w:") ? name.slice(2) : name;
}

function attributeGroups({ name, attributes }: XmlElement): Map<string, Attributes> {
  const groups = new Map<string, Attributes>();
  for (const [attribute, value] of Object.entries(attributes)) {
    const key = (name !== "w:pgNumType" && COMPANIONS[local(attribute)]) || local(attribute);
    groups.set(key, { ...groups.get(key), [attribute]: value });
  }
  return groups;
}

function meaningOfAttributes(key: string, attributes: Attributes, origin: Version): string {
  const theme = Object.entries(attributes).find(([name]) => /theme$/i.test(name))?.[1];
  if (theme) return origin.themeFont(theme);
  if (key === "line") return `${attributes["w:line"] ?? 240} ${attributes["w:lineRule"] ?? "auto"}`;
  const hanging = attributes["w:hanging"];
  const value = hanging ? `-${hanging}` : (Object.values(attributes)[0] ?? "");
  // Lengths are in twentieths of a point.
  if (/^-?\d{2,}$|^-0$/.test(value) && key !== "start")
    return String(origin.tokens.roundLength(Number(value), 2));
  return key.endsWith("Autospacing") && isOn(value) ? "on" : (SYNONYMS[value] ?? value);
}

function meaningOf(element: XmlElement, origin: Version): string {
  const name = local(element.name);
  const get = (attribute: string) => element.attributes[`w:${attribute}`];
  const value = get("val");
  const length = (text = "0") => origin.tokens.roundLength(Number.parseFloat(text), 2);
  if (element.parent?.name.match(/Borders$|pBdr$/) || name === "bdr")
    return value === "nil" || value === "none"
      ? ""
      : `${value} ${get("sz")} ${colour(get("color")) || "000000"}`;
  if (get("author") !== undefined) return `by ${get("author")}`;
  switch (name) {
    case "pStyle":
    case "rStyle":
    case "tblStyle":
    case "basedOn":
    case "link":
    case "next":
      return origin.styles.nameOf(value);
    case "numPr":
      return origin.lists.meaningOf(element);
    case "color":
      return colour(value);
    case "shd":
      return [
        colour(get("fill")),
        ["clear", "nil", undefined].includes(value) ? "" : `${value} ${colour(get("color"))}`,
      ]
        .join(" ")
        .trim();
    case "kern":
      return Number(value) > 0 ? "on" : "";
    case "suppressAutoHyphens":
      return origin.mayHyphenate && !isOn(value) ? "on" : "";
    case "docGrid":
      return (get("type") ?? "default") === "default" ? "" : `${get("type")} ${length(get("linePitch"))}`;
    case "tab":
      return value === "clear" ? "" : `${SYNONYMS[value ?? ""] ?? value} ${get("leader") ?? "none"}`;
    case "vMerge":
      return value ?? "continue";
    case "trHeight":
      return length(value) ? `${length(value)} ${get("hRule") === "exact" ? "exactly" : "at least"}` : "";
    case "tblGrid":
      return element
        .childrenNamed("w:gridCol")
        .map((column) => length(column.attributes["w:w"]))
        .join(" ");
    case "tblLook":
      return LOOKS.filter((look, bit) =>
        get(look) ? isOn(get(look)) : Number.parseInt(value ?? "0", 16) & (0x20 << bit),
      ).join(" ");
    case "cols":
      return Number(get("num") ?? 1) === 1
        ? ""
        : [
            get("num"),
            length(get("space") ?? "720"),
            isOn(get("sep") ?? "0"),
            ...(isOn(get("equalWidth"))
              ? []
              : element.children.map((column) => length(column.attributes["w:w"]))),
          ].join(" ");
    case "footnotePr":
    case "endnotePr":
      return element.children
        .filter((child) => child.attributes["w:val"] !== (name === "footnotePr" ? "decimal" : "lowerRoman"))
        .map((child) => canonical(child))
        .join("");
  }
  if (get("w") !== undefined && get("type") !== undefined)
    return get("type") === "auto" || length(get("w")) === 0 ? "" : `${length(get("w"))} ${get("type")}`;
  if (element.children.length > 0 || Object.keys(element.attributes).length > (value === undefined ? 0 : 1))
    return name === "u" ? `${value} ${colour(get("color"))}`.trim() : canonical(element);
  if (value === undefined || (value === "1" && !NUMERIC.has(name))) return "on";
  return SYNONYMS[value] ?? value;
}

function colour(value = "auto"): string {
  return value === "auto" ? "" : value.toUpperCase();
}
