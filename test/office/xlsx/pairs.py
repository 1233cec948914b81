"""Makes seeded pairs of edits with real programs, and prints for each what the merge must hold."""

import copy
import json
import random
import shutil
import sys

from model import Book, Ref, model_of, read_facts, sheet_of
from writers import Calc, NoProgram, Openpyxl, run_macros, write_base

WORDS = """amber basil cedar delta ember fjord grove heron indigo juniper kestrel lagoon maple nectar onyx pebble quartz
raven sierra tundra umber violet willow xenon yarrow zephyr""".split()


def random_base(rng):
    def words(count):
        return [f"{first} {rng.choice(WORDS)}" for first in rng.sample(WORDS, count)]

    def total(key, rows, column):
        return ["=SUM(", Ref(key, rows, [column]), ")"]

    tasks = [["Id", "Task", "Status", "Hours", "Rate", "Cost"]]
    for row, task in enumerate(words(rng.randint(6, 14)), 1):
        cost = ["=", Ref("Tasks", [row], [3]), "*", Ref("Tasks", [row], [4])]
        tasks.append([f"T-{100 + row}", task, rng.choice(["Open", "Done"]), rng.randint(1, 9), rng.choice([80, 95]), cost])
    budget = [["Line", "Q1", "Q2", "Q3", "Year"]]
    for row, line in enumerate(words(rng.randint(6, 10)), 1):
        budget.append([line, *(rng.randint(1, 50) * 100 for _ in range(3)), ["=SUM(", Ref("Budget", [row], [1, 2, 3]), ")"]])
    lines = list(range(1, len(budget)))
    budget.append(["Total", *(total("Budget", lines, column) for column in range(1, 5))])
    log = [["Region", "Kind", "Amount", "Count"]]
    for _ in range(rng.randint(6, 20)):
        log.append([rng.choice(["North", "South"]), rng.choice(["sale", "refund"]), rng.randint(100, 99999) / 100, rng.randint(1, 5)])
    summary = [
        ["Measure", "Value"],
        ["Hours", total("Tasks", list(range(1, 40)), 3)],
        ["Spending", ["=", Ref("Budget", [len(budget) - 1], [4], True), "*Margin"]],
        ["Margin", 0.2],
        ["Sales", total("Log", list(range(1, len(log))), 2)],
    ]
    notes = [["Topic", "Note"], *([topic, f"About {topic}"] for topic in words(5))]
    tables = {"Tasks": tasks, "Budget": budget, "Log": log, "Summary": summary, "Notes": notes}
    book = Book({key: sheet_of(key, table, key == "Budget") for key, table in tables.items()})
    for sheet in book.sheets.values():
        sheet.bold = {(0, column) for column in sheet.fields}
    book.names["Margin"] = Ref("Summary", [3], [1], True)
    book.sheets["Tasks"].validations.append(Ref("Tasks", list(range(1, 40)), [2]))
    book.sheets["Budget"].comments[1, 0] = "Checked"
    book.sheets["Budget"].charts.append(Ref("Budget", lines, [4], True))
    if rng.random() < 0.4:
        book.sheets["Log"].table = Ref("Log", list(range(len(log))), list(range(4)))
    return book


class Steps:
    """Edits by identity, which apply to any version of the model, and are passed on to a program."""

    def __init__(self, book, program=NoProgram()):
        self.book, self.program = book, program

    def at(self, key, row, column):
        return self.book.sheets[key].name, *self.book.sheets[key].place(row, column)

    def set(self, key, row, column, value):
        self.book.sheets[key].cells[row, column] = value
        self.program.set(*self.at(key, row, column), self.book.written(value, key, isinstance(self.program, Calc)))
        if value is None:
            del self.book.sheets[key].cells[row, column]

    def bold(self, key, row, column):
        self.book.sheets[key].bold.add((row, column))
        self.program.bold(*self.at(key, row, column))

    def fill(self, key, row, column, color):
        self.book.sheets[key].fills[row, column] = color
        self.program.fill(*self.at(key, row, column), color)

    def comment(self, key, row, column, text):
        self.book.sheets[key].comments[row, column] = text
        self.program.comment(*self.at(key, row, column), text)

    def lines(self, key, lines):
        sheet = self.book.sheets[key]
        return (sheet.rows, sheet.body) if lines == "rows" else (sheet.columns, sheet.fields)

    def insert(self, key, lines, after, new):
        for members in self.lines(key, lines):
            members.insert(members.index(after) + 1, new)
        self.program.insert(self.book.sheets[key].name, lines, self.lines(key, lines)[0].index(new))

    def append(self, key, lines, new, grows_table):
        every, members = self.lines(key, lines)
        at = every.index(members[-1]) + 1
        every[at] = new
        members.append(new)
        if grows_table:
            getattr(self.book.sheets[key].table, lines).append(new)

    def delete(self, key, lines, line):
        self.program.delete(self.book.sheets[key].name, lines, self.lines(key, lines)[0].index(line))
        for members in self.lines(key, lines):
            members.remove(line)

    def sort(self, key, order):
        sheet = self.book.sheets[key]
        order = [row for row in order if row in sheet.rows]
        self.program.sort(sheet.name, len(sheet.fields), [sheet.rows.index(row) for row in order])
        for members in self.lines(key, "rows"):
            following = iter(order)
            members[:] = [next(following) if row in order else row for row in members]

    def rename(self, key, name):
        self.program.rename(self.book.sheets[key].name, name)
        self.book.sheets[key].name = name

    def add_sheet(self, key):
        self.book.sheets[key] = sheet_of(key, [[None]])
        self.program.add_sheet(key)

    def delete_sheet(self, key):
        self.program.delete_sheet(self.book.sheets.pop(key).name)

    def name(self, name, ref):
        self.book.names[name] = ref
        self.program.name(name, self.book.address(ref, None, True))

    def chart(self, key, ref):
        self.book.sheets[key].charts.append(ref)
        self.program.chart(self.book.sheets[key].name)


