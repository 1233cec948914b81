"""Makes up documents, and pairs of edits for edit_document.py that are independent, or clash in one known place."""

import json
import random
import re
import sys
from collections import Counter

from docx.oxml.ns import qn
from edit_document import Editor, text_of

NOUNS = """budget contract supplier audit forecast warehouse licence invoice survey tender payroll roadmap permit pilot
    lease backlog refund merger patent campaign shipment subsidy tariff server clinic harbour pension quota rebate""".split()
OWNERS = "finance legal sales support research marketing logistics security design procurement".split()
VERBS = "approve review delay publish cancel extend sign check renew fund reject draft".split()
MONTHS = "January February March April June July August September October November December".split()
PATTERNS = [
    "The {owner} team will {verb} the {noun} in {month}.",
    "We expect the {noun} to cost {number} euros.",
    "Nobody in {owner} could {verb} the {noun} before the {other}.",
    "A second {noun} depends on the {other} from {month}.",
    "Should {owner} {verb} the {noun} again?",
    "About {number} people asked {owner} about the {noun}.",
    "Our {noun} and their {other} differ by {number} units.",
]
PLAIN = {qn(f"w:{name}") for name in "pPr r rPr t proofErr lastRenderedPageBreak".split()}


class Words:
    def __init__(self, dice):
        self.dice, self.used = dice, set()

    def fresh(self, make):
        while (text := make()) in self.used:
            pass
        self.used.add(text)
        return text

    def sentence(self):
        pick = self.dice.choice
        values = dict(owner=pick(OWNERS), verb=pick(VERBS), noun=pick(NOUNS), other=pick(NOUNS), month=pick(MONTHS))
        text = pick(PATTERNS).format(number=self.number(), **values)
        return self.sentence() if text in self.used else self.fresh(lambda: text)

    def name(self):
        return self.fresh(lambda: f"{self.dice.choice(OWNERS).title()} {self.dice.choice(NOUNS)} {self.dice.choice(VERBS)}")

    def number(self):
        return f"{self.dice.randrange(1000, 99999):,}"

    def rows(self, count):
        return [[self.name(), self.number(), self.dice.choice(["Open", "Done", "Late"])] for _ in range(count)]


def document(seed, sections):
    dice = random.Random(seed)
    words = Words(dice)
    edits, marks = [["add_paragraph", None, words.name(), "Title"]], []
    is_spaced = dice.random() < 0.2
    for _ in range(sections):
        edits.append(["add_paragraph", None, words.name(), dice.choice(["Heading 1", "Heading 1", "Heading 2"])])
        for _ in range(dice.randint(1, 3)):
            sentences = [words.sentence() for _ in range(dice.randint(1, 4))]
            edits.append(["add_paragraph", None, " ".join(sentences)])
            edits += [["add_paragraph", None, ""]] * is_spaced
            where, word = sentences[-1], sentences[-1].split()[2]
            options = [["format", where, word, "bold"], ["footnote", where, words.sentence()], ["track", where, word, "soon"]]
            options += [["comment", where, word, words.sentence()], ["link", where, word, "https://example.com/a"]]
            marks += [dice.choice(options)] * (dice.random() < 0.3)
        kind = dice.choice(["List Bullet", "List Number", "list", "table", "table", "picture", "blank"])
        if kind.startswith("List"):
            edits += [["add_paragraph", None, words.sentence(), kind] for _ in range(dice.randint(2, 4))]
        elif kind == "list":
            edits.append(["add_list", None, "lowerLetter", [words.sentence() for _ in range(3)]])
        elif kind == "table":
            style = dice.choice([None, "Table Grid", "Light Grid Accent 1"])
            edits.append(["add_table", None, [["Item", "Cost", "Status"], *words.rows(dice.randint(2, 5))], style])
        elif kind == "picture":
            edits.append(["add_picture", None, dice.randint(20, 99), 30])
        if kind in ("table", "blank"):
            edits.append(["add_paragraph", None, ""])
    edits += [["header", words.name()]] * (dice.random() < 0.6)
    return [["drop_unused_styles"]] * (dice.random() < 0.85) + edits + [["index"]] + marks


