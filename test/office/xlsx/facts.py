"""Reads a JSON list of workbooks with openpyxl, and prints what each holds, in the form of the sample cases' facts."""

import datetime
import json
import sys

import openpyxl


def plain(value):
    if isinstance(value, datetime.datetime):
        return value.date().isoformat()
    return getattr(value, "text", value)


def trimmed(items, blank):
    items = list(items)
    while items and items[-1] == blank:
        items.pop()
    return items


def formats_of(cell):
    if cell.font.b:
        yield "bold"
    if cell.fill.patternType == "solid":
        yield f"fill {cell.fill.fgColor.rgb[-6:]}"
    if cell.number_format != "General":
        yield "number " + cell.number_format.replace("\\", "")


def area(cells):
    first, _, last = cells.coord.partition(":")
    return f"{first}:{last or first} ({cells.size['rows'] * cells.size['columns']} cells)"


def sheet_facts(sheet):
    formats = {}
    for row in sheet.iter_rows():
        for cell in row:
            for name in formats_of(cell) if cell.value is not None else []:
                formats.setdefault(name, []).append(cell.coordinate)
    facts = {
        "name": sheet.title,
        "rows": trimmed((trimmed(map(plain, row), None) for row in sheet.iter_rows(values_only=True)), []),
        "formats": {name: " ".join(cells) for name, cells in formats.items()},
        "frozenRows": sheet.sheet_view.pane and sheet.sheet_view.pane.ySplit,
        "validations": sorted(
            {
                f"{area(cells)} {rule.type} {rule.formula1}"
                for rule in sheet.data_validations.dataValidation
                for cells in rule.sqref.ranges
                if not any(
                    cells < larger for other in sheet.data_validations.dataValidation for larger in other.sqref.ranges
                )
            }
        ),
        "conditionalFormats": [
            f"{area(cells)} {rule.operator} {rule.formula[0]} fill {rule.dxf.fill.bgColor.rgb[-6:]}"
            for group in sheet.conditional_formatting
            for rule in group.rules
            for cells in group.sqref.ranges
        ],
        "charts": [[series.val.numRef.f.replace("'", "") for series in chart.series] for chart in sheet._charts],
        "pictures": [f"{picture.width}x{picture.height}" for picture in sheet._images],
    }
    return {name: value for name, value in facts.items() if value}


def facts_of(path):
    book, values = openpyxl.load_workbook(path), openpyxl.load_workbook(path, data_only=True)
    return {
        "sheets": [sheet_facts(sheet) for sheet in book],
        "definedNames": {name: defined.attr_text for name, defined in book.defined_names.items()},
        "storedResults": {
            f"{sheet.title}!{cell.coordinate}": plain(stored)
            for sheet in book
            for row in sheet.iter_rows()
            for cell in row
            if cell.data_type == "f" and (stored := values[sheet.title][cell.coordinate].value) is not None
        },
    }


if __name__ == "__main__":
    json.dump([facts_of(path) for path in json.load(sys.stdin)], sys.stdout)
