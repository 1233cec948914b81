"""Make the steps of an edit in real programs. A step names its sheet, and counts rows and columns from 0."""

import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

import openpyxl
import xlsxwriter
from openpyxl.chart import BarChart, Reference
from openpyxl.comments import Comment
from openpyxl.styles import Font, PatternFill
from openpyxl.workbook.defined_name import DefinedName


class NoProgram:
    def __getattr__(self, _):
        return lambda *_: None


def write_base(book, path):
    target = xlsxwriter.Workbook(path)
    bold = target.add_format({"bold": True})
    for key, sheet in book.sheets.items():
        page = target.add_worksheet(sheet.name)
        if sheet.table:
            headers = [{"header": sheet.cells[0, column]} for column in sheet.fields]
            page.add_table(book.address(sheet.table, key), {"columns": headers, "name": key})
        for at, cell in sheet.placed(sheet.cells):
            page.write(at, book.written(sheet.cells[cell], key), bold if cell in sheet.bold else None)
        for at, cell in sheet.placed(sheet.comments):
            page.write_comment(at, sheet.comments[cell])
        for ref in sheet.validations:
            page.data_validation(book.address(ref, key), {"validate": "list", "source": ["Open", "Done"]})
        for ref in sheet.charts:
            chart = target.add_chart({"type": "column"})
            chart.add_series({"values": "=" + book.address(ref)})
            page.insert_chart("M3", chart)
    for name, ref in book.names.items():
        target.define_name(name, "=" + book.address(ref))
    target.close()


class Openpyxl:
    def __init__(self, path):
        self.book = openpyxl.load_workbook(path)

    def cell(self, sheet, row, column):
        return self.book[sheet].cell(row + 1, column + 1)

    def set(self, sheet, row, column, value):
        self.cell(sheet, row, column).value = value

    def bold(self, *place):
        font = self.cell(*place).font
        self.cell(*place).font = Font(name=font.name, size=font.sz, bold=True)

    def fill(self, sheet, row, column, color):
        self.cell(sheet, row, column).fill = PatternFill("solid", fgColor=color)

    def comment(self, sheet, row, column, text):
        self.cell(sheet, row, column).comment = Comment(text, "Agent")

    def insert(self, sheet, lines, at):
        (self.book[sheet].insert_rows if lines == "rows" else self.book[sheet].insert_cols)(at + 1)

    def delete(self, sheet, lines, at):
        (self.book[sheet].delete_rows if lines == "rows" else self.book[sheet].delete_cols)(at + 1)

    def sort(self, sheet, width, order):
        page = self.book[sheet]
        last = openpyxl.utils.get_column_letter(width)
        for at, row in enumerate(order):
            page.move_range(f"A{row + 1}:{last}{row + 1}", rows=1000 + at + 1 - row)
        page.move_range(f"A1002:{last}{1001 + len(order)}", rows=-1000)

    def rename(self, sheet, name):
        self.book[sheet].title = name

    def add_sheet(self, name):
        self.book.create_sheet(name)

    def delete_sheet(self, sheet):
        del self.book[sheet]

    def chart(self, sheet):
        chart = BarChart()
        chart.add_data(Reference(self.book[sheet], 1, 1, 1, 2))
        self.book[sheet].add_chart(chart, "M20")

    def name(self, *_):
        pass

    def save(self, model, path):
        """openpyxl adjusts no reference, so this writes them all again, as a careful script would."""
        for key, sheet in model.sheets.items():
            page = self.book[sheet.name]
            for at, cell in sheet.placed(sheet.cells):
                if isinstance(sheet.cells[cell], list):
                    page[at] = model.written(sheet.cells[cell], key)
            for rule, ref in zip(page.data_validations.dataValidation, sheet.validations):
                rule.sqref = model.address(ref, key)
            for chart, ref in zip(page._charts, sheet.charts):
                chart.series[0].val.numRef.f = model.address(ref)
            for table in page.tables.values():
                table.ref = table.autoFilter.ref = model.address(sheet.table, key)
                table.tableColumns = []
        for name, ref in model.names.items():
            self.book.defined_names[name] = DefinedName(name, attr_text=model.address(ref))
        self.book.save(path)


