"""`KIND FOLDER BYTES EDITS` writes the versions 0 to EDITS of a file. Each adds a little at a random place in the last."""

import random
import shutil
import sqlite3
import sys
import zipfile

kind, folder, size, edits = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
random.seed(1)
WORDS = ["".join(random.choices("etaoinshrdlcum", k=random.randint(3, 9))) for _ in range(5000)]
SHEETS = 10
XML = "http://schemas.openxmlformats.org"


def record():
    return f"{random.getrandbits(64):016x}", " ".join(random.choices(WORDS, k=12)), random.randrange(10**8) / 100


def flat_file(data, place, addition):
    for version in range(edits + 1):
        with open(f"{folder}/{version}", "wb") as file:
            file.write(data)
        at = place(data, random.randrange(len(data) - 1000))
        data[at:at] = addition()


def random_bytes():
    data = bytearray(b"\0" + b"".join(random.randbytes(2**20) for _ in range(size // 2**20)))
    flat_file(data, lambda _, at: at + 1, lambda: random.randbytes(100))


def csv():
    def line():
        return ("%s,%s,%.2f\n" % record()).encode()

    data = bytearray(b"id,note,amount\n")
    while len(data) < size:
        data += line()
    flat_file(data, lambda data, at: data.index(b"\n", at) + 1, line)


def sqlite():
    database = sqlite3.connect(f"{folder}/open")
    database.execute("create table entries (id text primary key, note text, amount real)")
    for version in range(edits + 1):
        count = 1 if version else size // 148
        database.executemany("insert into entries values (?, ?, ?)", (record() for _ in range(count)))
        database.commit()
        shutil.copy(f"{folder}/open", f"{folder}/{version}")


def workbook():
    """As in any spreadsheet program, a new row renumbers those below it, and a save compresses each sheet anew."""

    def sheet(rows):
        cells = "".join(
            f'<row r="{n}"><c r="A{n}" t="inlineStr"><is><t>{key}</t></is></c>'
            f'<c r="B{n}" t="inlineStr"><is><t>{note}</t></is></c><c r="C{n}"><v>{amount}</v></c></row>'
            for n, (key, note, amount) in enumerate(rows, 1)
        )
        return f'<worksheet xmlns="{XML}/spreadsheetml/2006/main"><sheetData>{cells}</sheetData></worksheet>'

    def links(kind, targets):
        each = "".join(
            f'<Relationship Id="r{n}" Type="{XML}/officeDocument/2006/relationships/{kind}" Target="{target}"/>'
            for n, target in enumerate(targets, 1)
        )
        return f'<Relationships xmlns="{XML}/package/2006/relationships">{each}</Relationships>'

    names = [f"worksheets/sheet{n}.xml" for n in range(1, SHEETS + 1)]
    mime = "application/vnd.openxmlformats-"
    types = {"workbook.xml": "sheet.main", **{name: "worksheet" for name in names}}
    parts = {
        "[Content_Types].xml": f'<Types xmlns="{XML}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{mime}package.relationships+xml"/>'
        + "".join(
            f'<Override PartName="/xl/{name}" ContentType="{mime}officedocument.spreadsheetml.{type}+xml"/>'
            for name, type in types.items()
        )
        + "</Types>",
        "_rels/.rels": links("officeDocument", ["xl/workbook.xml"]),
        "xl/_rels/workbook.xml.rels": links("worksheet", names),
        "xl/workbook.xml": f'<workbook xmlns="{XML}/spreadsheetml/2006/main" '
        f'xmlns:r="{XML}/officeDocument/2006/relationships"><sheets>'
        + "".join(f'<sheet name="S{n}" sheetId="{n}" r:id="r{n}"/>' for n in range(1, SHEETS + 1))
        + "</sheets></workbook>",
    }
    rows = {name: [record() for _ in range(size // 68 // SHEETS)] for name in names}
    parts.update({f"xl/{name}": sheet(rows[name]) for name in names})
    for version in range(edits + 1):
        with zipfile.ZipFile(f"{folder}/{version}", "w") as package:
            for name, text in parts.items():
                package.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 1)
        name = random.choice(names)
        rows[name].insert(random.randrange(len(rows[name])), record())
        parts[f"xl/{name}"] = sheet(rows[name])


{"random": random_bytes, "csv": csv, "sqlite": sqlite, "workbook": workbook}[kind]()
