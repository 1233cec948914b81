"""Reads a JSON list of Office files, and prints for each the rules of a package that it breaks."""

import json
import posixpath
import sys
import zipfile
from collections import Counter
from urllib.parse import unquote

from lxml import etree

OPEN = "http://schemas.openxmlformats.org"
NS = {
    "a": f"{OPEN}/drawingml/2006/main",
    "mc": f"{OPEN}/markup-compatibility/2006",
    "p": f"{OPEN}/presentationml/2006/main",
    "p14": "http://schemas.microsoft.com/office/powerpoint/2010/main",
    "r": f"{OPEN}/officeDocument/2006/relationships",
    "w": f"{OPEN}/wordprocessingml/2006/main",
    "w14": "http://schemas.microsoft.com/office/word/2010/wordml",
    "wp": f"{OPEN}/drawingml/2006/wordprocessingDrawing",
    "x": f"{OPEN}/spreadsheetml/2006/main",
    "xdr": f"{OPEN}/drawingml/2006/spreadsheetDrawing",
}
FILL = "noFill|solidFill|gradFill|blipFill|pattFill|grpFill"
ONCE = "[not(ancestor::mc:Fallback)]"

# The children of an element, in the schema's order. Names joined by | share a place, and * marks those that may repeat.
ORDER = {
    "x:workbook": "fileVersion fileSharing workbookPr workbookProtection bookViews sheets functionGroups"
    " externalReferences definedNames calcPr oleSize customWorkbookViews pivotCaches webPublishing fileRecoveryPr* extLst",
    "x:worksheet": "sheetPr dimension sheetViews sheetFormatPr cols* sheetData sheetCalcPr sheetProtection"
    " protectedRanges scenarios autoFilter sortState dataConsolidate customSheetViews mergeCells phoneticPr"
    " conditionalFormatting* dataValidations hyperlinks printOptions pageMargins pageSetup headerFooter rowBreaks"
    " colBreaks customProperties cellWatches ignoredErrors drawing legacyDrawing legacyDrawingHF picture oleObjects"
    " controls webPublishItems tableParts extLst",
    "x:styleSheet": "numFmts fonts fills borders cellStyleXfs cellXfs cellStyles dxfs tableStyles colors extLst",
    "x:c": "f v is extLst",
    "w:body": "p|tbl|sdt* sectPr",
    "w:p": "pPr r|hyperlink|ins|del|sdt|fldSimple*",
    "w:r": "rPr t|tab|br|drawing|delText*",
    "w:tbl": "tblPr tblGrid tr*",
    "w:tr": "tblPrEx trPr tc*",
    "w:tc": "tcPr p|tbl*",
    "w:numbering": "numPicBullet* abstractNum* num*",
    "p:presentation": "sldMasterIdLst notesMasterIdLst handoutMasterIdLst sldIdLst sldSz notesSz embeddedFontLst"
    " custShowLst photoAlbum custDataLst kinsoku defaultTextStyle modifyVerifier extLst",
    "p:sld": "cSld clrMapOvr transition timing extLst",
    "p:cSld": "bg spTree custDataLst controls extLst",
    "p:spTree": "nvGrpSpPr grpSpPr sp|grpSp|graphicFrame|cxnSp|pic|contentPart* extLst",
    "p:sp": "nvSpPr spPr style txBody extLst",
    "p:pic": "nvPicPr blipFill spPr style extLst",
    "p:graphicFrame": "nvGraphicFramePr xfrm graphic extLst",
    "p:spPr": f"xfrm custGeom|prstGeom {FILL} ln effectLst|effectDag scene3d sp3d extLst",
    "p:txBody": "bodyPr lstStyle p*",
    "a:txBody": "bodyPr lstStyle p*",
    "a:p": "pPr r|br|fld* endParaRPr",
    "a:rPr": f"ln {FILL} effectLst highlight latin ea cs sym hlinkClick extLst",
    "a:tbl": "tblPr tblGrid tr*",
    "a:tc": "txBody tcPr extLst",
}

# Within one part, each of these selects values that must all differ.
UNIQUE = [
    "/x:workbook/x:sheets/x:sheet/@sheetId",
    "/x:workbook/x:sheets/x:sheet/@name",
    "/x:worksheet/x:sheetData/x:row/@r",
    "/x:worksheet/x:sheetData/x:row/x:c/@r",
    f"//xdr:cNvPr{ONCE}/@id",
    f"//wp:docPr{ONCE}/@id",
    f"//w:bookmarkStart{ONCE}/@w:id",
    f"//w:p{ONCE}/@w14:paraId",
    "/*/w:comment/@w:id",
    "/*/w:footnote/@w:id",
    "/*/w:endnote/@w:id",
    "/*/w:style/@w:styleId",
    "/*/w:num/@w:numId",
    "/*/w:abstractNum/@w:abstractNumId",
    "//p:sldId/@id",
    "//p:sldId/@r:id",
    "//p14:section//p14:sldId/@id",
    f"//p:cNvPr{ONCE}/@id",
]

