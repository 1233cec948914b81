"""Writes two versions of a workbook, a deck and a Word document into the folder that standard input names."""

import json
import os
import sys

import docx
import openpyxl
import pptx

os.chdir(json.load(sys.stdin))


def workbook(name, title, rows):
    book = openpyxl.Workbook()
    book.active.title = title
    for row in rows:
        book.active.append(row)
    book.save(name)


rows = [["Wages", 100], ["Rent", 100], ["Travel", 100], ["Tax", 100]]
workbook("before-model.xlsx", "Q1 plan", [["Item", "Amount"], *rows, ["Total", "=SUM(B2:B5)"]])
# Sorted, with a new column, two new rows, a row deleted and a value edited.
rows = [["Power", 100], ["Rent", 120], ["Software", 100], ["Tax", 100], ["Wages", 100]]
rows = [[item, "Ada", amount] for item, amount in rows]
workbook("after-model.xlsx", "Budget", [["Item", "Owner", "Amount"], *rows, ["Total", None, "=SUM(C2:C6)"]])

deck = pptx.Presentation()
for title in ["The market", "Our product", "Our team"]:
    deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = title
deck.save("before-deck.pptx")
deck.slides.add_slide(deck.slide_layouts[1]).shapes.title.text = "Prices"
market, product, team, prices = order = deck.slides._sldIdLst
deck.part.drop_rel(product.rId)
order[:] = [team, prices, market]
deck.save("after-deck.pptx")

for name, paragraphs in {
    "before-memo.docx": ["Sales rose in spring. Costs fell by a tenth."],
    "after-memo.docx": ["Summary", "Sales rose in spring. Costs fell by a fifth."],
}.items():
    memo = docx.Document()
    for paragraph in paragraphs:
        memo.add_paragraph(paragraph)
    memo.save(name)
