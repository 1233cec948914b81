"""Edits of format that LibreOffice respells as it saves. Each is to one unit, which a rival edit changes in another way."""

import json
import sys

from cases import *
from pptx.enum.chart import XL_CHART_TYPE, XL_TICK_MARK

RED, GREEN = RGBColor(200, 0, 0), RGBColor(0, 150, 0)
SOLID_RED = '<a:solidFill><a:srgbClr val="C80000"/></a:solidFill>'


def xml(source):
    return parse_xml(f"<a:any {nsdecls('a', 'c', 'r')}>{source}</a:any>")[0]


def solid(fill, rgb=RED):
    fill.solid()
    fill.fore_color.rgb = rgb


def shade(fill, brightness):
    fill.solid()
    fill.fore_color.theme_color = 5
    fill.fore_color.brightness = brightness


def border(cell, edge, width, fill=SOLID_RED):
    cell._tc.get_or_add_tcPr().insert(0, xml(f'<a:{edge} w="{width}">{fill}</a:{edge}>'))


def formatted_deck(path):
    base_deck().save(path)
    d = opened(path)
    for fill in [d.ship.fill, d.north.background.fill]:
        fill.gradient()
        fill.gradient_angle = 30
        fill.gradient_stops[0].color.rgb, fill.gradient_stops[1].color.rgb = RED, GREEN
    shade(d.bill.fill, 0.4)
    d.flow.shapes.add_shape(5, Cm(2), Cm(14), Cm(4), Cm(2))
    d.chart.has_legend = True
    d.chart.chart_title.text_frame.text = "By quarter"
    for x, kind in [(16, XL_CHART_TYPE.LINE), (20, XL_CHART_TYPE.PIE)]:
        d.sales.shapes.add_chart(kind, Cm(x), Cm(5), Cm(4), Cm(4), chart_data([1, 2, 3]))
    d.deck.save(path)


def series(d, at=1):
    return d.sales.shapes[at].chart.plots[0].series[0]


def new_data(at=1):
    return lambda d: set_chart_data(d.sales.shapes[at].chart, [7, 8, 9])


def refill(d):
    solid(d.ship.fill, GREEN)


CELL = 'slide 4, table "Table 2", row 2, column 2'
SHIP, CHART = 'slide 6, shape "Rectangle 5"', 'slide 3, chart "Chart 2"'

