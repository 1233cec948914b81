"""
Makes random decks, and random pairs of edits to them. Each edit is a function bound to the objects of a freshly opened
base, so the right result is the base with both sides' edits done one after the other.
"""

import json
import random
import sys

from editing import *
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Pt

WORDS = """revenue margin steel depot hiring launch pricing churn audit freight backlog supplier warranty pilot region
forecast budget tooling retail export licence training inventory roadmap outage rebate tender patent lease payroll
survey merger cloud safety quota permit refund uptime vendor yield""".split()


def phrase(rng, length=4):
    return " ".join([*rng.sample(WORDS, length - 1), str(rng.randrange(1000))]).capitalize()


def colour(rng):
    return tuple(rng.randrange(256) for _ in range(3))


def lines(rng):
    return "\n".join(phrase(rng) for _ in range(rng.randint(2, 5)))


def random_slide(deck, rng, before=None):
    kind = rng.choice(["bullets", "bullets", "lists", "table", "chart", "picture", "diagram"])
    layout = {"bullets": BULLETS, "lists": TWO_LISTS}.get(kind, TITLE_ONLY)
    slide = add_slide(deck, layout, phrase(rng, 3), *([lines(rng), lines(rng)] if layout != TITLE_ONLY else []), before=before)
    if kind == "table":
        add_table(slide, [[phrase(rng, 2), *(str(rng.randrange(9 if row else 9999)) for _ in range(3))] for row in range(5)])
    if kind == "chart":
        add_chart(slide, *([rng.randrange(99) for _ in range(4)] for _ in range(2)))
    if kind == "picture":
        slide.shapes.add_picture(image(colour(rng)), Cm(3), Cm(6))
    if kind == "diagram":
        holder = rng.choice([slide, slide.shapes.add_group_shape()] if rng.random() < 0.5 else [slide])
        steps = [holder.shapes.add_shape(rng.choice([1, 5, 9]), Cm(2 + 7 * at), Cm(7), Cm(5), Cm(3)) for at in range(3)]
        for step in steps:
            step.text = phrase(rng, 2)
        for group in slide._element.xpath(".//p:grpSp[not(p:sp)]"):
            remove(group)
    if rng.random() < 0.4:
        add_box(slide, rng.choice(["Confidential", phrase(rng)]), 2, 17, wraps=rng.random() < 0.5)
    if rng.random() < 0.3:
        slide.notes_slide.notes_text_frame.text = lines(rng)
    return slide


def random_deck(rng):
    deck = Presentation()
    add_slide(deck, TITLE, phrase(rng, 3), phrase(rng))
    for _ in range(rng.randint(3, 6)):
        random_slide(deck, rng)
    return deck


def reworded(text, rng):
    return f"{text} {rng.choice(WORDS)} {rng.randrange(1000)}".strip()


def set_font(paragraph, rng):
    size, rgb = Pt(rng.choice([13, 15, 17, 19, 21])), RGBColor(*colour(rng))
    for run in paragraph.runs:
        run.font.size, run.font.color.rgb, run.font.italic = size, rgb, True


def set_fill(fill, rng):
    fill.solid()
    fill.fore_color.rgb = RGBColor(*colour(rng))


def move(shape, rng):
    x, y, width, height = shape.left, shape.top, shape.width, shape.height
    shape.left, shape.top, shape.width, shape.height = x + rng.randint(Cm(1), Cm(2)), y + rng.randint(Cm(1), Cm(2)), width, height


def set_image(picture, rng):
    picture._element.blipFill[0].rEmbed = picture.part.get_or_add_image_part(image(colour(rng)))[1]


def set_chart_title(chart, rng):
    chart.chart_title.text_frame.text = phrase(rng)


def text_edits(frame, path):
    paragraphs = frame.paragraphs
    for at, each in enumerate(paragraphs):
        place, text = (*path, at), each.text
        if len(each._p.xpath("a:r | a:br | a:fld")) > 1:
            yield "retype", [place], lambda rng, p=each, text=text: set_text(p._p, reworded(text.replace("\v", " "), rng))
            continue
        yield "reword", [(*place, "text")], lambda rng, p=each, text=text: set_text(p._p, reworded(text, rng))
        if text:
            yield "set a font", [(*place, "font")], lambda rng, p=each: set_font(p, rng)
        if text and len(paragraphs) > 2 and at > 0 and not any(other.level for other in paragraphs):
            yield "delete a paragraph", [place], lambda rng, p=each: remove(p._p)
            # The new paragraph is modelled on this one, so nobody else may touch it.
            yield "add a paragraph", [place], lambda rng, p=each: add_paragraph(p._p, phrase(rng), p._p)


def table_edits(table, path):
    rows = table._tbl.tr_lst

    def new_values(rng):
        values = {row: phrase(rng, 2) for row in rows}
        return [values[row] for row in table._tbl.tr_lst]

    for at, row in enumerate(table.rows):
        for column, cell in enumerate(row.cells):
            if at > 0 and column > 0:
                place = (*path, "rows", at, column)
                yield "set a cell", [place], lambda rng, cell=cell: set_text(cell._tc.txBody.p_lst[0], str(rng.randrange(10000, 99999)))
        if 0 < at < len(rows) - 1:
            yield "delete a row", [(*path, "rows", at)], lambda rng, row=rows[at]: remove(row)
            yield "add a row", [(*path, "rows", at), (*path, "grid", at)], lambda rng, row=rows[at]: add_row(table, iter(lambda: phrase(rng, 2), 0), row)
    yield "add a column", [(*path, "grid")], lambda rng: add_column(table, new_values(rng))


