"""Edits Word documents with python-docx. An edit names its place by words that the document had when it was opened."""

import io
import json
import random
import sys
from copy import deepcopy

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH, WD_BREAK
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import PartFactory, XmlPart
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from docx.shared import Mm, Pt, RGBColor
from docx.table import Table, _Cell
from docx.text.paragraph import Paragraph
from docx.text.run import Run
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

PartFactory.part_type_for[CONTENT_TYPE.WML_FOOTNOTES] = XmlPart
SHAPE = "http://schemas.microsoft.com/office/word/2010/wordprocessingShape"
RUNS = "./w:r[w:t] | ./w:ins/w:r[w:t] | ./w:hyperlink/w:r[w:t]"


def xml(text):
    return parse_xml(f"<w:body {nsdecls('w', 'r')}>{text}</w:body>")[0]


def text_of(paragraph):
    return "".join(run.text for run in paragraph.xpath(RUNS))


def split_at(paragraph, offset):
    for run in paragraph.xpath(RUNS):
        text = run.text
        if 0 < offset < len(text):
            run.addnext(deepcopy(run))
            run.text, run.getnext().text = text[:offset], text[offset:]
        offset -= len(text)


def runs_between(paragraph, start, end):
    split_at(paragraph, start)
    split_at(paragraph, end)
    offset, found = 0, []
    for run in paragraph.xpath(RUNS):
        if start <= offset < end:
            found.append(run)
        offset += len(run.text)
    return found


def remove(*elements):
    for element in elements:
        element.getparent().remove(element)


