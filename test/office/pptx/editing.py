"""What people do to decks, done with python-pptx."""

import copy
import io
import random

from lxml import etree
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.oxml.ns import qn
from pptx.text.text import _Paragraph
from pptx.util import Cm

TITLE, BULLETS, TWO_LISTS, TITLE_ONLY, BLANK = 0, 1, 3, 5, 6


def image(colour):
    file = io.BytesIO()
    Image.new("RGB", (160, 90), colour).save(file, "PNG")
    return file


def chart_data(*series):
    data = CategoryChartData()
    data.categories = [f"Q{at + 1}" for at in range(len(series[0]))]
    for at, values in enumerate(series):
        data.add_series(f"Series {at + 1}", values)
    return data


def add_slide(deck, layout, title, *bodies, before=None):
    slide = deck.slides.add_slide(deck.slide_layouts[min(layout, len(deck.slide_layouts) - 1)])
    for placeholder, text in zip(list(slide.placeholders), [title, *bodies]):
        placeholder.text = text
    if not slide.shapes.title:
        add_box(slide, title, 1, 1)
    if before is not None:
        move_slide(deck, slide, before)
    return slide


def entry_of(deck, slide):
    return next(entry for entry in deck.slides._sldIdLst if deck.part.related_part(entry.rId) is slide.part)


def move_slide(deck, slide, before):
    entry_of(deck, before).addprevious(entry_of(deck, slide))


def delete_slide(deck, slide):
    entry = entry_of(deck, slide)
    remove(entry)
    deck.part.drop_rel(entry.rId)
    deck.part.rename_slide_parts([entry.rId for entry in deck.slides._sldIdLst])


def save(deck, path):
    """LibreOffice follows a link by the number in the name of the slide's part."""
    deck.part.rename_slide_parts([entry.rId for entry in deck.slides._sldIdLst])
    deck.save(path)


def remove(element):
    element.getparent().remove(element)


def add_box(slide, text, x, y, wraps=True):
    box = slide.shapes.add_textbox(Cm(x), Cm(y), Cm(8), Cm(1))
    box.text_frame.word_wrap = wraps
    box.text = text
    return box


def add_table(slide, rows):
    table = slide.shapes.add_table(len(rows), len(rows[0]), Cm(2), Cm(5), Cm(20), Cm(1.2 * len(rows))).table
    for row, texts in zip(table.rows, rows):
        for cell, text in zip(row.cells, texts):
            cell.text = text
    return table


def add_chart(slide, *series):
    return slide.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, Cm(2), Cm(5), Cm(14), Cm(10), chart_data(*series)).chart


def set_chart_data(chart, *series):
    """python-pptx cannot write to a linked workbook, so the chart gets a new one."""
    for link in chart._chartSpace.xpath("c:externalData"):
        remove(link)
        chart.part.rels.pop(link.rId)
    chart.replace_data(chart_data(*series))


def set_text(paragraph, text):
    """Types over a paragraph, which keeps the format of its first run."""
    runs = paragraph.findall(qn("a:r"))
    for other in paragraph.xpath("a:r | a:br | a:fld"):
        if not runs or other is not runs[0]:
            remove(other)
    (runs[0] if runs else paragraph.add_r()).text = text


def add_paragraph(model, text, before=None):
    """Adds a paragraph like `model`, before another or else at the end."""
    paragraph = copy.deepcopy(model)
    set_text(paragraph, text)
    before.addprevious(paragraph) if before is not None else model.getparent().append(paragraph)
    return _Paragraph(paragraph, None)


def cell_like(model, text):
    cell = copy.deepcopy(model)
    for paragraph in cell.txBody.p_lst[1:]:
        remove(paragraph)
    set_text(cell.txBody.p_lst[0], text)
    return cell


def add_row(table, texts, before=None):
    rows = table._tbl.tr_lst
    row = copy.deepcopy(rows[-1])
    for extensions in row.findall(qn("a:extLst")):
        remove(extensions)
    for cell, text in zip(row.tc_lst, texts):
        row.replace(cell, cell_like(cell, text))
    before.addprevious(row) if before is not None else rows[-1].addnext(row)


def add_column(table, texts):
    table._tbl.tblGrid.add_gridCol(Cm(2))
    for row, text in zip(table._tbl.tr_lst, texts):
        row.tc_lst[-1].addnext(cell_like(row.tc_lst[-1], text))


def delete_column(table, at):
    remove(table._tbl.tblGrid.gridCol_lst[at])
    for row in table._tbl.tr_lst:
        remove(row.tc_lst[at])


def respell(deck):
    """Imitates what PowerPoint's own files show of its saving: divided runs, marks of the spelling checker and new ids."""
    for slide in deck.slides:
        for run in slide._element.xpath(".//a:r"):
            font = run.get_or_add_rPr()
            font.attrib.update({"lang": font.get("lang", "en-US"), "dirty": "0"})
            if len(run.text) > 6:
                run.addnext(second := copy.deepcopy(run))
                run.text, second.text = run.text[:4], run.text[4:]
        for named in slide._element.xpath(".//p:sp//p:cNvPr[not(a:extLst)]"):
            extension = etree.SubElement(etree.SubElement(named, qn("a:extLst")), qn("a:ext"))
            extension.set("uri", "{FF2B5EF4-FFF2-40B4-BE49-F238E27FC236}")
            etree.SubElement(extension, "{http://schemas.microsoft.com/office/drawing/2014/main}creationId", id=str(random.random()))
