"""
Pairs of edits to one deck that random ones seldom hit. Each edit gets the slides of the opened base by name. The right
result is both edits done one after the other, unless the case names the place where they must clash.
"""

import copy
import json
import sys
from types import SimpleNamespace

from editing import *
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

NAMES = "cover plan sales staff form flow north south site".split()
P14 = 'xmlns:p14="http://schemas.microsoft.com/office/powerpoint/2010/main"'


def base_deck():
    deck = Presentation()
    add_slide(deck, TITLE, "Annual review", "Draft for the board")
    plan = add_slide(deck, BULLETS, "Plan", "Hire two engineers\nOpen the depot\nSign the lease\nCut freight by 5%\nIn the west")
    body(plan)[2].level = body(plan)[4].level = 1
    plan.notes_slide.notes_text_frame.text = "Keep it short.\nThank the team."
    add_chart(add_slide(deck, TITLE_ONLY, "Sales"), [4, 5, 6])
    add_table(add_slide(deck, TITLE_ONLY, "Staff"), [["Team", "Now", "Goal"], ["Sales", "4", "6"], ["Legal", "1", "1"], ["Plant", "9", "12"]])
    add_table(add_slide(deck, TITLE_ONLY, "Owners"), [["Task", "Owner"], ["", ""], ["", ""], ["", ""]])
    flow = add_slide(deck, TITLE_ONLY, "Flow")
    group = flow.shapes.add_group_shape()
    for holder, x, text in [(group, 1, "Order"), (group, 6, "Build"), (flow, 12, "Ship"), (flow, 18, "Bill")]:
        holder.shapes.add_shape(1, Cm(x), Cm(8), Cm(4), Cm(2)).text = text
    for region in ["North", "South"]:
        add_slide(deck, BULLETS, f"Region {region}", "Status: on track\nOwner: to be named")
    site = add_slide(deck, TWO_LISTS, "Site", "Good roads\nCheap land")
    site.shapes.add_picture(image("red"), Cm(14), Cm(12))
    return deck


def body(slide, at=1):
    return slide.shapes[at].text_frame.paragraphs


def retype(paragraph, text):
    set_text(paragraph._p, text)


def bold(paragraph):
    paragraph.runs[0].font.bold = True


def shift(shape, by=Cm(1)):
    shape.left, shape.top, shape.width, shape.height = shape.left + by, shape.top + by, shape.width, shape.height


def set_cell(cell, text):
    retype(cell.text_frame.paragraphs[0], text)


def append(paragraph, text, level=0):
    add_paragraph(paragraph._p, text).level = level


def connect(slide, start, end):
    line = slide.shapes.add_connector(1, 0, 0, 0, 0)
    line.begin_connect(start, 3)
    line.end_connect(end, 1)


def link(slide, target):
    add_box(slide, "See there", 2, 17).click_action.target_slide = target


def duplicate(d, slide, before):
    twin = add_slide(d.deck, BULLETS, "", before=before)
    twin.shapes._spTree[2:] = [copy.deepcopy(shape._element) for shape in slide.shapes]
    return twin


def set_sections(d, **members):
    ids = lambda slides: "".join(f'<p14:sldId id="{slide.slide_id}"/>' for slide in slides)
    sections = "".join(
        f'<p14:section name="{name}" id="{{0000000{at}-0000-0000-0000-000000000000}}"><p14:sldIdLst>{ids(slides)}</p14:sldIdLst></p14:section>'
        for at, (name, slides) in enumerate(members.items())
    )
    extension = f'<p:ext uri="{{521415D9-36F7-43E2-AB2F-B90AF26B5E84}}"><p14:sectionLst {P14}>{sections}</p14:sectionLst></p:ext>'
    d.deck.element.append(parse_xml(f"<p:extLst {nsdecls('p')}>{extension}</p:extLst>"))


def animate(slide, shape):
    effect = f"""<p:cTn id="3" presetID="1" presetClass="entr" presetSubtype="0" fill="hold" nodeType="clickEffect"><p:childTnLst><p:set>
        <p:cBhvr><p:cTn id="4" dur="1" fill="hold"/><p:tgtEl><p:spTgt spid="{shape.shape_id}"/></p:tgtEl><p:attrNameLst>
        <p:attrName>style.visibility</p:attrName></p:attrNameLst></p:cBhvr><p:to><p:strVal val="visible"/></p:to></p:set></p:childTnLst></p:cTn>"""
    for wrapper in ["par", "par"]:
        effect = f'<p:cTn fill="hold"><p:childTnLst><p:{wrapper}>{effect}</p:{wrapper}></p:childTnLst></p:cTn>'
    sequence = f'<p:seq><p:cTn id="2" dur="indefinite" nodeType="mainSeq"><p:childTnLst><p:par>{effect}</p:par></p:childTnLst></p:cTn></p:seq>'
    root = f'<p:par><p:cTn id="1" dur="indefinite" nodeType="tmRoot"><p:childTnLst>{sequence}</p:childTnLst></p:cTn></p:par>'
    slide._element.append(parse_xml(f"<p:timing {nsdecls('p')}><p:tnLst>{root}</p:tnLst></p:timing>"))