def choices(editor, dice, words):
    """Yields edits, each as the things that it needs to itself, the things that it needs to stay, and its steps."""
    texts, styles = editor.texts, editor.document.styles
    counts = Counter(texts.values())
    is_unique = lambda text: text.strip() and (counts[text] or sum(text in other for other in texts.values())) == 1
    is_plain = lambda p: all(e.tag in PLAIN or e.getparent().tag not in PLAIN - {qn("w:pPr"), qn("w:rPr")} | {qn("w:p")} for e in p.iterdescendants())
    is_heading = lambda p: re.match("Heading|Title", p.style or "")
    paragraphs = [p for p in editor.body.iterchildren(qn("w:p")) if is_unique(texts[p]) and not p.xpath(".//w:sectPr | .//w:fldChar | .//w:fldSimple | .//w:drawing | .//w:pict")]
    for p in paragraphs:
        where, gap, before, after = texts[p], ("gap", p), p.getprevious(), p.getnext()
        sentences = [one for one in re.split(r"(?<=[.?]) ", where) if is_unique(one)]
        if is_heading(p):
            yield "rename", [p], [], [["replace", where, where.split()[-1], f"{where.split()[-1]} plan"]]
            if p.style != "Title" and editor.style("Heading 3"):
                yield "level", [p, "order"], [], [["restyle", where, "Heading 3"]]
                yield "no heading", [p, "order", ("gap", before)], [before], [["delete", where]]
            continue
        yield "add", [], [p, gap], [["add_paragraph", where, words.sentence()]]
        if not (p.style or "").startswith("List"):
            yield "picture", [], [p, gap], [["add_picture", where, dice.randint(100, 250), dice.randint(40, 250)]]
            if editor.style("Heading 2"):
                yield "heading", [gap, "order"], [p], [["add_paragraph", where, words.name(), "Heading 2"]]
            yield "break", [gap], [p], [["add_page_break", where]]
            yield "style", [("style", p)], [p], [["restyle", where, dice.choice(["Callout", "Aside"])]]
            if after.tag == qn("w:p"):
                yield "table", [gap], [p, after], [["add_table", where, [["Task", "Days", "State"], *words.rows(2)]]]
            if editor.parts("numbering") and "List Paragraph" in styles:
                yield "list", [gap], [p], [["add_list", where, "upperRoman", [words.sentence(), words.sentence()]]]
        if after.tag == qn("w:p") and is_heading(after) and after.style == "Heading1":
            yield "section", [gap], [p], [["add_paragraph", where, words.name(), "Heading 1"], ["add_paragraph", where, words.sentence(), "Normal"]]
        yield "centre", [("alignment", p)], [p], [["centre", where]]
        if p.xpath("./w:ins"):
            yield "accept", [p], [], [["accept", where]]
        if not is_plain(p) or not sentences:
            continue
        yield "delete", [p, ("gap", before)], [before, after], [["delete", where]]
        target = dice.choice(paragraphs)
        if target not in (p, before):
            yield "move", [("place", p), ("style", p), gap, ("gap", before), ("gap", target), "order"], [p, target, before, after], [["move", [where], texts[target]]]
        sentence = dice.choice(sentences)
        word = dice.choice(re.findall(r"\w+", sentence))
        fresh = words.fresh(lambda: f"{dice.choice(NOUNS)}{dice.randrange(1000)}")
        own = [("sentence", sentence)]
        if len(sentence.split()) < 3 or sentence.count(word) > 1:
            continue
        for _ in range(4):
            yield "reword", own, [p], [["replace", sentence, word, fresh.title() if word[0].isupper() else fresh]]
        yield "track", own, [p], [["track", sentence, word, fresh.title()]]
        yield "format", own, [p], [["format", sentence, word, dice.choice(["bold", "italic", "underline", "colour"])]]
        yield "link", own, [p], [["link", sentence, word, f"https://example.com/{fresh}"]]
        yield "bookmark", own, [p], [["bookmark", sentence, word, f"mark_{fresh}"]]
        yield "comment", own, [p], [["comment", sentence, word, words.sentence()]]
        yield "footnote", own, [p], [["footnote", sentence, words.sentence()]]
        if sentence[-1] in ".?":
            yield "sentence", own, [p], [["add_sentence", sentence, words.sentence()]]
        if len(sentences) > 2:
            yield "rewrite", [*own, ("length", p)], [p], [["replace", sentence, sentence, words.sentence()]]
            yield "shorten", [*own, ("length", p)], [p], [["delete_sentence", sentence]]
    for p, where in texts.items():
        if p.getparent().tag in (qn("w:footnote"), qn("w:comment")) and is_unique(where):
            yield "note", [p.getparent()], [], [["replace", where, where.split()[-1], "after all."]]
    for table in editor.body.iterchildren(qn("w:tbl")):
        rows = table.tr_lst
        names = [text_of(row.tc_lst[0].p_lst[0]) for row in rows]
        if any(len(row.tc_lst) != 3 for row in rows) or not all(map(is_unique, names[1:])):
            continue
        for row, name in list(zip(rows, names))[1:]:
            column, other = dice.randint(1, 2), dice.randrange(1, len(rows))
            for _ in range(2):
                yield "cell", [(row, column)], [row, (table, column)], [["set_cell", name, column, words.number()]]
            yield "shade", [("shade", row)], [row, (table, column)], [["shade", name, column]]
            yield "row", [], [row, ("gap", row), (table, 2)], [["add_row", name, words.rows(1)[0]]]
            yield "no row", [row, ("rows", table)], [("values", table)], [["delete_row", name]]
            if rows[other] not in (row, row.getprevious()):
                yield "sort", [("rows", table), *(("gap", one) for one in rows)], [], [["move_row", name, names[other]]]
        yield "column", [("columns", table), ("values", table)], [rows[1]], [["add_column", names[1], ["Notes", *(words.name() for _ in rows[1:])]]]
        yield "no column", [("columns", table), (table, 2)], [rows[1]], [["delete_column", names[1], 2]]
    yield "header", ["header"], [], [["header", words.name()]]
    yield "footer", ["footer"], [], [["footer", words.name()]]
    yield "title", ["title"], [], [["title", words.name()]]
    yield "margin", ["margin"], ["header"], [["margin", dice.randint(30, 40)]]
    if editor.body.xpath("//w:pStyle[@w:val='Heading1']"):
        yield "size", ["size"], [], [["style_size", "Heading 1", dice.randint(20, 30)]]


