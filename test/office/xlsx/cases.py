"""Runs the snippets of the workbook cases with openpyxl. In a snippet, `w` is the workbook and `s` its first sheet."""

import io
import json
import os
import sys
import warnings
from datetime import datetime

import openpyxl
import PIL.Image
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.formatting.rule import CellIsRule, FormulaRule
from openpyxl.styles import Font, NamedStyle, PatternFill
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from writers import Calc, run_macros

warnings.simplefilter("ignore")


def put(sheet, top, *rows):
    for down, row in enumerate(rows):
        for across, value in enumerate(row):
            sheet.cell(top + down, 1 + across).value = value


def rows(sheet):
    return [list(row) for row in sheet.iter_rows(values_only=True)]


def column(sheet, letter):
    return [cell.value for cell in sheet[letter] if cell.value is not None]


def fill(color):
    return PatternFill("solid", fgColor=color, bgColor=color)


def png(color):
    PIL.Image.new("RGB", (20, 10), color).save(data := io.BytesIO(), "png")
    return data


def chart(sheet, area, at, title=None):
    made = BarChart()
    made.title = title
    made.add_data(Reference(range_string=f"'{sheet.title}'!{area}"))
    sheet.add_chart(made, at)


def validate(sheet, area, choices):
    sheet.add_data_validation(DataValidation(type="list", formula1=choices, sqref=area))


def name(book, title, formula):
    book.defined_names[title] = DefinedName(title, attr_text=formula)


def run(job, macros):
    """
    With `create`, the snippet writes a new file through XlsxWriter. With `value`, it is an expression to read.
    With `calc`, it is Basic, which LibreOffice runs after all other jobs, and `d` is the workbook.
    """
    if job.get("calc"):
        macros.append(macro := Calc(job["from"]))
        macro.lines += ["s = d.Sheets.getByIndex(0)", job["code"]]
        macro.save(None, job["to"])
        return None
    if job.get("create"):
        with xlsxwriter.Workbook(job["to"]) as book:
            exec(job["code"], {**globals(), "w": book, "s": book.add_worksheet("Data")})
        return None
    book = openpyxl.load_workbook(job["from"], rich_text="value" in job) if "from" in job else openpyxl.Workbook()
    if "from" not in job:
        book.active.title = "Data"
    scope = {**globals(), "w": book, "s": book.worksheets[0]}
    if "value" in job:
        return eval(job["value"], scope)
    exec(job["code"], scope)
    book.save(job["to"])


if __name__ == "__main__":
    jobs, macros = json.load(sys.stdin), []
    json.dump([run(job, macros) for job in jobs], sys.stdout, default=str)
    if macros:
        run_macros(macros, os.path.dirname(jobs[0]["to"]))