class Editor:
    """Picks one side's edits. `claims` is shared by both sides, so that no edit gets in the way of another."""

    def __init__(self, rng, base, program, claims, tag):
        self.rng, self.base, self.claims, self.tag = rng, base, claims, tag
        self.book, self.program, self.steps, self.count = copy.deepcopy(base), program, [], 0

    def do(self, step, *args):
        self.steps.append((step, *args))
        getattr(Steps(self.book, self.program), step)(*copy.deepcopy(args))

    def claim(self, own=(), shared=()):
        """Nobody else may touch what is one's own. What is shared may be used by all, and owned by none."""
        if any(thing in self.claims for thing in own) or any(self.claims.get(thing) == "own" for thing in shared):
            return False
        self.claims.update({**dict.fromkeys(shared, "shared"), **dict.fromkeys(own, "own")})
        return True

    def fresh(self):
        self.count += 1
        return f"{self.tag}{self.count}"

    def like(self, value):
        return f"{self.rng.choice(WORDS)} {self.fresh()}" if isinstance(value, str) else self.rng.randint(10001, 99999)

    def fill_row(self, key, row):
        sheet = self.base.sheets[key]
        for column in sheet.fields:
            value = sheet.cells.get((1, column))
            if isinstance(value, list) and key != "Summary":
                self.do("set", key, row, column, [Ref(key, [row], p.columns) if isinstance(p, Ref) else p for p in value])
            elif isinstance(value, (str, int, float, list)):
                self.do("set", key, row, column, self.like(value))

    def edit(self, key):
        rng, sheet = self.rng, self.base.sheets[key]
        row, column = rng.choice(sheet.body), rng.choice(sheet.fields)
        inner = rng.choice(sheet.body[1:-1])
        value = sheet.cells.get((row, column))
        uses = [key, (key, "row", row), (key, "column", column)]
        every_column = [(key, "column", each) for each in sheet.fields]
        is_plain = isinstance(value, (str, int, float)) and column > 0
        kind = rng.choice(
            """value value value clear bold fill comment formula formula name insert insert append append delete sort
            insert_column append_column delete_column rename add_sheet delete_sheet chart""".split()
        )
        grows = bool(sheet.table) and isinstance(self.program, Openpyxl)
        if kind in ("value", "clear") and is_plain and self.claim([(key, row, column)], uses):
            self.do("set", key, row, column, self.like(value) if kind == "value" else None)
        elif kind == "bold" and value is not None and self.claim([], uses):
            self.do("bold", key, row, column)
        elif kind == "fill" and self.claim([(key, row, column, kind)], uses):
            self.do("fill", key, row, column, rng.choice(["FFF2CC", "C6EFCE"]))
        elif kind == "comment" and column > 0 and self.claim([(key, row, column, kind)], uses):
            self.do("comment", key, row, column, self.like(""))
        elif kind in ("formula", "add_sheet") and value is not None:
            home = f"New {self.fresh()}" if kind == "add_sheet" else rng.choice(list(self.base.sheets))
            place = (0, 0) if kind == "add_sheet" else (self.base.sheets[home].rows[-rng.randint(8, 16)], 0)
            if self.claim([(home, *place)], [*uses, (key, row, column), home, (home, "column", 0)]):
                if kind == "add_sheet":
                    self.do("add_sheet", home)
                self.do("set", home, *place, ["=", Ref(key, [row], [column]), "&COUNTA(", Ref(key, sheet.body, [column]), ")"])
        elif kind == "name" and self.claim([], uses):
            self.do("set", key, 0, 0, sheet.cells[0, 0])
            self.do("name", f"Input_{self.fresh()}", Ref(key, [row], [column], True))
        elif kind == "chart" and isinstance(self.program, Openpyxl):
            if self.claim([(key, kind, column)], [key, (key, "column", column)]):
                self.do("chart", key, Ref(key, sheet.body, [column], True))
        elif kind == "insert" and self.claim([(key, "after", inner)], [key, (key, "order"), (key, "row", inner), (key, "row", inner + 1), *every_column]):
            self.do("insert", key, "rows", inner, new := self.fresh())
            self.fill_row(key, new)
        elif kind == "append" and not sheet.has_total and self.claim([], [key, *every_column]):
            self.do("append", key, "rows", new := self.fresh(), grows)
            self.fill_row(key, new)
        elif kind == "delete" and key != "Summary" and self.claim([(key, "row", inner)], [key]):
            self.do("delete", key, "rows", inner)
        elif kind == "sort" and key in ("Tasks", "Notes") and not self.steps and self.claim([(key, "order")], [key]):
            self.do("sort", key, sorted(sheet.body, key=lambda each: sheet.cells[each, 0], reverse=True))
        elif kind in ("insert_column", "append_column") and not sheet.table:
            rows = [each for each in sheet.body if rng.random() < 0.7]
            own = [(key, "after column", column)] if kind == "insert_column" else []
            # In LibreOffice a new column takes on the validation of the one before it.
            is_validated = any(column in ref.columns for ref in sheet.validations)
            if column < sheet.fields[-1] and not is_validated and self.claim(own, [key, *every_column, *((key, "row", each) for each in rows)]):
                new = self.fresh()
                self.do(*(("insert", key, "columns", column, new) if own else ("append", key, "columns", new, False)))
                for each in [0, *rows]:
                    self.do("set", key, each, new, self.like("" if each == 0 else rng.choice([0, ""])))
        elif kind == "delete_column" and (key, column) in (("Tasks", 1), ("Log", 1)) and not sheet.table:
            if self.claim([(key, "column", column)], [key]):
                self.do("delete", key, "columns", column)
        elif kind == "rename" and self.claim([(key, "name")], [key]):
            self.do("rename", key, f"Plan {self.fresh()}")
        elif kind == "delete_sheet" and key == "Notes" and self.claim([key]):
            self.do("delete_sheet", key)


