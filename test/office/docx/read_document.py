"""Reads Word documents with python-docx into plain facts. It shares no code with the driver."""

import json
import re
import sys

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

OFF = ("0", "false", "none", "auto", "000000")
MARKS = {"w:b": "b", "w:i": "i", "w:u": "u", "w:strike": "s", "w:highlight": "mark", "w:color": "colour"}
TRACKED = {qn("w:ins"): "ins", qn("w:del"): "del"}
ALIGNMENTS = {"center": "centred", "right": "right", "end": "right"}


def value(element, path):
    found = None if element is None else element.find("/".join(qn(name) for name in path.split("/")))
    return None if found is None else found.get(qn("w:val"), "on")


def root_of(part):
    return part.element if hasattr(part, "element") else parse_xml(part.blob)


class Reader:
    def __init__(self, path):
        self.document = docx.Document(path)
        self.styles = {style.style_id: style for style in self.document.styles}
        self.parts = {
            relationship.reltype.rpartition("/")[2]: relationship.target_part
            for relationship in self.document.part.rels.values()
            if not relationship.is_external
        }

    def facts(self):
        document = self.document
        section = document.sections[0]
        return {
            "body": self.blocks(document.element.body, document.part),
            "header": self.margin_text(section.header),
            "footer": self.margin_text(section.footer),
            "title": document.core_properties.title,
            "margins": [round(one.top_margin.mm) for one in document.sections if one.top_margin],
            "sizes": {name: self.size_of(name) for name in ("Heading 1", "Heading 2")},
        }

    def size_of(self, name):
        sizes = (style.font.size for style in self.styles.values() if style.name == name)
        return next((size.pt for size in sizes if size), None)

    def margin_text(self, header):
        return "" if header.is_linked_to_previous else self.words(header._element, header.part)

    def words(self, story, part):
        return "\n".join(map(str, self.blocks(story, part))).strip()

    def blocks(self, parent, part):
        found = []
        for child in parent:
            if child.tag == qn("w:p"):
                found.append(self.paragraph(child, part))
            elif child.tag == qn("w:tbl"):
                rows = child.iterfind(qn("w:tr"))
                found.append([[self.cell(cell, part) for cell in row.iterfind(qn("w:tc"))] for row in rows])
            elif child.tag == qn("w:sdt"):
                found += self.blocks(child.find(qn("w:sdtContent")), part)
        return found

    def cell(self, cell, part):
        shading = cell.find(f"{qn('w:tcPr')}/{qn('w:shd')}")
        is_shaded = shading is not None and shading.get(qn("w:fill"), "").upper() == "FFEE00"
        return "(shaded) " * is_shaded + self.words(cell, part)

    def paragraph(self, paragraph, part):
        style = self.styles.get(value(paragraph, "w:pPr/w:pStyle"))
        name = style.name if style and not re.search("^normal|note|annotation|comment|header|footer", style.name, re.I) else None
        traits = [name, ALIGNMENTS.get(value(paragraph, "w:pPr/w:jc"))]
        if not style or value(style.element, "w:pPr/w:numPr") is None:
            traits.append(self.numbering(paragraph))
        text, before = "", []
        for tags, piece in [*self.pieces(paragraph, part, []), ([], "")]:
            if tags != before:
                text += "".join(f"</{tag.split()[0]}>" for tag in reversed(before)) + "".join(f"<{tag}>" for tag in tags)
            text, before = text + piece, tags
        return "".join(f"({trait}) " for trait in traits if trait) + text

    def numbering(self, paragraph):
        number = value(paragraph, "w:pPr/w:numPr/w:numId")
        if number in (None, "0"):
            return None
        level = value(paragraph, "w:pPr/w:numPr/w:ilvl") or "0"
        abstract = f"w:abstractNum[@w:abstractNumId = ../w:num[@w:numId={number}]/w:abstractNumId/@w:val]"
        kinds = root_of(self.parts["numbering"]).xpath(f"{abstract}/w:lvl[@w:ilvl={level}]//w:numFmt/@w:val")
        return f"{''.join(kinds[-1:])} {int(level) + 1}"

    def pieces(self, parent, part, tags):
        for child in parent:
            if child.tag == qn("w:r"):
                marks = [tag for name, tag in MARKS.items() if (value(child, f"w:rPr/{name}") or "0") not in OFF]
                for item in child:
                    if item.tag in (qn("w:t"), qn("w:delText")) and item.text:
                        yield tags + marks, item.text
                    elif shown := self.object(item, part):
                        yield [], shown
            elif child.tag in TRACKED:
                yield from self.pieces(child, part, [*tags, TRACKED[child.tag]])
            elif child.tag == qn("w:hyperlink") and child.get(qn("r:id")):
                yield from self.pieces(child, part, [*tags, f"a {part.rels[child.get(qn('r:id'))].target_ref}"])
            elif child.tag == qn("w:bookmarkStart") and child.get(qn("w:name")).startswith("mark"):
                yield [], f"[bookmark {child.get(qn('w:name'))}]"
            elif child.tag != qn("w:pPr"):
                yield from self.pieces(child, part, tags)

    def object(self, item, part):
        for kind in ("footnote", "endnote", "comment"):
            if item.tag == qn(f"w:{kind}Reference"):
                notes = self.parts[f"{kind}s"]
                (note,) = (one for one in root_of(notes) if one.get(qn("w:id")) == item.get(qn("w:id")))
                return f"[{kind}: {self.words(note, notes)}]"
        for box in item.iter(qn("w:txbxContent")):
            return f"[text box: {self.words(box, part)}]"
        for picture in item.iter(qn("a:blip")):
            image = getattr(part.related_parts[picture.get(qn("r:embed"))], "image", None)
            return f"[picture {image.px_width}x{image.px_height}]" if image else "[picture]"
        if item.tag == qn("w:br"):
            return "[page break]" if item.get(qn("w:type")) == "page" else "\n"
        return "\t" if item.tag == qn("w:tab") else ""


def read(path):
    return Reader(path).facts()


if __name__ == "__main__":
    json.dump([read(path) for path in json.load(sys.stdin)], sys.stdout)
