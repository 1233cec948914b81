"""`make FOLDER ROWS` writes three versions of a workbook, and `check FILE ROWS` fails unless FILE is their merge."""

import sys
import time

import openpyxl

action, place, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
# Each side edits one row in a hundred: the first of those rows, and the column.
EDITS = {"theirs": (10, 3), "mine": (60, 5)}


def row(n, edits=()):
    values = [f"Item {n}", f"Region {n % 50}", *(n * k % 9973 for k in range(3, 10)), f"=SUM(C{n}:I{n})"]
    for first, column in edits:
        if n % 100 == first:
            values[column - 1] = -n
    return values


if action == "make":
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("Model")
    for n in range(1, count + 1):
        sheet.append(row(n))
    book.save(f"{place}/base.xlsx")
    for side, (first, column) in EDITS.items():
        start = time.perf_counter()
        book = openpyxl.load_workbook(f"{place}/base.xlsx")
        for n in range(first, count + 1, 100):
            book["Model"].cell(n, column, -n)
        book.save(f"{place}/{side}.xlsx")
        print((time.perf_counter() - start) * 1000)
        del book
else:
    rows = [list(values) for values in openpyxl.load_workbook(place, read_only=True)["Model"].values]
    assert rows == [row(n, EDITS.values()) for n in range(1, count + 1)], "The merged workbook is wrong."
