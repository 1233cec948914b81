/** By the name of a setting's element, or of one around it. */
const NAMES: Record<string, string> = {
  b: "bold",
  bCs: "bold",
  i: "italic",
  iCs: "italic",
  u: "underline",
  strike: "strikethrough",
  dstrike: "double strikethrough",
  vanish: "hidden",
  sz: "size",
  szCs: "size",
  rFonts: "font",
  color: "colour",
  lang: "language",
  shd: "shading",
  vertAlign: "position",
  pStyle: "style",
  rStyle: "style",
  tblStyle: "style",
  basedOn: "parent style",
  jc: "alignment",
  vAlign: "vertical alignment",
  ind: "indent",
  tblInd: "indent",
  numPr: "list",
  kern: "kerning",
  suppressAutoHyphens: "hyphenation",
  kinsoku: "Asian line breaking",
  overflowPunct: "hanging punctuation",
  autoSpaceDE: "space around Asian text",
  docGrid: "text grid",
  next: "following style",
  keepNext: "keep with next",
  outlineLvl: "outline level",
  pBdr: "border",
  tcBorders: "border",
  tblBorders: "border",
  pgBorders: "page border",
  tcMar: "cell margin",
  tblCellMar: "cell margin",
  tblW: "width",
  tcW: "width",
  tblGrid: "column widths",
  tblLook: "style options",
  tblHeader: "repeated header",
  trHeight: "height",
  gridSpan: "merged columns",
  vMerge: "merged rows",
  sectPr: "section break",
  pgSz: "page",
  pgMar: "page margin",
  cols: "columns",
  titlePg: "different first page",
  pgNumType: "page numbers",
  ins: "tracked insertion",
  del: "tracked deletion",
  pPrChange: "tracked formatting",
  rPrChange: "tracked formatting",
};

/** Lengths in twentieths of a point. */
const IN_TWIPS = /(pgMar@.*|pgSz@[wh]|ind@(left|right|firstLine)|spacing@(before|after))$/;
const ATTRIBUTES: Record<string, string> = {
  w: "width",
  h: "height",
  orient: "orientation",
  firstLine: "first line",
};

/** Such as `indent left` for `pPr/ind@left`. */
export function nameOfSetting(key: string): string {
  const [first = "", ...rest] = key
    .split(/[/@]/)
    .filter((name, at, all) => !name.endsWith("Pr") || at === all.length - 1);
  const name = NAMES[first] ?? first.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
  return first === "rFonts" || first === "lang"
    ? name
    : [name, ...rest.map((part) => ATTRIBUTES[part] ?? part)].join(" ");
}

export function describeSetting({ key, meaning }: { key: string; meaning: string }): string {
  const name = nameOfSetting(key);
  if (/\/sz(Cs)?$/.test(key)) return `${name} ${Number(meaning) / 2}`;
  if (IN_TWIPS.test(key)) return `${name} ${Number(meaning) / 20} pt`;
  return meaning === "on" ? name : `${name} ${meaning.split("\n")[0] || "off"}`;
}