def shape_edits(shape, path, is_in_group=False):
    if not is_in_group:
        yield "move a shape", [(*path, "frame")], lambda rng: move(shape, rng)
    if not is_in_group and not shape.is_placeholder:
        yield "delete a shape", [path], lambda rng: remove(shape._element)
    if shape.has_text_frame:
        yield from text_edits(shape.text_frame, (*path, "text"))
        yield "fill a shape", [(*path, "fill")], lambda rng: set_fill(shape.fill, rng)
    if shape._element.tag.endswith("grpSp"):
        for at, inner in enumerate(shape.shapes):
            yield from shape_edits(inner, (*path, at), True)
    if hasattr(shape, "image"):
        yield "change a picture", [(*path, "image")], lambda rng: set_image(shape, rng)
    if getattr(shape, "has_table", False) and not shape._element.xpath(".//@gridSpan | .//@rowSpan"):
        yield from table_edits(shape.table, path)
    if getattr(shape, "has_chart", False):
        yield "change a chart", [(*path, "data")], lambda rng: set_chart_data(shape.chart, *(rng.sample(range(99), 4) for _ in range(2)))
        yield "title a chart", [(*path, "title")], lambda rng: set_chart_title(shape.chart, rng)


def slide_edits(deck, slides, at):
    slide, path = slides[at], ("slides", at)
    for number, shape in enumerate(slide.shapes):
        yield from shape_edits(shape, (*path, number))
    if slide.has_notes_slide and slide.notes_slide.notes_text_frame and slide.notes_slide.notes_text_frame.text:
        yield from text_edits(slide.notes_slide.notes_text_frame, (*path, "notes"))
    elif not slide.has_notes_slide:
        yield "write notes", [(*path, "notes")], lambda rng: setattr(slide.notes_slide.notes_text_frame, "text", phrase(rng))
    yield "add a box", [(*path, "new", ...)], lambda rng: add_box(slide, phrase(rng), rng.randint(1, 15), rng.randint(1, 15))
    yield "add a picture", [(*path, "new", ...)], lambda rng: slide.shapes.add_picture(image(colour(rng)), Cm(15), Cm(9))
    yield "add a chart", [(*path, "new", ...)], lambda rng: add_chart(slide, rng.sample(range(99), 3), [1, 2, 3])
    yield "hide a slide", [(*path, "hidden")], lambda rng: slide._element.set("show", "0")
    yield "set a background", [(*path, "background")], lambda rng: set_fill(slide.background.fill, rng)
    yield "delete a slide", [path, ("order", at)], lambda rng: delete_slide(deck, slide)
    yield "add a slide", [("order", at, ...)], lambda rng: random_slide(deck, rng, before=slide)
    if at > 1:
        yield "move a slide", [("order",)], lambda rng: move_slide(deck, slide, slides[rng.randrange(at - 1)])


def possible_edits(path):
    """The opened deck, and each edit's name, the places that it claims, and its function. Many may add at one place."""
    deck = Presentation(path)
    slides = list(deck.slides)
    return deck, [edit for at in range(len(slides)) for edit in slide_edits(deck, slides, at)]


def overlap(a, b):
    return any(all(x == y and x is not ... for x, y in zip(one, other)) for one in a[1] for other in b[1])


def clashes(a, b):
    """Only for edits that no reading could combine."""
    if a[0].startswith("delete"):
        return not b[0].startswith(("delete", "add a slide", "move a slide", "add a row", "add a paragraph")) and overlap(a, b)
    return a is b and a[0] in {"reword", "retype", "set a cell", "move a shape", "change a chart", "change a picture", "write notes", "fill a shape"}


def choose(edits, rng, must_clash):
    """Indexes of edits for each side. Most fall on one slide, where they are most likely to get in each other's way."""
    chosen = [[], []]
    if must_clash:
        name = rng.choice(sorted({a[0] for a in edits if a[0].startswith("delete") or clashes(a, a)}))
        pairs = [(i, j) for i, a in enumerate(edits) if a[0] == name for j, b in enumerate(edits) if clashes(a, b)]
        chosen = [[at] for at in rng.sample(rng.choice(pairs), 2)]
    focus = rng.choice(edits)[1][0][1:2]
    for side in [0, 1] * rng.randint(1, 3):
        free = [at for at, edit in enumerate(edits) if not any(at == other or overlap(edit, edits[other]) for other in sum(chosen, []))]
        near = [at for at in free if edits[at][1][0][1:2] == focus]
        pool = near if near and rng.random() < 0.6 else free
        name = rng.choice(sorted({edits[at][0] for at in pool}))
        chosen[side].append(rng.choice([at for at in pool if edits[at][0] == name]))
    return chosen


def make_pair(base, stem, seed, mustClash, respelled):
    _, edits = possible_edits(base)
    theirs, mine = [[(at, f"{seed} {side} {at}") for at in chosen] for side, chosen in enumerate(choose(edits, random.Random(seed), mustClash))]
    for side, steps in {"theirs": theirs, "mine": mine, "right": [] if mustClash else theirs + mine}.items():
        deck, edits = possible_edits(base)
        for at, step_seed in steps:
            edits[at][2](random.Random(step_seed))
        if side in respelled:
            respell(deck)
        deck.save(f"{stem}-{side}.pptx")
    return [[f"{edits[at][0]} {edits[at][1][0][1:]}" for at, _ in steps] for steps in (theirs, mine)]


if __name__ == "__main__":
    request = json.load(sys.stdin)
    for path, seed in request.get("decks", []):
        random_deck(random.Random(seed)).save(path)
    json.dump([make_pair(**pair) for pair in request.get("pairs", [])], sys.stdout)
