import type { Report } from "../../../../engine/node.ts";
import { allSides, mapSides, type Side, type Sides } from "../../../../sides.ts";
import { canonical } from "../../canonical.ts";
import type { XmlElement } from "../../xml.ts";
import { isOn } from "../read/elements.ts";
import type { Version } from "../read/version.ts";
import { orderOf } from "../write/settings.ts";

/** A part whose children each set one thing about the whole document. */
interface PropertyList {
  type: string;
  isOfPackage: boolean;
  /** What a reader calls a child. Undefined for one that programs set by themselves. */
  nameOf(element: XmlElement): string | undefined;
  /** Empty for the default. */
  meaningOf(element: XmlElement): string;
  /** Whether LibreOffice keeps it. */
  isKept(element: XmlElement): boolean;
  order?: string[];
}

/** The merged value of each property that a writer changed, and the version that it is from. */
export type PropertyChanges = { list: PropertyList; name: string; origin: Version }[];

const BY_PROGRAM =
  /^(w:(rsids|zoom|view|proofState|activeWritingStyle|(hdr)?[sS]hapeDefaults|(foot|end)notePr|stylePane.*)|w1\d:.*)$/;

const LISTS: PropertyList[] = [
  {
    type: "core-properties",
    isOfPackage: true,
    nameOf: ({ name }) =>
      /:(title|subject|creator|keywords|description|category|contentStatus|identifier|version)$/
        .exec(name)?.[1]
        ?.replace(/^/, "the property "),
    // LibreOffice drops the commas between keywords.
    meaningOf: ({ name, text }) => (name.endsWith(":keywords") ? text.replace(/[,;\s]+/g, " ") : text).trim(),
    isKept: ({ name }) => /title|subject|creator|keywords|description/.test(name),
  },
  {
    type: "custom-properties",
    isOfPackage: true,
    nameOf: ({ attributes: { name = "" } }) =>
      /^(AppVersion|DocSecurity|HyperlinksChanged|LinksUpToDate|ScaleCrop|ShareDoc|Company)$/.test(name)
        ? undefined
        : `the property ${JSON.stringify(name)}`,
    meaningOf: ({ children }) => children[0]?.text ?? "",
    isKept: () => true,
  },
  {
    type: "settings",
    isOfPackage: false,
    nameOf: ({ name }) =>
      BY_PROGRAM.test(name)
        ? undefined
        : `the setting ${name === "w:trackRevisions" ? "Track Changes" : name.replace(/^\w+:/, "")}`,
    meaningOf(element) {
      const { "w:val": value = "1", ...others } = element.attributes;
      if (element.name === "w:documentProtection")
        return isOn(others["w:enforcement"] ?? "0")
          ? `${others["w:edit"]} ${others["w:hash"] ?? others["w:hashValue"] ?? ""}`
          : "";
      if (element.children.length > 0 || Object.keys(others).length > 0) return canonical(element);
      return isOn(value) ? value.replace(/^(1|true)$/, "on") : "";
    },
    isKept: ({ name }) =>
      /^w:(trackRevisions|evenAndOddHeaders|mirrorMargins|documentProtection|gutterAtTop|defaultTabStop)$/.test(
        name,
      ),
    order:
      orderOf(`writeProtection view zoom removePersonalInformation removeDateAndTime doNotDisplayPageBoundaries
      displayBackgroundShape printPostScriptOverText printFractionalCharacterWidth printFormsData embedTrueTypeFonts
      embedSystemFonts saveSubsetFonts saveFormsData mirrorMargins alignBordersAndEdges bordersDoNotSurroundHeader
      bordersDoNotSurroundFooter gutterAtTop hideSpellingErrors hideGrammaticalErrors activeWritingStyle proofState
      formsDesign attachedTemplate linkStyles stylePaneFormatFilter stylePaneSortMethod documentType mailMerge
      revisionView trackRevisions doNotTrackMoves doNotTrackFormatting documentProtection autoFormatOverride
      styleLockTheme styleLockQFSet defaultTabStop autoHyphenation consecutiveHyphenLimit hyphenationZone
      doNotHyphenateCaps showEnvelope summaryLength clickAndTypeStyle defaultTableStyle evenAndOddHeaders`),
  },
];

/** Merges the document's properties and settings one by one. */
export function mergeProperties(
  versions: Sides<Version>,
  reportAt: (where: string) => Report,
): PropertyChanges {
  return LISTS.flatMap((list) => {
    const all = mapSides(versions, (version) => childrenOf(list, version));
    return [...new Set(allSides(all).flatMap((children) => [...children.keys()]))].flatMap((name) => {
      const isKept = list.isKept(
        allSides(all)
          .map((children) => children.get(name))
          .find(Boolean) as XmlElement,
      );
      const values = mapSides(all, (children, side) => {
        const element = (versions[side].isConverted && !isKept ? all.base : children).get(name);
        return (element && list.meaningOf(element)) || null;
      });
      const report = reportAt(name);
      if (values.theirs !== values.base) report.edit("", values.base, values.theirs);
      if (values.theirs === values.mine) return [];
      const side: Side =
        values.theirs === values.base
          ? "mine"
          : values.mine === values.base
            ? "theirs"
            : report.clash("", values);
      return { list, name, origin: versions[side] };
    });
  });
}

/** Whether a change can be made in another version's part. Only the first settings have their place listed here. */
export function canBeCarried({ list, name, origin }: PropertyChanges[number]): boolean {
  const element = childrenOf(list, origin).get(name);
  return !element || !list.order || (list.order.includes(element.name) && !element.source.includes(" r:"));
}

/** What a version has for a changed property. */
export function propertyIn(version: Version, { list, name }: PropertyChanges[number]): string {
  const element = childrenOf(list, version).get(name);
  return element ? list.meaningOf(element) : "";
}

export function partOf({ type, isOfPackage }: PropertyList, { pkg }: Version): string | undefined {
  return pkg.related(isOfPackage ? "" : pkg.main, type)[0];
}

export function childrenOf(list: PropertyList, version: Version): Map<string, XmlElement> {
  const part = partOf(list, version);
  const children = part ? version.pkg.xml(part).children : [];
  return new Map(
    children.flatMap((child) => (list.nameOf(child) ? [[list.nameOf(child) as string, child] as const] : [])),
  );
}