# The edit, where it is, and a rival if the slide's deletion is not the only one.
FORMATS = {
    "a gradient's angle": (lambda d: setattr(d.ship.fill, "gradient_angle", 60), f"{SHIP}, fill", refill),
    "a gradient's second colour": (lambda d: setattr(d.ship.fill.gradient_stops[1].color, "rgb", RGBColor(0, 0, 99)), f"{SHIP}, fill", refill),
    "a gradient's stop": (lambda d: setattr(d.ship.fill.gradient_stops[0], "position", 0.3), f"{SHIP}, fill", refill),
    "a background's gradient": (lambda d: setattr(d.north.background.fill, "gradient_angle", 90), "slide 7, background", lambda d: solid(d.north.background.fill)),
    "a shade of a theme colour": (lambda d: shade(d.bill.fill, -0.25), 'slide 6, shape "Rectangle 6", fill', lambda d: solid(d.bill.fill)),
    "a shape's margin": (lambda d: setattr(d.ship.text_frame, "margin_left", Cm(1)), f"{SHIP}, text box", lambda d: setattr(d.ship.text_frame, "word_wrap", False)),
    "a placeholder's margin": (lambda d: setattr(d.plan.shapes[1].text_frame, "margin_top", 0), "slide 2, body, text box"),
    "a line's width": (lambda d: setattr(d.ship.line, "width", Pt(4)), f"{SHIP}, line", lambda d: solid(d.ship.line.fill)),
    "a glow": (lambda d: d.site.shapes[3]._element.spPr.append(xml('<a:effectLst><a:glow rad="90000"><a:srgbClr val="C80000"/></a:glow></a:effectLst>')), 'slide 9, picture "Picture 4", effects'),
    "a rounded corner": (lambda d: d.flow.shapes[4].adjustments.__setitem__(0, 0.4123), 'slide 6, shape "Rounded Rectangle 7", outline'),
    "a picture's brightness": (lambda d: d.site.shapes[3]._element.blipFill[0].append(xml('<a:lum bright="20000"/>')), 'slide 9, picture "Picture 4", image'),
    "letter spacing": (lambda d: d.bullets[0].runs[0].font._element.set("spc", "300"), "slide 2, body, paragraph 1, font"),
    "the space before a bullet": (lambda d: setattr(d.bullets[0], "space_before", Pt(15)), "slide 2, body, paragraph 1, format", lambda d: setattr(d.bullets[0], "space_after", Pt(9))),
    "the master's shapes hidden": (lambda d: d.plan._element.set("showMasterSp", "0"), "slide 2, the master's shapes"),
    "a jump on a click": (lambda d: d.ship._element.nvSpPr.cNvPr.append(xml('<a:hlinkClick r:id="" action="ppaction://hlinkshowjump?jump=lastslide"/>')), f"{SHIP}, link"),
    "a proofing language": (lambda d: body(d.plan, 0)[0].runs[0].font._element.set("lang", "fr-FR"), "slide 2, title, language"),
    "a bullet's colour": (lambda d: d.bullets[0]._p.get_or_add_pPr().append(xml('<a:buClr><a:srgbClr val="C80000"/></a:buClr>')), "slide 2, body, paragraph 1, format"),
    "a cell's border": (lambda d: border(d.cells[1][1], "lnB", 12700), f"{CELL}, borders", lambda d: border(d.cells[1][1], "lnT", 50800)),
    "a border's width": (lambda d: border(d.cells[1][1], "lnB", 50800, SOLID_RED.replace("C80000", "FFFFFF")), f"{CELL}, borders"),
    "a cell's margin": (lambda d: setattr(d.cells[1][1], "margin_left", Cm(1)), f"{CELL}, text box", lambda d: setattr(d.cells[1][1], "margin_right", 0)),
    "a cell in a shade of its style's colour": (lambda d: shade(d.cells[1][1].fill, 0.4), f"{CELL}, fill", lambda d: solid(d.cells[1][1].fill)),
    "a row's height": (lambda d: setattr(d.table.rows[1], "height", Cm(3)), 'slide 4, table "Table 2", row 2, height', lambda d: setattr(d.table.rows[1], "height", Cm(2))),
    "a row made low": (lambda d: setattr(d.table.rows[1], "height", Cm(1.05)), 'slide 4, table "Table 2", row 2, height'),
    "a series in a shade of its colour": (lambda d: shade(series(d).format.fill, 0.4), f"{CHART}, data", new_data()),
    "one bar's colour": (lambda d: solid(series(d).points[1].format.fill), f"{CHART}, data", new_data()),
    "the gap between bars": (lambda d: setattr(d.chart.plots[0], "gap_width", 40), f"{CHART}, data", new_data()),
    "grid lines": (lambda d: setattr(d.chart.value_axis, "has_major_gridlines", False), f"{CHART}, data", new_data()),
    "tick marks": (lambda d: setattr(d.chart.value_axis, "major_tick_mark", XL_TICK_MARK.NONE), f"{CHART}, data", new_data()),
    "an axis's numbers": (lambda d: setattr(d.chart.value_axis.tick_labels, "number_format", "0.00"), f"{CHART}, data", new_data()),
    "an axis's font": (lambda d: setattr(d.chart.category_axis.tick_labels.font, "size", Pt(9)), f"{CHART}, data", new_data()),
    "a legend's font": (lambda d: setattr(d.chart.legend.font, "italic", True), f"{CHART}, legend", lambda d: setattr(d.chart, "has_legend", False)),
    "a chart title's colour": (lambda d: solid(d.chart.chart_title.text_frame.paragraphs[0].runs[0].font.fill), f"{CHART}, title", lambda d: setattr(d.chart.chart_title.text_frame, "text", "Sales")),
    "a line's colour in a chart": (lambda d: solid(series(d, 2).format.line.fill), 'slide 3, chart "Chart 3", data', new_data(2)),
    "a tab stop": (lambda d: d.bullets[4]._p.get_or_add_pPr().append(xml('<a:tabLst><a:tab pos="1800000" algn="l"/></a:tabLst>')), "slide 2, body, paragraph 5, format"),
    "a slice's colour": (lambda d: solid(series(d, 3).points[0].format.fill), 'slide 3, chart "Chart 4", data', new_data(3)),
}


def edited(base, path, edit):
    d = opened(base)
    edit(d)
    save(d.deck, path)
    return path


def make_format(base, stem, name, edit, where, rival=None):
    number = int(where.split(",")[0].split()[1])
    rivals = [lambda d: delete_slide(d.deck, d.slides[number - 1]), *([rival] if rival else [])]
    files = [edited(base, f"{stem}-{at}.pptx", each) for at, each in enumerate([edit, *rivals])]
    return {"name": name, "where": where, "file": files[0], "rivals": files[1:]}


if __name__ == "__main__":
    folder = json.load(sys.stdin)
    formatted_deck(base := f"{folder}/base.pptx")
    formats = [make_format(base, f"{folder}/format{at}", name, *rest) for at, (name, rest) in enumerate(FORMATS.items())]
    json.dump({"base": base, "formats": formats}, sys.stdout)
