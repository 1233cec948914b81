import { FILLS } from "../drawing/theme.ts";
import {
  inserting,
  insertingChild,
  replacing,
  settingAttributes,
  splice,
  writeElement,
} from "../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../xml.ts";
import type { Slot } from "./model.ts";

export const SHAPES = [
  "p:sp",
  "p:grpSp",
  "p:graphicFrame",
  "p:cxnSp",
  "p:pic",
  "p:contentPart",
  "mc:AlternateContent",
];

const DRAWN = `a:xfrm a:custGeom a:prstGeom ${FILLS.join(" ")} a:ln a:effectLst a:effectDag a:scene3d a:sp3d a:extLst`;
const GROUPED = `p:nvGrpSpPr p:grpSpPr ${SHAPES.join(" ")} p:extLst`;

/** The children of an element in the schema's order. Where an element is not listed, a new child goes last. */
const ORDER: Record<string, string> = {
  "p:presentation":
    "p:sldMasterIdLst p:notesMasterIdLst p:handoutMasterIdLst p:sldIdLst p:sldSz p:notesSz p:smartTags p:embeddedFontLst " +
    "p:custShowLst p:photoAlbum p:custDataLst p:kinsoku p:defaultTextStyle p:modifyVerifier p:extLst",
  "p:sld": "p:cSld p:clrMapOvr p:transition mc:AlternateContent p:timing p:extLst",
  "p:cSld": "p:bg p:spTree p:custDataLst p:controls p:extLst",
  "p:spTree": GROUPED,
  "p:grpSp": GROUPED,
  "p:sp": "p:nvSpPr p:spPr p:style p:txBody p:extLst",
  "p:cxnSp": "p:nvCxnSpPr p:spPr p:style p:extLst",
  "p:pic": "p:nvPicPr p:blipFill p:spPr p:style p:extLst",
  "p:graphicFrame": "p:nvGraphicFramePr p:xfrm a:graphic p:extLst",
  "p:cNvPr": "a:hlinkClick a:hlinkHover a:extLst",
  "p:cNvCxnSpPr": "a:cxnSpLocks a:stCxn a:endCxn a:extLst",
  "p:blipFill": "a:blip a:srcRect a:tile a:stretch",
  "p:spPr": DRAWN,
  "p:grpSpPr": DRAWN,
  "p:txBody": "a:bodyPr a:lstStyle a:p",
  "a:txBody": "a:bodyPr a:lstStyle a:p",
  "a:r": "a:rPr a:t",
  "a:fld": "a:rPr a:pPr a:t",
  "a:tbl": "a:tblPr a:tblGrid a:tr",
  "a:tr": "a:tc a:extLst",
  "a:tc": "a:txBody a:tcPr a:extLst",
  "a:tcPr": `a:lnL a:lnR a:lnT a:lnB a:lnTlToBr a:lnBlToTr a:cell3D ${FILLS.join(" ")} a:headers a:extLst`,
  "c:chart":
    "c:title c:autoTitleDeleted c:pivotFmts c:view3D c:floor c:sideWall c:backWall c:plotArea c:legend c:plotVisOnly " +
    "c:dispBlanksAs c:showDLblsOverMax c:extLst",
};

export function elementAt(root: XmlElement | undefined, path: Slot["path"]): XmlElement | undefined {
  return path.reduce((at, step) => (typeof step === "number" ? at?.children[step] : at?.child(step)), root);
}

export function childrenIn(root: XmlElement | undefined, { path, children = [] }: Slot): XmlElement[] {
  return elementAt(root, path)?.children.filter(({ name }) => children.includes(name)) ?? [];
}

export function attributesIn(root: XmlElement, { path, attributes = [] }: Slot): Attributes {
  const holder = elementAt(root, path);
  return Object.fromEntries(attributes.map((name) => [name, holder?.attributes[name]]));
}

export function sourceOf(elements: XmlElement[]): string {
  return elements.map(({ source }) => source).join("");
}

/** Returns an element's XML with other content in a slot. The elements on the way to the slot are added if need be. */
export function fillSlot(xml: string, slot: Slot, content: string, attributes: Attributes = {}): string {
  const root = parseXml(xml);
  const holder = elementAt(root, slot.path);
  if (!holder) {
    if (!content && !Object.values(attributes).some(Boolean)) return xml;
    const name = String(slot.path.at(-1));
    const empty = writeElement(name, {}, name.endsWith(":txBody") ? "<a:bodyPr/>" : "");
    const withHolder = fillSlot(xml, { path: slot.path.slice(0, -1), children: [name] }, empty);
    return fillSlot(withHolder, slot, content, attributes);
  }
  if (Object.entries(attributes).some(([name, value]) => holder.attributes[name] !== value))
    return fillSlot(splice(xml, [settingAttributes(holder, attributes)]), slot, content);
  const old = childrenIn(root, slot);
  const order = ORDER[holder.name]?.split(" ") ?? [];
  const splices = old.map((child) => replacing(child, ""));
  if (old[0]) splices.push(inserting(old[0].start, content));
  else if (content) splices.push(insertingChild(holder, slot.children?.[0] ?? "", content, order));
  return splice(xml, splices);
}

export function hasFont({ name }: XmlElement): boolean {
  return name === "a:r" || name === "a:fld";
}

/** A run with another `a:rPr`. */
export function withFont(run: XmlElement, font: string): string {
  return hasFont(run) ? fillSlot(run.source, { path: [], children: ["a:rPr"] }, font) : run.source;
}
