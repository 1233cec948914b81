"""Reads a JSON list of decks with python-pptx, and prints what each slide holds."""

import hashlib
import json
import sys

from pptx import Presentation

EMU_PER_CM = 360000


def leaves(shapes, place=lambda *box: box):
    """Each shape outside of groups and inside them, with its box on the slide."""
    for shape in shapes:
        if not shape._element.tag.endswith("grpSp"):
            yield shape, place(shape.left or 0, shape.top or 0, shape.width or 0, shape.height or 0)
            continue
        frame = shape._element.xfrm
        across, down = frame.ext.cx / (frame.chExt.cx or 1), frame.ext.cy / (frame.chExt.cy or 1)
        yield from leaves(
            shape.shapes,
            lambda x, y, w, h: place(
                frame.off.x + (x - frame.chOff.x) * across, frame.off.y + (y - frame.chOff.y) * down, w * across, h * down
            ),
        )


def first(element, path):
    return next((str(value).upper() for value in element.xpath(path)), None)


def paragraph(found):
    """Its text and level, and the format that is written on each of its letters."""
    fonts = []
    for run in found.runs:
        font = [run.font.bold or False, run.font.italic or False, run.font.size, run.hyperlink.address]
        font.append(first(run._r, "a:rPr/a:solidFill/*/@val"))
        if not fonts or fonts[-1][1:] != font:
            fonts.append(["", *font])
        fonts[-1][0] += run.text
    bullet = first(found._p, "a:pPr/a:buChar/@char") if found.text else None
    return {"text": found.text, "level": found.level if found.text else 0, "fonts": fonts, "bullet": bullet}


def paragraphs(frame):
    return [paragraph(each) for each in frame.paragraphs]


def shape_facts(shape, box, ids, slides):
    facts = {"box": [round(length) for length in box], "fill": first(shape._element, "p:spPr/a:solidFill/a:srgbClr/@val")}
    facts["isPlaceholder"] = shape.is_placeholder
    facts["joins"] = [ids.get(int(id)) for id in shape._element.xpath(".//a:stCxn/@id | .//a:endCxn/@id")]
    jumps = shape._element.xpath("*/p:cNvPr/a:hlinkClick[contains(@action, 'hlinksldjump')]/@r:id")
    facts["jumps"] = [slides.index(shape.part.related_part(id)) for id in jumps]
    if shape.has_text_frame:
        facts["paragraphs"] = paragraphs(shape.text_frame)
    if hasattr(shape, "image"):
        facts["image"] = ["x".join(map(str, shape.image.size)), hashlib.sha1(shape.image.blob).hexdigest()]
    if getattr(shape, "has_table", False):
        facts["cells"] = [[cell.text for cell in row.cells] for row in shape.table.rows]
    if getattr(shape, "has_chart", False):
        facts["series"] = [list(series.values) for plot in shape.chart.plots for series in plot.series]
        facts["title"] = "".join(shape.chart._chartSpace.xpath("c:chart/c:title//a:t/text()"))
    return facts


def read(path):
    deck = Presentation(path)
    parts = [slide.part for slide in deck.slides]
    for slide in deck.slides:
        shapes = list(leaves(slide.shapes))
        ids = {shape.shape_id: at for at, (shape, _) in enumerate(shapes)}
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        yield {
            "shapes": [shape_facts(shape, box, ids, parts) for shape, box in shapes],
            "notes": notes.text if notes else "",
            "isHidden": slide._element.get("show") == "0",
            "background": first(slide._element, "p:cSld/p:bg//a:srgbClr/@val"),
        }


if __name__ == "__main__":
    json.dump([list(read(path)) for path in json.load(sys.stdin)], sys.stdout)
