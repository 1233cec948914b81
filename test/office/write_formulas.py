"""Writes workbooks of formulas as programs that cannot calculate do."""
import datetime
import json
import sys

import openpyxl
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName

for book in json.load(sys.stdin):
    rows = {name: [[datetime.date(*cell) if isinstance(cell, list) else cell for cell in row] for row in sheet]
            for name, sheet in book["sheets"].items()}
    if book.get("writer") == "XlsxWriter":
        with xlsxwriter.Workbook(book["file"]) as workbook:
            for name, sheet_rows in rows.items():
                sheet = workbook.add_worksheet(name)
                for at, row in enumerate(sheet_rows):
                    sheet.write_row(at, 0, row)
        continue
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, sheet_rows in rows.items():
        sheet = workbook.create_sheet(name)
        for row in sheet_rows:
            sheet.append(row)
    for name, definition in book.get("names", {}).items():
        workbook.defined_names[name] = DefinedName(name, attr_text=definition)
    for cell, number_format in book.get("formats", {}).items():
        workbook.worksheets[0][cell].number_format = number_format
    workbook.save(book["file"])