def colour_master(d, rgb):
    fill = d.deck.slide_master.background.fill
    fill.solid()
    fill.fore_color.rgb = RGBColor.from_string(rgb)


def fill_cell(cell, rgb):
    cell.fill.solid()
    cell.fill.fore_color.rgb = RGBColor.from_string(rgb)


def group(d):
    d.flow.shapes.add_group_shape([d.ship, d.bill])


def swap(first, second):
    first.addprevious(second)


CASES = {
    "a title made bold, and reworded": (lambda d: bold(body(d.plan, 0)[0]), lambda d: retype(body(d.plan, 0)[0], "Next year")),
    "a bullet indented, and reworded": (lambda d: setattr(d.bullets[1], "level", 1), lambda d: retype(d.bullets[1], "Open the new depot")),
    "bullets reordered, and one reworded": (lambda d: swap(d.bullets[0]._p, d.bullets[3]._p), lambda d: retype(d.bullets[0], "Hire three engineers")),
    "bullets added at the end by both": (lambda d: append(d.bullets[0], "Buy a van"), lambda d: append(d.bullets[0], "Sell the barn")),
    "a bullet and a sub-bullet added at one place": (lambda d: append(d.bullets[0], "Buy a van"), lambda d: add_paragraph(d.bullets[4]._p, "And the east", d.bullets[4]._p.getnext())),
    "a link added to a bullet, and its neighbour reworded": (lambda d: setattr(d.bullets[0].runs[0].hyperlink, "address", "https://example.com/jobs"), lambda d: retype(d.bullets[1], "Close the depot")),
    "two lines of the notes": (lambda d: retype(d.notes[0], "Keep it very short."), lambda d: retype(d.notes[1], "Thank the whole team.")),
    "an empty placeholder filled, and the other list edited": (lambda d: setattr(d.site.shapes[2], "text", "Far from the port\nFloods"), lambda d: retype(body(d.site)[1], "Very cheap land")),
    "a slide retitled and moved, and its body edited": (lambda d: (retype(body(d.plan, 0)[0], "What comes next"), move_slide(d.deck, d.plan, d.flow)), lambda d: retype(d.bullets[1], "Open two depots")),
    "slides from one template swapped, and one edited": (lambda d: move_slide(d.deck, d.south, d.north), lambda d: retype(body(d.north)[0], "Status: late")),
    "a slide from a template deleted, and its twin edited": (lambda d: delete_slide(d.deck, d.north), lambda d: retype(body(d.south)[0], "Status: late")),
    "a slide duplicated and the copy changed, and the original edited": (lambda d: retype(body(duplicate(d, d.north, d.north), 0)[0], "Region East"), lambda d: retype(body(d.north)[1], "Owner: the plant")),
    "moves in two parts of the deck": (lambda d: move_slide(d.deck, d.sales, d.plan), lambda d: move_slide(d.deck, d.site, d.north)),
    "a slide deleted by each": (lambda d: delete_slide(d.deck, d.sales), lambda d: delete_slide(d.deck, d.staff)),
    "slides with charts and notes added at the end by both": (
        lambda d: (add_chart(s := add_slide(d.deck, TITLE_ONLY, "Costs"), [1, 2]), setattr(s.notes_slide.notes_text_frame, "text", "On costs")),
        lambda d: (add_chart(s := add_slide(d.deck, TITLE_ONLY, "Stock"), [3, 4]), setattr(s.notes_slide.notes_text_frame, "text", "On stock")),
    ),
    "a link to a slide that the other moves": (lambda d: move_slide(d.deck, d.site, d.plan), lambda d: link(d.cover, d.site)),
    "a link to a new slide": (lambda d: add_box(d.cover, "Internal", 2, 1), lambda d: link(d.cover, add_slide(d.deck, BULLETS, "Annex", "Sources"))),
    "a connector to a new shape, and another new shape": (lambda d: add_box(d.flow, "Takes a week", 2, 14), lambda d: connect(d.flow, d.flow.shapes[2], d.flow.shapes.add_shape(9, Cm(18), Cm(13), Cm(3), Cm(3)))),
    "a shape deleted and one added by each": (lambda d: (add_box(d.flow, "Takes a week", 2, 14), remove(d.ship._element)), lambda d: (add_box(d.flow, "Costs little", 3, 14), remove(d.bill._element))),
    "shapes grouped, and one edited": (lambda d: retype(d.ship.text_frame.paragraphs[0], "Ship fast"), group),
    "shapes grouped, and a new shape": (group, lambda d: add_box(d.flow, "Takes a week", 2, 14)),
    "a group moved, and its text edited": (lambda d: retype(d.flow.shapes[1].shapes[0].text_frame.paragraphs[0], "Quote"), lambda d: shift(d.flow.shapes[1])),
    "a shape brought to the front, and edited": (lambda d: swap(d.ship._element, d.bill._element), lambda d: retype(d.ship.text_frame.paragraphs[0], "Deliver")),
    "a picture cropped, and moved": (lambda d: setattr(d.site.shapes[3], "crop_left", 0.25), lambda d: shift(d.site.shapes[3])),
    "a chart titled, and its data changed": (lambda d: setattr(d.chart.chart_title.text_frame, "text", "By quarter"), lambda d: set_chart_data(d.chart, [7, 8, 9])),
    "a chart moved, and given a series": (lambda d: shift(d.sales.shapes[1]), lambda d: set_chart_data(d.chart, [4, 5, 6], [1, 1, 1])),
    "rows sorted, and a cell edited": (lambda d: swap(d.rows[1], d.rows[3]), lambda d: set_cell(d.cells[1][2], "7")),
    "a row renamed, and its cell edited": (lambda d: set_cell(d.cells[2][0], "Counsel"), lambda d: set_cell(d.cells[2][2], "2")),
    "a row added, and a column": (lambda d: add_row(d.table, ["Audit", "2", "3"]), lambda d: add_column(d.table, ["Cost", "40", "15", "70", ""])),
    "a column deleted, and a cell of another edited": (lambda d: delete_column(d.table, 1), lambda d: set_cell(d.cells[3][2], "14")),
    "a row deleted, and a column added": (lambda d: add_column(d.table, ["Cost", "40", "15", "70"]), lambda d: remove(d.rows[2])),
    "a column added by each": (lambda d: add_column(d.table, ["Cost", "1", "2", "3"]), lambda d: add_column(d.table, ["Open", "1", "0", "3"])),
    "a cell coloured, and edited": (lambda d: set_cell(d.cells[1][1], "5"), lambda d: fill_cell(d.cells[1][1], "FF00FF")),
    "blank rows filled by both": (lambda d: (set_cell(d.blanks.cell(1, 0), "Budget"), set_cell(d.blanks.cell(2, 0), "Audit")), lambda d: (set_cell(d.blanks.cell(2, 1), "Legal"), set_cell(d.blanks.cell(3, 0), "Move"))),
    "cells merged, and another edited": (lambda d: set_cell(d.blanks.cell(0, 1), "Who"), lambda d: d.blanks.cell(3, 0).merge(d.blanks.cell(3, 1))),
    "an animation added, and a shape": (lambda d: add_box(d.flow, "Takes a week", 2, 14), lambda d: animate(d.flow, d.bill)),
    "sections added, and a slide": (lambda d: add_slide(d.deck, BULLETS, "Annex", "Sources"), lambda d: set_sections(d, Start=d.slides[:2], Rest=d.slides[2:])),
    "the master coloured, and a slide edited": (lambda d: colour_master(d, "FFEECC"), lambda d: retype(d.bullets[0], "Hire nobody")),
    "the deck widened, and its title set": (lambda d: setattr(d.deck.core_properties, "title", "Review"), lambda d: setattr(d.deck, "slide_width", Cm(30))),
    "one number changed alike": (lambda d: retype(d.bullets[3], "Cut freight by 6%"), lambda d: retype(d.bullets[3], "Cut freight by 6%"), "slide 2, body, paragraph 4"),
    "one title reworded twice": (lambda d: retype(body(d.sales, 0)[0], "Turnover"), lambda d: retype(body(d.sales, 0)[0], "Sales up"), "slide 3, title"),
    "a word made bold, and its bullet reworded": (lambda d: setattr((run := d.bullets[0].add_run()), "text", " now") or setattr(run.font, "bold", True), lambda d: retype(d.bullets[0], "Hire ten engineers"), "slide 2, body, paragraph 1"),
    "two sizes for one title": (lambda d: setattr(body(d.plan, 0)[0].runs[0].font, "size", Pt(30)), lambda d: setattr(body(d.plan, 0)[0].runs[0].font, "size", Pt(32)), "slide 2, title, font"),
    "the same bullet added twice": (lambda d: append(d.bullets[0], "Buy a van"), lambda d: append(d.bullets[0], "Buy a van"), "slide 2, body, paragraph 6"),
    "a sub-bullet added under a deleted bullet": (lambda d: (remove(d.bullets[3]._p), remove(d.bullets[4]._p)), lambda d: append(d.bullets[4], "And the east", 1), "slide 2, body"),
    "a bullet replaced, and made bold": (lambda d: retype(d.bullets[0], "Freeze all spending"), lambda d: bold(d.bullets[0]), "slide 2, body, paragraph 1"),
    "an empty placeholder filled twice": (lambda d: setattr(d.site.shapes[2], "text", "Floods\nNoise"), lambda d: setattr(d.site.shapes[2], "text", "No rail"), "slide 9, body 2"),
    "a slide replaced by one from its template, and edited": (lambda d: (delete_slide(d.deck, d.south), add_slide(d.deck, BULLETS, "Region West", "Status: on track\nOwner: to be named", before=d.site)), lambda d: retype(body(d.south)[0], "Status: late"), "slide 8"),
    "the last slide replaced, and given notes": (lambda d: (delete_slide(d.deck, d.site), add_slide(d.deck, TWO_LISTS, "Summary", "All is well")), lambda d: setattr(d.site.notes_slide.notes_text_frame, "text", "About the site"), "slide 9"),
    "a shape replaced, and turned": (lambda d: (remove(d.bill._element), setattr(d.flow.shapes.add_shape(1, Cm(3), Cm(14), Cm(4), Cm(2)), "text", "Return")), lambda d: setattr(d.bill, "rotation", 45), "slide 6, shape"),
    "a shape grouped, and deleted": (group, lambda d: remove(d.ship._element), "slide 6, shape"),
    "a shape put in two groups": (group, lambda d: d.flow.shapes.add_group_shape([d.flow.shapes[1], d.ship]), "slide 6"),
    "a slide moved to two places": (lambda d: move_slide(d.deck, d.staff, d.plan), lambda d: move_slide(d.deck, d.staff, d.north), "the order"),
    "a link to a deleted slide": (lambda d: delete_slide(d.deck, d.site), lambda d: link(d.cover, d.site), "slide 1"),
    "a connector to a deleted shape": (lambda d: remove(d.bill._element), lambda d: connect(d.flow, d.ship, d.bill), "slide 6"),
    "an animation of a deleted shape": (lambda d: remove(d.bill._element), lambda d: animate(d.flow, d.bill), "slide 6"),
    "a cell edited in a deleted column": (lambda d: delete_column(d.table, 1), lambda d: set_cell(d.cells[3][1], "10"), 'slide 4, table "Table 2", row 4, column 2'),
    "a row added with a value in a deleted column": (lambda d: delete_column(d.table, 1), lambda d: add_row(d.table, ["Audit", "2", "3"]), "slide 4, table"),
    "one column added twice": (lambda d: add_column(d.table, ["Cost", "1", "2", "3"]), lambda d: add_column(d.table, ["Cost", "4", "5", "6"]), "slide 4, table"),
    "one row added twice": (lambda d: add_row(d.table, ["Audit", "2", "3"]), lambda d: add_row(d.table, ["Audit", "1", "1"]), "slide 4, table"),
    "a row added through merged cells": (lambda d: d.blanks.cell(1, 0).merge(d.blanks.cell(3, 0)), lambda d: add_row(d.blanks, ["Audit", "Legal"], d.blanks._tbl.tr_lst[2]), "slide 5, table"),
    "one cell coloured twice": (lambda d: fill_cell(d.cells[1][1], "00FF00"), lambda d: fill_cell(d.cells[1][1], "FF00FF"), 'slide 4, table "Table 2", row 2, column 2, fill'),
    "the master coloured twice": (lambda d: colour_master(d, "FFEECC"), lambda d: colour_master(d, "CCEEFF"), "the masters"),
}


def opened(path):
    deck = Presentation(path)
    d = SimpleNamespace(deck=deck, slides=list(deck.slides), **dict(zip(NAMES, deck.slides)))
    d.bullets, d.notes = body(d.plan), d.plan.notes_slide.notes_text_frame.paragraphs
    d.chart, d.table, d.blanks = d.sales.shapes[1].chart, d.staff.shapes[1].table, d.form.shapes[1].table
    d.rows, d.cells = d.table._tbl.tr_lst, [list(row.cells) for row in d.table.rows]
    d.ship, d.bill = d.flow.shapes[2], d.flow.shapes[3]
    return d


def make_case(base, stem, name, theirs, mine, clash=None):
    for side, edits in {"theirs": [theirs], "mine": [mine], "right": [] if clash else [theirs, mine]}.items():
        d = opened(base)
        for edit in edits:
            edit(d)
        save(d.deck, f"{stem}-{side}.pptx")
    return {"name": name, "base": base, "stem": stem, "clash": clash}


if __name__ == "__main__":
    folder = json.load(sys.stdin)
    base_deck().save(base := f"{folder}/base.pptx")
    json.dump([make_case(base, f"{folder}/case{at}", name, *case) for at, (name, case) in enumerate(CASES.items())], sys.stdout)
