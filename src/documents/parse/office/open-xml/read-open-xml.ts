import { byName } from "../../markup/flow.ts";
import { textOf } from "../../markup/tree.ts";
import { type ReadContext, type Reading, Unreadable } from "../../reading.ts";
import type { Package } from "../package.ts";
import { Part } from "./part.ts";
import { readSlides } from "./slides.ts";
import { readWord } from "./word.ts";

/** The kinds of part that hold nothing for a reader, or only what is read from another part. */
const HARMLESS = new Set(
  `core-properties extended-properties extendedProperties custom-properties customProperties thumbnail origin
  theme themeOverride styles stylesWithEffects settings webSettings fontTable font numbering printerSettings
  customXml customXmlProps customProperty tags glossaryDocument people person authors commentAuthors classificationlabels
  commentsExtended commentsIds commentsExtensible keyMapCustomizations attachedToolbars extensibility intelligence
  vbaProject wordVbaData webextensiontaskpanes webextension recipientData documenttasks image hdphoto hyperlink
  slide slideLayout slideMaster notesMaster handoutMaster presProps viewProps tableStyles revisionInfo changesInfo
  slideUpdateInfo legacyDocTextInfo vmlDrawing ctrlProp diagramLayout diagramQuickStyle diagramColors diagramDrawing
  chartStyle chartColorStyle sharedStrings calcChain table tableSingleCells queryTable connections xmlMaps externalLink
  pivotTable pivotCacheDefinition slicer slicerCache timeline timelineCache sheetMetadata volatileDependencies
  xlBinaryIndex wsSortMap namedSheetView usernames revisionHeaders FeaturePropertyBag downRev graphicFrameDoc
  rdRichValue rdRichValueStructure rdRichValueTypes richValueRel richStyles rdArray
  rdSupportingPropertyBag rdSupportingPropertyBagStructure documentmetadata presentationmetadata workbookmetadata audio`.split(
    /\s+/,
  ),
);
const PLAIN_NAMES = byName({
  "video media": "a video or sound",

  "oleObject package": "an embedded file",
  control: "a form control",
  model3d: "a 3D model",
  powerPivotData: "a data model",
  legacyDiagramText: "a diagram of Office 2003",
});

/** DOCX, PPTX, XLSX and XLSB, with their templates, their macro-enabled kin and their strict forms. */
export async function readOpenXml(zip: Package, context: ReadContext, bytes?: Buffer): Promise<Reading> {
  const root = new Part(zip, "", context);
  const [main] = root.related("officeDocument");
  if (!main) throw new Unreadable("unsupported", "No parser reads this kind of Office file.");
  if (!main.exists) throw new Unreadable("failed", "The document's main part is missing.");
  const reading = await readMain(main, bytes);
  nameUnreadParts(root);
  const core = zip.xml(root.related("core-properties")[0]?.name ?? "docProps/core.xml");
  const [title, author, created, modified] = ["title", "creator", "created", "modified"].map((name) =>
    textOf(core, name),
  );
  return { ...reading, metadata: { title, author, created, modified } };
}

async function readMain(main: Part, bytes?: Buffer): Promise<Reading> {
  const root = main.name.endsWith(".bin") ? undefined : main.xml();
  if (root?.name === "document") return readWord(main, root);
  if (root?.name === "presentation") return readSlides(main, root);
  if (bytes && /workbook/i.test(root?.name ?? main.name))
    return (await import("../sheets/workbook.ts")).readWorkbook(main, root, bytes);
  throw root
    ? new Unreadable("unsupported", "No parser reads this kind of Office file.")
    : new Unreadable("failed", "The document's content is damaged.");
}

/** Any part that a part which was read refers to must itself be read, or be known as harmless. */
function nameUnreadParts({ zip, context }: Part): void {
  // Of a master, only what a slide shows is read.
  for (const name of ["", ...zip.used].filter((name) => !/\.rels$|\/slide(?:master|layout)s\//.test(name))) {
    for (const { type, target, isExternal } of new Part(zip, name, context).relations.values()) {
      if (isExternal || HARMLESS.has(type)) continue;
      if (!zip.has(target)) context.omit(`the missing part ${target}`);
      else if (!zip.isUsed(target)) context.omit(PLAIN_NAMES.get(type) ?? `the part ${target}`);
    }
  }
}