class Editor:
    def __init__(self, path=None):
        self.document = docx.Document(path)
        self.body = self.document.element.body
        self.index()

    def index(self):
        roots = [self.body, *(part.element for part in self.parts("footnotes") + self.parts("comments"))]
        self.texts = {p: text_of(p) for root in roots for p in root.iter(qn("w:p"))}
        self.cells = {row: list(row.tc_lst) for row in self.body.iter(qn("w:tr"))}
        self.row_of = {p: row for row in self.cells for p in row.iter(qn("w:p"))}
        self.rows = {table: list(table.tr_lst) for table in self.body.iter(qn("w:tbl"))}
        # What was last added after each element, so that additions at one place keep their order.
        self.last_after = {}

    def parts(self, kind):
        return [one.target_part for one in self.document.part.rels.values() if one.reltype.endswith(f"/{kind}")]

    def find(self, where):
        exact = [p for p, text in self.texts.items() if text == where]
        (found,) = exact or [p for p, text in self.texts.items() if where in text]
        return found

    def paragraph(self, where):
        return Paragraph(self.find(where), self.document._body)

    def style(self, name):
        """python-docx does not find the headings under the names that LibreOffice gives them."""
        return next((style for style in self.document.styles if style.name == name), None)

    def runs(self, where, words=None):
        paragraph = self.find(where)
        text = text_of(paragraph)
        start = text.index(words or where, max(text.find(where), 0))
        return runs_between(paragraph, start, start + len(words or where))

    def put_after(self, anchor, element):
        self.last_after.get(anchor, anchor).addnext(element)
        self.last_after[anchor] = element

    def fresh_id(self):
        return 1 + max(map(int, self.body.xpath("//@w:id")), default=0)

    # Sentences

    def replace(self, where, old, new):
        first, *rest = self.runs(where, old)
        first.text = new
        remove(*rest)

    def retype(self, where, text):
        self.paragraph(where).text = text

    def add_sentence(self, where, text):
        last = self.runs(where)[-1]
        added = deepcopy(last)
        added.text = f" {text}"
        self.put_after(last, added)

    def delete_sentence(self, where):
        is_first = text_of(self.find(where)).startswith(where)
        remove(*self.runs(where, f"{where} ") if is_first else self.runs(f" {where}"))

    def format(self, where, words, mark):
        for run in self.runs(where, words):
            font = Run(run, None).font
            if mark == "colour":
                font.color.rgb = RGBColor(200, 0, 0)
            else:
                setattr(font, mark, True)

    def link(self, where, words, address):
        id = self.document.part.relate_to(address, RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
        self.wrap(self.runs(where, words), f'<w:hyperlink r:id="{id}"/>')

    def wrap(self, runs, tag):
        wrapper = xml(tag)
        runs[0].addprevious(wrapper)
        wrapper.extend(runs)
        return wrapper

    def track(self, where, old, new):
        runs, id = self.runs(where, old), self.fresh_id()
        added = deepcopy(runs[0])
        added.text = new
        signed = 'w:author="Editor" w:date="2026-03-02T10:00:00Z"'
        self.wrap(runs, f'<w:del w:id="{id}" {signed}/>').addnext(added)
        self.wrap([added], f'<w:ins w:id="{id + 1}" {signed}/>')
        for run in runs:
            for text in run.iter(qn("w:t")):
                text.tag = qn("w:delText")

    def accept(self, where):
        paragraph = self.find(where)
        remove(*paragraph.xpath("./w:del"))
        for inserted in paragraph.xpath("./w:ins"):
            for run in list(inserted):
                inserted.addprevious(run)
            remove(inserted)

    def bookmark(self, where, words, name):
        runs, id = self.runs(where, words), self.fresh_id()
        runs[0].addprevious(xml(f'<w:bookmarkStart w:id="{id}" w:name="{name}"/>'))
        runs[-1].addnext(xml(f'<w:bookmarkEnd w:id="{id}"/>'))

    def comment(self, where, words, text, author="Reviewer"):
        self.document.add_comment([Run(run, self.paragraph(where)) for run in self.runs(where, words)], text, author)

    def delete_comment(self, where):
        comment = self.find(where).getparent()
        remove(comment, *self.body.xpath(f"//*[starts-with(name(), 'w:comment')][@w:id={comment.id}]"))

    def footnote(self, where, text):
        if not self.parts("footnotes"):
            lines = "".join(
                f'<w:footnote w:type="{kind}" w:id="{id}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
                for id, kind in enumerate(["separator", "continuationSeparator"])
            )
            root = parse_xml(f"<w:footnotes {nsdecls('w')}>{lines}</w:footnotes>")
            part = XmlPart(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, root, self.document.part.package)
            self.document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
        notes = self.parts("footnotes")[0].element
        id = 1 + max(int(note.get(qn("w:id"))) for note in notes)
        notes.append(xml(f'<w:footnote w:id="{id}"><w:p><w:r><w:footnoteRef/></w:r><w:r><w:t>{text}</w:t></w:r></w:p></w:footnote>'))
        raised = '<w:rPr><w:vertAlign w:val="superscript"/></w:rPr>'
        self.runs(where)[-1].addnext(xml(f'<w:r>{raised}<w:footnoteReference w:id="{id}"/></w:r>'))

    def order_footnotes(self):
        """LibreOffice goes by the order of the notes, and not by their ids."""
        for part in self.parts("footnotes"):
            notes = {note.get(qn("w:id")): note for note in part.element if note.get(qn("w:type")) is None}
            remove(*notes.values())
            first = 1 + max((int(line.get(qn("w:id"))) for line in part.element), default=0)
            for id, reference in enumerate(self.body.iter(qn("w:footnoteReference")), first):
                part.element.append(notes[reference.get(qn("w:id"))])
                for element in (reference, part.element[-1]):
                    element.set(qn("w:id"), str(id))

    # Paragraphs

    def add_paragraph(self, after, text, style=None):
        """By default in the style and the list of the paragraph before it, unless that is a heading. No place means the end."""
        paragraph = self.document.add_paragraph(text, style and self.style(style))
        if after:
            before = self.paragraph(after)
            if not style and before.style.name.startswith("List"):
                paragraph.style = before.style
                paragraph._p.pPr.extend(map(deepcopy, before._p.xpath("./w:pPr/w:numPr")))
            self.put_after(before._p, paragraph._p)
        return paragraph

    def delete(self, where, with_blank=False):
        paragraph = self.find(where)
        remove(paragraph, *[paragraph.getnext()] * with_blank)

    def move(self, places, after, with_blank=False):
        for paragraph in map(self.find, places):
            added = [self.last_after[paragraph]] if paragraph in self.last_after and len(places) > 1 else []
            for moved in [paragraph.getnext()] * with_blank + [paragraph] + added:
                self.put_after(self.find(after), moved)

    def split(self, where):
        """Begins a new paragraph at these words."""
        paragraph, (space,) = self.find(where), self.runs(f" {where}", " ")
        second = OxmlElement("w:p")
        second.extend([*map(deepcopy, paragraph.xpath("./w:pPr")), *space.itersiblings()])
        remove(space)
        paragraph.addnext(second)
        self.texts[paragraph], self.texts[second] = text_of(paragraph), text_of(second)

    def centre(self, where):
        self.paragraph(where).alignment = WD_ALIGN_PARAGRAPH.CENTER

    def restyle(self, where, name):
        if not self.style(name):
            self.document.styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).font.size = Pt(14)
        self.paragraph(where).style = self.style(name)

    def add_list(self, after, kind, items):
        numbering = self.document.part.numbering_part.element
        id = 1 + max(map(int, numbering.xpath("./w:abstractNum/@w:abstractNumId")))
        level = f'<w:lvl w:ilvl="0"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="%1)"/></w:lvl>'
        numbering.num_lst[0].addprevious(xml(f'<w:abstractNum w:abstractNumId="{id}">{level}</w:abstractNum>'))
        number = numbering.add_num(id).numId
        for item in items:
            properties = self.add_paragraph(after, item, "List Paragraph")._p.pPr
            properties.append(xml(f'<w:numPr><w:ilvl w:val="0"/><w:numId w:val="{number}"/></w:numPr>'))

    def add_picture(self, after, width, height):
        picture = io.BytesIO()
        Image.new("RGB", (width, height), (width, height, 90)).save(picture, "PNG")
        self.add_paragraph(after, "", "Normal").add_run().add_picture(picture)

    def float_drawing(self, after):
        (frame,) = self.find(after).xpath("following-sibling::w:p[1]//wp:inline")
        frame.tag = qn("wp:anchor")
        numbers = dict(distT=0, distB=0, distL=114300, distR=114300, simplePos=0, relativeHeight=251658240 + 1024 * len(self.body.xpath(".//wp:anchor")), behindDoc=0, locked=0, layoutInCell=1, allowOverlap=1)
        frame.attrib.update({name: str(value) for name, value in numbers.items()})
        wp = lambda text: parse_xml(f"<wp:any {nsdecls('wp')}>{text}</wp:any>")
        places = (f'<wp:position{axis} relativeFrom="{of}"><wp:posOffset>0</wp:posOffset></wp:position{axis}>' for axis, of in [("H", "column"), ("V", "paragraph")])
        frame[:0] = wp(f'<wp:simplePos x="0" y="0"/>{"".join(places)}')
        frame.find(qn("wp:docPr")).addprevious(wp('<wp:wrapSquare wrapText="bothSides"/>')[0])

    def add_drawing(self, after, name, uri, content):
        namespaces = f'{nsdecls("wp", "a", "c")} xmlns:wps="{SHAPE}"'
        graphic = f'<a:graphic><a:graphicData uri="{uri}">{content}</a:graphicData></a:graphic>'
        frame = f'<wp:extent cx="3600000" cy="1800000"/><wp:docPr id="{900 + len(name)}" name="{name}"/>{graphic}'
        self.add_xml(after, f"<w:p><w:r><w:drawing><wp:inline {namespaces}>{frame}</wp:inline></w:drawing></w:r></w:p>")

    def add_chart(self, after, values):
        data = CategoryChartData()
        data.categories = ["North", "South", "West"]
        data.add_series("Visits", values)
        root = parse_xml(data.xml_bytes(XL_CHART_TYPE.COLUMN_CLUSTERED))
        part = XmlPart(PackURI("/word/charts/chart1.xml"), CONTENT_TYPE.DML_CHART, root, self.document.part.package)
        id = self.document.part.relate_to(part, RELATIONSHIP_TYPE.CHART)
        self.add_drawing(after, "Visits", nsmap["c"], f'<c:chart r:id="{id}"/>')

    def add_shape(self, after, text):
        colour = '<a:solidFill><a:srgbClr val="336699"/></a:solidFill>'
        outline = '<a:xfrm><a:off x="0" y="0"/><a:ext cx="3600000" cy="1800000"/></a:xfrm><a:prstGeom prst="roundRect"><a:avLst/></a:prstGeom>'
        box = f"<wps:txbx><w:txbxContent><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:txbxContent></wps:txbx>"
        look = f'<wps:spPr>{outline}{colour}<a:ln w="25400">{colour}</a:ln></wps:spPr>'
        self.add_drawing(after, "Box", SHAPE, f"<wps:wsp><wps:cNvSpPr/>{look}{box}<wps:bodyPr/></wps:wsp>")

    def delete_picture(self, after):
        remove(self.find(after).xpath("following-sibling::w:p[.//w:drawing]")[0])

    def add_page_break(self, after):
        self.add_paragraph(after, "", "Normal").add_run().add_break(WD_BREAK.PAGE)

    def add_xml(self, after, text):
        self.put_after(self.find(after), xml(text))

    # Tables. A row is named by the words in one of its cells, and a column by the index that it had.

    def add_table(self, after, rows, style=None):
        table = self.document.add_table(len(rows), len(rows[0]))
        table.style = style
        for row, texts in zip(table.rows, rows):
            for cell, text in zip(row.cells, texts):
                cell.text = text
        if after:
            self.put_after(self.find(after), table._tbl)

    def row(self, where):
        return self.row_of[self.find(where)]

    def set_cell(self, where, column, text):
        _Cell(self.cells[self.row(where)][column], None).text = text

    def shade(self, where, column):
        properties = self.cells[self.row(where)][column].get_or_add_tcPr()
        remove(*properties.xpath("./w:shd"))
        shading = xml('<w:shd w:val="clear" w:color="auto" w:fill="FFEE00"/>')
        properties.insert_element_before(shading, "w:noWrap", "w:tcMar", "w:vAlign", "w:hideMark")

    def add_row(self, after, texts):
        table = self.row(after).getparent()
        row = Table(table, self.document._body).add_row()
        by_heading = dict(zip(self.cells[self.rows[table][0]], texts))
        for heading, cell in zip(table.tr_lst[0].tc_lst, row.cells):
            cell.text = by_heading.get(heading, "")
        self.put_after(self.row(after), row._tr)

    def delete_row(self, where):
        remove(self.row(where))

    def move_row(self, where, after):
        self.put_after(self.row(after), self.row(where))

    def add_column(self, where, texts):
        table = self.row(where).getparent()
        cells = Table(table, self.document._body).add_column(Mm(20)).cells
        by_row = dict(zip(self.rows[table], texts))
        for cell in cells:
            cell.text = by_row.get(cell._tc.getparent(), "")

    def delete_column(self, where, column):
        table = self.row(where).getparent()
        at = table.tr_lst[0].tc_lst.index(self.cells[self.rows[table][0]][column])
        remove(table.tblGrid[at], *(row.tc_lst[at] for row in table.tr_lst))

    def delete_table(self, where):
        remove(self.row(where).getparent())

    # The whole document

    def header(self, text, part="header"):
        getattr(self.document.sections[0], part).paragraphs[0].text = text

    def footer(self, text):
        self.header(text, "footer")

    def title(self, text):
        self.document.core_properties.title = text

    def margin(self, millimetres):
        self.document.sections[0].top_margin = Mm(millimetres)

    def add_landscape_section(self, text):
        section = self.document.add_section()
        section.orientation = WD_ORIENT.LANDSCAPE
        section.page_width, section.page_height = section.page_height, section.page_width
        self.document.add_paragraph(text)

    def style_size(self, name, points):
        self.style(name).font.size = Pt(points)

    def drop_unused_styles(self):
        """Most of the template is styles of tables, which make every program slow."""
        kept = ("Normal Table", "Table Grid", "Light Grid Accent 1")
        for style in list(self.document.styles):
            if style.type == WD_STYLE_TYPE.TABLE and style.name not in kept:
                style.delete()
        for id, relationship in list(self.document.part.rels.items()):
            if relationship.reltype.endswith("stylesWithEffects"):
                del self.document.part.rels[id]

    def mimic_word(self, seed):
        """Leaves the traces that Word does as it saves: divided runs, editing ids, spelling marks and its own bookmark."""
        dice = random.Random(seed)
        paragraphs = [p for p in self.body.iter(qn("w:p")) if len(text_of(p)) > 3]
        for number, paragraph in enumerate(paragraphs):
            paragraph.set(qn("w:rsidR"), "00A1B2C3")
            paragraph.set(qn("w14:paraId"), f"{0x1000000 + number:08X}")
            runs = runs_between(paragraph, dice.randrange(1, len(text_of(paragraph))), len(text_of(paragraph)))
            runs[0].addprevious(xml('<w:proofErr w:type="gramStart"/>'))
            runs[-1].addnext(xml('<w:proofErr w:type="gramEnd"/>'))
        if not self.body.xpath("//*[@w:name='_GoBack']"):
            id, run = self.fresh_id(), dice.choice(paragraphs).xpath(RUNS)[-1]
            run.addprevious(xml(f'<w:bookmarkStart w:id="{id}" w:name="_GoBack"/>'))
            run.addprevious(xml(f'<w:bookmarkEnd w:id="{id}"/>'))


if __name__ == "__main__":
    for job in json.load(sys.stdin):
        editor = Editor(job.get("from"))
        for name, *arguments in job["edits"]:
            getattr(editor, name)(*arguments)
        editor.order_footnotes()
        editor.document.save(job["to"])
