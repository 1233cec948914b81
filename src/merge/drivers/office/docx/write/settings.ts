import { groupBy } from "../../../../../collections/group-by.ts";
import { writeElement } from "../../write-xml.ts";
import type { Setting } from "../format.ts";

const EDGES = "top left start bottom right end insideH insideV between bar tl2br tr2bl";
const TABLE = `tblStyle tblpPr tblOverlap bidiVisual tblStyleRowBandSize tblStyleColBandSize tblW jc tblCellSpacing tblInd
  tblBorders shd tblLayout tblCellMar tblLook tblCaption tblDescription * tblPrChange tblPrExChange`;

/** The order of each element's children in the schema, which Word insists on. Any others go at the `*`. */
const ORDERS = new Map(
  Object.entries({
    "": `name aliases basedOn next link autoRedefine hidden uiPriority semiHidden unhideWhenUsed qFormat locked personal
      personalCompose personalReply pPr rPr tblPr tblGrid tblPrEx trPr tcPr *`,
    pPr: `pStyle keepNext keepLines pageBreakBefore framePr widowControl numPr suppressLineNumbers pBdr shd tabs
      suppressAutoHyphens kinsoku wordWrap overflowPunct topLinePunct autoSpaceDE autoSpaceDN bidi adjustRightInd
      snapToGrid spacing ind contextualSpacing mirrorIndents suppressOverlap jc textDirection textAlignment
      textboxTightWrap outlineLvl divId * rPr sectPr pPrChange`,
    rPr: `ins del moveFrom moveTo rStyle rFonts b bCs i iCs caps smallCaps strike dstrike outline shadow emboss imprint
      noProof snapToGrid vanish webHidden color spacing w kern position sz szCs highlight u effect bdr shd fitText
      vertAlign rtl cs em lang eastAsianLayout specVanish oMath * rPrChange`,
    tblPr: TABLE,
    tblPrEx: TABLE,
    trPr: "* ins del trPrChange",
    tcPr: `tcW gridSpan hMerge vMerge tcBorders shd noWrap tcMar textDirection tcFitText vAlign hideMark headers *
      cellIns cellDel cellMerge tcPrChange`,
    sectPr: `footnotePr endnotePr type pgSz pgMar paperSrc pgBorders lnNumType pgNumType cols formProt vAlign noEndnote
      titlePg textDirection bidi rtlGutter docGrid printerSettings * sectPrChange`,
  }).map(([name, order]) => [name && `w:${name}`, orderOf(order)]),
);
const EDGE_ORDER = orderOf(`${EDGES} *`);

export function orderOf(names: string): string[] {
  return names.split(/\s+/).map((name) => `w:${name}`);
}

/** The property elements that hold these settings. `xmlOf` gives a whole element the ids that it needs. */
export function writeSettings(settings: Setting[], xmlOf: (setting: Setting) => string, depth = 0): string {
  const order = ORDERS.get(settings[0]?.path[depth - 1] ?? "") ?? EDGE_ORDER;
  const rankOf = (name: string) => order.indexOf(order.includes(name) ? name : "w:*");
  const inside = settings.filter(({ path, xml }) => path.length > depth || xml);
  const nameOf = ({ path, xml = "" }: Setting) => path[depth] ?? (/^<([^\s/>]+)/.exec(xml)?.[1] as string);
  return [...groupBy(inside, nameOf)]
    .sort(([a], [b]) => rankOf(a) - rankOf(b))
    .map(([name, group]) => {
      if (group[0]?.path.length === depth) return group.map(xmlOf).join("");
      const own = group.filter(({ path }) => path.length === depth + 1).map(({ attributes }) => attributes);
      return writeElement(name, Object.assign({}, ...own), writeSettings(group, xmlOf, depth + 1));
    })
    .join("");
}