def clashing(steps, words):
    """Another edit of the same thing, if this kind has one."""
    name, *arguments = steps[0]
    if name in ("set_cell", "header", "footer", "title"):
        return [[name, *arguments[:-1], words.name()]]
    if name in ("replace", "track"):
        return [["replace", *arguments[:2], words.sentence() if " " in arguments[1] else "Otherwise"]]


def pair(editor, seed):
    dice = random.Random(seed)
    words = Words(dice)
    words.used.update(part for text in editor.texts.values() for part in re.split(r"(?<=[.?]) ", text))
    by_kind = {}
    for kind, *choice in choices(editor, dice, words):
        by_kind.setdefault(kind, []).append(choice)
    kinds = [*by_kind, *(kind for kind in ["reword", "reword", "reword", "cell", "cell", "add", "row"] if kind in by_kind)]
    sides, taken, needed = {"theirs": [], "mine": []}, set(), set()
    clash, wants_clash = None, dice.random() < 0.2
    for turn in range(dice.randint(2, 12)):
        for _ in range(20):
            own, kept, steps = dice.choice(by_kind[dice.choice(kinds)])
            own = [*own, id(steps)]
            if not (taken | needed).isdisjoint(own) or not taken.isdisjoint(kept):
                continue
            taken.update(own)
            needed.update(kept)
            if wants_clash and not clash and (other := clashing(steps, words)):
                clash = {"theirs": steps, "mine": other}
                taken.update(kept)
            else:
                sides["theirs" if turn % 2 else "mine"] += steps
            break
    return {**sides, "clash": clash}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    made = [document(*job) for job in request.get("documents", [])]
    editors = {file: Editor(file) for file in {file for file, _ in request.get("pairs", [])}}
    json.dump(made + [pair(editors[file], seed) for file, seed in request.get("pairs", [])], sys.stdout)
