"""Edits and reads Office files with their usual writers. Each line of input is [action, file, argument]."""

import json
import sys

import docx
import openpyxl
import pptx


def workbook(file, rows):
    book = openpyxl.Workbook()
    book.active.title = "Model"
    for row in rows:
        book.active.append(row)
    book.save(file)


def set_cells(file, cells):
    book = openpyxl.load_workbook(file)
    for name, value in cells.items():
        book["Model"][name] = value
    book.save(file)


def insert_row(file, argument):
    at, values = argument
    book = openpyxl.load_workbook(file)
    book["Model"].insert_rows(at)
    for column, value in enumerate(values, 1):
        book["Model"].cell(at, column, value)
    book.save(file)


def rows(file, _):
    return list(openpyxl.load_workbook(file)["Model"].values)


def document(file, texts):
    memo = docx.Document()
    for text in texts:
        memo.add_paragraph(text)
    memo.save(file)


def reword(file, argument):
    memo = docx.Document(file)
    for paragraph in memo.paragraphs:
        for run in paragraph.runs:
            if argument[0] in run.text:
                run.text = run.text.replace(*argument)
    memo.save(file)


def paragraphs(file, _):
    return [paragraph.text for paragraph in docx.Document(file).paragraphs]


def deck(file, names):
    slides = pptx.Presentation()
    for name in names:
        slide = slides.slides.add_slide(slides.slide_layouts[1])
        slide.shapes.title.text = name
        slide.placeholders[1].text = f"All about {name.lower()}"
    slides.save(file)


def retitle(file, argument):
    slides = pptx.Presentation(file)
    slides.slides[argument[0] - 1].shapes.title.text = argument[1]
    slides.save(file)


def titles(file, _):
    return [slide.shapes.title.text for slide in pptx.Presentation(file).slides]


# It stays running, because loading the writers takes longer than any step.
for line in sys.stdin:
    action, file, argument = json.loads(line)
    print(json.dumps(globals()[action](file, argument)), flush=True)