class Calc:
    """Writes a macro, by which LibreOffice edits the file and adjusts references itself."""

    def __init__(self, path):
        hidden = 'Array(P("Hidden", True))'
        self.lines = [f'd = StarDesktop.loadComponentFromURL("file://{path}", "_blank", 0, {hidden})']

    def on(self, sheet, code):
        self.lines.append(f's = d.Sheets.getByName("{sheet}") : {code}')

    def at(self, sheet, row, column, code):
        self.on(sheet, f"c = s.getCellByPosition({column}, {row}) : {code}")

    def set(self, sheet, row, column, value):
        if value is None:
            self.at(sheet, row, column, "c.clearContents(23)")
        elif isinstance(value, str):
            self.at(sheet, row, column, f'c.{"Formula" if value[0] == "=" else "String"} = "{value}"')
        else:
            self.at(sheet, row, column, f"c.Value = {value}")

    def bold(self, *place):
        self.at(*place, "c.CharWeight = 150")

    def fill(self, sheet, row, column, color):
        self.at(sheet, row, column, f"c.CellBackColor = {int(color, 16)}")

    def comment(self, sheet, row, column, text):
        self.at(sheet, row, column, f's.Annotations.insertNew(c.CellAddress, "{text}")')

    def insert(self, sheet, lines, at):
        self.on(sheet, f"s.{lines}.insertByIndex({at}, 1)")
        # A new line takes on the formats of the one before it.
        for name in ("CharWeight", "CellBackColor", "NumberFormat"):
            self.on(sheet, f's.{lines}.getByIndex({at}).setPropertyToDefault("{name}")')

    def delete(self, sheet, lines, at):
        self.on(sheet, f"s.{lines}.removeByIndex({at}, 1)")

    def sort(self, sheet, width, order):
        self.on(sheet, f"SortDown(s.getCellRangeByPosition(0, 1, {width - 1}, {len(order)}))")

    def rename(self, sheet, name):
        self.on(sheet, f's.Name = "{name}"')

    def add_sheet(self, name):
        self.lines.append(f'd.Sheets.insertNewByName("{name}", d.Sheets.Count)')

    def delete_sheet(self, sheet):
        self.lines.append(f'd.Sheets.removeByName("{sheet}")')

    def name(self, name, address):
        self.lines.append(f'd.NamedRanges.addNewByName("{name}", "{address}", s.getCellByPosition(0, 0).CellAddress, 0)')

    def save(self, _model, path):
        self.lines.append(f'd.storeToURL("file://{path}", Array(P("FilterName", "Calc MS Excel 2007 XML"))) : d.close(True)')


MACRO_HELPERS = """
Function P(key, value)
  Dim made As New com.sun.star.beans.PropertyValue
  made.Name = key : made.Value = value : P = made
End Function
Function R(sheet, address)
  R = sheet.getCellRangeByName(address)
End Function
Sub Enter(sheet, address, values)
  start = R(sheet, address).CellAddress
  For at = 0 To UBound(values)
    sheet.getCellByPosition(start.Column + at, start.Row).Formula = values(at)
  Next
End Sub
Sub Cut(source, area, target, corner)
  source.moveRange(R(target, corner).CellAddress, R(source, area).RangeAddress)
End Sub
Sub SortDown(area, Optional field)
  Dim fields(0) As New com.sun.star.table.TableSortField
  If Not IsMissing(field) Then fields(0).Field = field
  fields(0).IsAscending = False
  area.sort(Array(P("SortFields", fields()), P("ContainsHeader", False), P("BindFormatsToContent", True)))
End Sub
"""


def macro_of(writers):
    subs = [f"Sub Edit{at}\n" + "\n".join(writer.lines) + "\nEnd Sub" for at, writer in enumerate(writers)]
    calls = "\n".join(f"Edit{at}" for at in range(len(writers)))
    return "\n".join([MACRO_HELPERS, *subs, f"Sub Main\nOn Error Resume Next\n{calls}\nStarDesktop.terminate()\nEnd Sub"])


def run_macros(macros, folder):
    profile = Path(folder, "macro-profile")
    command = ["soffice", f"-env:UserInstallation={profile.as_uri()}", "--headless"]
    subprocess.run([*command, "--terminate_after_init"], capture_output=True, check=True)
    for start in range(0, len(macros), 50):
        code = escape(macro_of(macros[start : start + 50]))
        (profile / "user/basic/Standard/Module1.xba").write_text(
            '<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"'
            f' script:language="StarBasic">{code}</script:module>'
        )
        subprocess.run([*command, "macro:///Standard.Module1.Main"], capture_output=True, check=True, timeout=900)