# Within one part, the first path's values must be among the second's.
REFERENCES = [
    ("//p14:section//p14:sldId/@id", "//p:sldId/@id"),
    ("//p:sldId[//p14:section]/@id", "//p14:section//p14:sldId/@id"),
    ("//p:spTgt/@spid | //p:bldP/@spid | //p:cxnSp//a:stCxn/@id | //p:cxnSp//a:endCxn/@id", "//p:cNvPr/@id"),
]

# Each of these selects elements that must not exist.
FORBIDDEN = [
    "//p:txBody[not(a:p)]",
    "//a:tc/a:txBody[not(a:p)]",
    "//a:tr[count(a:tc) != count(../a:tblGrid/a:gridCol)]",
    "//w:tc[not(.//w:p)]",
]


def repeated(values):
    return [value for value, count in Counter(values).items() if count > 1]


def order_faults(root):
    for name, order in ORDER.items():
        places = {
            child: (place, names.endswith("*"))
            for place, names in enumerate(order.split())
            for child in names.rstrip("*").split("|")
        }
        for parent in root.xpath(f"//{name}", namespaces=NS):
            last = -1
            for child in parent.iterchildren(etree.Element):
                local = etree.QName(child).localname
                if local in places:
                    place, may_repeat = places[local]
                    if place < last or (place == last and not may_repeat):
                        yield f"{local} is out of order in {name}"
                    last = place


def xml_faults(root, relationship_ids):
    select = lambda path: root.xpath(path, namespaces=NS)
    yield from order_faults(root)
    yield from (f"{path} repeats {value}" for path in UNIQUE for value in repeated(select(path)))
    for uses, targets in REFERENCES:
        yield from (f"{uses} names {value}, which is missing" for value in set(select(uses)) - set(select(targets)))
    yield from (f"has {path}" for path in FORBIDDEN if select(path))
    yield from (f"uses the missing relationship {id}" for id in set(select("//@r:*")) - relationship_ids - {""})
    for value in select("//@mc:Ignorable | //mc:Choice/@Requires"):
        yield from (f"{prefix} is not declared" for prefix in value.split() if prefix not in value.getparent().nsmap)


def faults(path):
    archive = zipfile.ZipFile(path)
    names = [name for name in archive.namelist() if not name.endswith("/")]
    yield from (f"two parts are named {name}" for name in repeated(name.lower() for name in names))
    declared = [
        ((entry.get("PartName") or entry.get("Extension")).lower(), entry.get("ContentType"))
        for entry in etree.fromstring(archive.read("[Content_Types].xml"))
    ]
    types = dict(declared)
    yield from (f"{key} has two content types" for key in repeated(key for key, _ in declared))
    present = {f"/{name.lower()}" for name in names}
    yield from (f"{key} has a content type, and is missing" for key in types if key[0] == "/" and key not in present)

    reached = set()
    parts = [name for name in names if name != "[Content_Types].xml"]
    for name in ["", *parts]:
        folder, file = posixpath.split(name)
        listing = posixpath.join(folder, "_rels", f"{file}.rels")
        relationships = list(etree.fromstring(archive.read(listing))) if listing in names else []
        ids = [relationship.get("Id") for relationship in relationships]
        yield from (f"{name} has two relationships {id}" for id in repeated(ids))
        reached.add(f"/{listing.lower()}")
        for relationship in relationships:
            if relationship.get("TargetMode") != "External" and not relationship.get("Target").startswith("#"):
                target = posixpath.normpath(posixpath.join("/", folder, relationship.get("Target"))).lower()
                reached |= {target, unquote(target)}
                if not {target, unquote(target)} & present:
                    yield f"{name} refers to {target}, which is missing"
        if not name:
            continue
        content = archive.read(name)
        content_type = types.get(f"/{name.lower()}") or types.get(name.lower().rpartition(".")[2])
        if not content_type:
            yield f"{name} has no content type"
        elif content_type.endswith(("+xml", "/xml")):
            try:
                yield from (f"{name}: {fault}" for fault in xml_faults(etree.fromstring(content), set(ids)))
            except etree.XMLSyntaxError as error:
                yield f"{name} is malformed: {error}"
    yield from (f"nothing refers to {name}" for name in parts if f"/{name.lower()}" not in reached)


if __name__ == "__main__":
    json.dump([sorted(set(faults(path))) for path in json.load(sys.stdin)], sys.stdout)
