"""A workbook whose rows and columns have identities, so that the right merge of two edits is known."""

import datetime
from dataclasses import dataclass, field

import openpyxl
from openpyxl.utils import get_column_letter

SPARE_ROWS, SPARE_COLUMNS = 45, 8


@dataclass
class Ref:
    """Points to the rows and columns that it names, wherever they are, and to all between them."""

    sheet: str
    rows: list
    columns: list
    fixed: bool = False


@dataclass
class Sheet:
    name: str
    rows: list
    columns: list
    # The rows and columns of the table that starts at A1.
    body: list
    fields: list
    has_total: bool = False
    # By row and column. A formula is a list of texts and references.
    cells: dict = field(default_factory=dict)
    bold: set = field(default_factory=set)
    fills: dict = field(default_factory=dict)
    comments: dict = field(default_factory=dict)
    validations: list = field(default_factory=list)
    charts: list = field(default_factory=list)
    table: Ref = None

    def place(self, row, column):
        return self.rows.index(row), self.columns.index(column)

    def placed(self, keys):
        for key in keys:
            if key[0] in self.rows and key[1] in self.columns:
                row, column = self.place(*key)
                yield f"{get_column_letter(column + 1)}{row + 1}", key


def sheet_of(name, table, has_total=False):
    height, width = len(table), max(map(len, table))
    rows, columns = list(range(height + SPARE_ROWS)), list(range(width + SPARE_COLUMNS))
    sheet = Sheet(name, rows, columns, rows[1 : height - has_total], columns[:width], has_total)
    sheet.cells = {(r, c): value for r, row in enumerate(table) for c, value in enumerate(row) if value is not None}
    return sheet


@dataclass
class Book:
    # By their names in the base.
    sheets: dict
    names: dict = field(default_factory=dict)

    def address(self, ref, home=None, for_calc=False):
        sheet, mark = self.sheets[ref.sheet], "$" * ref.fixed
        rows = [at for at, row in enumerate(sheet.rows) if row in ref.rows]
        columns = [at for at, column in enumerate(sheet.columns) if column in ref.columns]
        corners = [f"{mark}{get_column_letter(columns[end] + 1)}{mark}{rows[end] + 1}" for end in (0, -1)]
        prefix = "" if ref.sheet == home else f"$'{sheet.name}'." if for_calc else f"'{sheet.name}'!"
        return prefix + ":".join(corners[: 1 if len(ref.rows) == len(ref.columns) == 1 else 2])

    def written(self, value, home, for_calc=False):
        if not isinstance(value, list):
            return value
        return "".join(self.address(part, home, for_calc) if isinstance(part, Ref) else part for part in value)

    def facts(self):
        def of(key, sheet):
            return {
                "name": sheet.name,
                "cells": {at: plain(self.written(sheet.cells[k], key)) for at, k in sheet.placed(sheet.cells)},
                "bold": sorted(at for at, k in sheet.placed(sheet.bold) if k in sheet.cells),
                "fills": {at: sheet.fills[k] for at, k in sheet.placed(sheet.fills)},
                "comments": {at: sheet.comments[k] for at, k in sheet.placed(sheet.comments)},
                "validations": sorted(self.address(ref, key) for ref in sheet.validations),
                "charts": sorted(plain("=" + self.address(ref)) for ref in sheet.charts),
                "tables": [self.address(sheet.table, key)] if sheet.table else [],
            }

        names = {name: plain("=" + self.address(ref)) for name, ref in self.names.items()}
        return {"sheets": [of(key, sheet) for key, sheet in self.sheets.items()], "names": names}


def plain(value):
    if isinstance(value, str) and value.startswith("="):
        return value.replace("'", "").replace(" ", "")
    if isinstance(value, (datetime.date, datetime.time, datetime.timedelta)):
        return str(value)[:19]
    return float(f"{value:.12g}") if isinstance(value, float) else value


def read_facts(path):
    """The same as `Book.facts`, as openpyxl reads them from a file."""

    def of(sheet):
        cells = [cell for row in sheet.iter_rows() for cell in row]
        filled = [cell for cell in cells if cell.value is not None]
        return {
            "name": sheet.title,
            "cells": {cell.coordinate: plain(cell.value) for cell in filled},
            "bold": sorted(cell.coordinate for cell in filled if cell.font.b),
            "fills": {cell.coordinate: cell.fill.fgColor.rgb[-6:] for cell in cells if cell.fill.patternType},
            "comments": {cell.coordinate: cell.comment.text for cell in cells if cell.comment},
            "validations": sorted(str(rule.sqref) for rule in sheet.data_validations.dataValidation),
            "charts": sorted(plain("=" + chart.series[0].val.numRef.f) for chart in sheet._charts),
            "tables": [table.ref for table in sheet.tables.values()],
        }

    book = openpyxl.load_workbook(path)
    names = {name: plain("=" + defined.attr_text) for name, defined in book.defined_names.items()}
    return {"sheets": [of(sheet) for sheet in book], "names": names}


def model_of(path):
    """For a workbook of plain tables."""
    source, book = openpyxl.load_workbook(path), Book({})
    for found in source:
        sheet = book.sheets[found.title] = sheet_of(found.title, list(found.iter_rows(values_only=True)))
        sheet.bold = {(cell.row - 1, cell.column - 1) for row in found.iter_rows() for cell in row if cell.font.b}
    for name, defined in source.defined_names.items():
        [(title, area)] = defined.destinations
        left, top, right, bottom = openpyxl.utils.range_boundaries(area)
        book.names[name] = Ref(title, list(range(top - 1, bottom)), list(range(left - 1, right)), True)
    return book
