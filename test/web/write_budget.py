"""Writes one formatted workbook with XlsxWriter and with openpyxl, into the folder that it is given."""
import json
import sys
from pathlib import Path

import openpyxl
import xlsxwriter
from openpyxl.styles import Alignment, Border, Color, Font, PatternFill, Side
from PIL import Image

folder = Path(json.load(sys.stdin))
ROWS = [[f"Line {row}", row * 100 - 450] for row in range(3, 101)]
FORMULAS = ["=SUM(Budget!B3:B100)", "=NOW()"]
AMOUNT = "#,##0;[Red]#,##0"
Image.new("RGB", (90, 60), "#00C800").save(folder / "green.png")

with xlsxwriter.Workbook(folder / "xlsxwriter.xlsx") as book:
    sheet = book.add_worksheet("Budget")
    title = {"bold": True, "font_color": "#FFFFFF", "bg_color": "#376092", "align": "center"}
    sheet.merge_range("A1:B1", "The budget", book.add_format(title))
    sheet.write_row("A2", ["Item", "Sum"], book.add_format({"italic": True, "bottom": 2}))
    amount = book.add_format({"num_format": AMOUNT, "font_color": "#000080"})
    for row, (item, value) in enumerate(ROWS, 2):
        sheet.write(row, 0, item)
        sheet.write(row, 1, value, amount)
    sheet.set_column("A:A", 30)
    sheet.set_row(5, options={"hidden": True})
    sheet.freeze_panes(2, 0)
    chart = book.add_chart({"type": "column"})
    chart.add_series({"values": "=Budget!$B$7:$B$9", "fill": {"color": "#C80000"}})
    chart.set_title({"name": "Sums"})
    sheet.insert_chart("D8", chart)
    sheet.insert_image("D3", folder / "green.png")
    sheet.conditional_format("B3:B9", {"type": "data_bar"})
    workings = book.add_worksheet("Workings")
    workings.write_row("A1", FORMULAS, amount)
    workings.hide()

book = openpyxl.Workbook()
sheet = book.active
sheet.title = "Budget"
for row in [["The budget"], ["Item", "Sum"], *ROWS]:
    sheet.append(row)
sheet.merge_cells("A1:B1")
sheet["A1"].font = Font(bold=True, color="FFFFFF")
sheet["A1"].fill = PatternFill("solid", fgColor=Color(theme=4, tint=-0.25))
sheet["A1"].alignment = Alignment(horizontal="center")
for cell in sheet[2]:
    cell.font, cell.border = Font(italic=True), Border(bottom=Side("medium"))
for cell in sheet["B"][2:]:
    cell.font, cell.number_format = Font(color=Color(indexed=18)), AMOUNT
sheet.column_dimensions["A"].width = 30.7
sheet.row_dimensions[6].hidden = True
sheet.freeze_panes = "A3"
workings = book.create_sheet("Workings")
workings.append(FORMULAS)
workings["A1"].number_format = AMOUNT
workings.sheet_state = "hidden"
book.save(folder / "openpyxl.xlsx")