def start_clash(rng, first, second):
    """Two edits that must not merge."""
    key = rng.choice([key for key in first.base.sheets if key != "Summary"])
    sheet = first.base.sheets[key]
    row = rng.choice(sheet.body[1:-1])
    kind = rng.choice(["cell", "same value", "row", "reference", "sheet" if key == "Notes" else "cell"])
    first.claim([key, (key, "row", row)])
    if kind == "reference":
        second.do("set", key, sheet.rows[-5], 0, ["=", Ref(key, [row], [1])])
    else:
        second.do("set", key, row, 1, 31337)
    if kind in ("cell", "same value"):
        first.do("set", key, row, 1, 31337 if kind == "same value" else 4711)
    else:
        first.do(*(("delete_sheet", key) if kind == "sheet" else ("delete", key, "rows", row)))


def expected(base, *editors):
    book = copy.deepcopy(base)
    for editor in editors:
        for step, *args in copy.deepcopy(editor.steps):
            getattr(Steps(book), step)(*args)
    return book.facts()


def make_pair(seed, folder, saved_by_office, macros):
    rng = random.Random(seed)
    files = {side: f"{folder}/{seed}-{side}.xlsx" for side in ("base", "theirs", "mine")}
    if saved_by_office and seed % 5 == 0:
        base = model_of(shutil.copyfile(rng.choice(saved_by_office), files["base"]))
    else:
        write_base(base := random_base(rng), files["base"])
    claims = {}
    editors = [Editor(rng, base, rng.choice([Openpyxl, Calc])(files["base"]), claims, tag) for tag in "xy"]
    clashes = seed % 7 == 3
    if clashes:
        start_clash(rng, *editors)
    keys = rng.sample(list(base.sheets), min(len(base.sheets), rng.choice([1, 1, 2, 3])))
    for editor in editors * rng.randint(2, 7):
        editor.edit(rng.choice(keys))
    for editor, side in zip(editors, ("theirs", "mine")):
        editor.program.save(editor.book, files[side])
        if isinstance(editor.program, Calc):
            macros.append(editor.program)
    return {
        "seed": seed,
        "files": files,
        "edits": [[type(editor.program).__name__, *map(str, editor.steps)] for editor in editors],
        "alone": [editor.book.facts() for editor in editors],
        "merged": None if clashes else [expected(base, *editors), expected(base, *reversed(editors))],
    }


if __name__ == "__main__":
    job, macros = json.load(sys.stdin), []
    if "read" in job:
        json.dump([read_facts(path) for path in job["read"]], sys.stdout)
    else:
        pairs = [make_pair(seed, job["folder"], job["savedByOffice"], macros) for seed in job["seeds"]]
        run_macros(macros, job["folder"])
        json.dump(pairs, sys.stdout)
