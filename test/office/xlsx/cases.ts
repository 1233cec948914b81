// Each case has a base and two edits, as snippets for cases.py. It ends either with an expression and the value that it
// must have in the merge, or with the place of the clash.

const TASKS = `put(s, 1, ["Id", "Task", "Hours"], ["T1", "Survey", 6], ["T2", "Order desks", 4], ["T3", "Lay cable", 32], ["T4", "Book movers", 3])`;
const COSTS = `put(s, 1, ["Line", "Q1", "Q2"], ["Rent", 10, 11], ["Wages", 20, 21], ["Travel", 5, 6], ["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"])`;
const NUMBERS = "put(s, 1, [1, 2, 3], [4, 5, 6], [7, 8, 9], [10, 11, 12])";
const ZEROS = `put(s, 1, ["A", "B"], *[[0, 0]] * 6)`;
const PREPARED = `put(s, 1, ["Item", "Count", "Price", "Cost"], *[[None, None, None, f"=B{r}*C{r}"] for r in range(2, 10)], ["Total", None, None, "=SUM(D2:D9)"])`;
const TWO_SHEETS = `${TASKS}; put(w.create_sheet("Sum"), 1, ["Hours", "=SUM(Data!C2:C5)"], ["Rate", 80]); name(w, "Rate", "Sum!$B$2")`;
const SPACED = `${TASKS}; s["A9"] = "Note"`;
const LOG = `put(s, 1, ["Side", "Kind", "Sum"], ["S", "sale", 22], ["S", "sale", 14], ["N", "refund", 23], ["N", "sale", 5], ["S", "refund", 9])`;
const TABLE = `${TASKS}; s.add_table(Table(displayName="Tasks", ref="A1:C5"))`;
const CHART = `${TASKS}; chart(s, "C2:C5", "F8", "Hours")`;
const SORT = `put(s, 2, *[row[:3] for row in rows(s)[4:0:-1]])`;
const INSERT = `s.insert_rows(3); put(s, 3, ["T9", "Paint", 1])`;
const grown = (area) => `t = s.tables["Tasks"]; t.ref = t.autoFilter.ref = "${area}"; t.tableColumns = []`;
const series = "[c.series[0].val.numRef.f.replace(chr(39), '') for c in s._charts]";

// biome-ignore format: one case to a line
export const MERGES = {
  "bare numbers in one row": [NUMBERS, `s["A2"] = 40`, `s["C2"] = 60`, "rows(s)[1]", [40, 5, 60]],
  "a derived line from each": [COSTS, `s.append(["Tax", "=B5*0.2", "=C5*0.2"])`, `s.append(["Share", "=B2/B5", "=C2/C5"])`, "sorted(rows(s)[5:])", [["Share", "=B2/B5", "=C2/C5"], ["Tax", "=B5*0.2", "=C5*0.2"]]],
  "a stray note cleared": [`${TASKS}; s["F2"] = "old"; s["A9"] = "old too"`, `s["F2"] = s["A9"] = None`, `s["F4"] = "a"; s["H12"] = "b"`, "[s[c].value for c in ('F2', 'A9', 'F4', 'H12')]", [null, null, "a", "b"]],
  "a row and a column of bare numbers": [NUMBERS, `s["A2"] = 40`, `s["C1"] = 0; s["C2"] = 0; s["C3"] = 0`, "rows(s)[:3]", [[1, 2, 0], [40, 5, 0], [7, 8, 0]]],
  "rows that all read the same": [ZEROS, `s["A3"] = 1`, `s["B5"] = 2; s["B3"] = 3`, "rows(s)[2:5]", [[1, 3], [0, 0], [0, 2]]],
  "prepared rows": [PREPARED, `put(s, 2, ["Nut", 2, 3], ["Bolt", 1, 1])`, `put(s, 4, ["Axle", 4, 5])`, "[r[0] for r in rows(s)[:5]] + [s['D4'].value]", ["Item", "Nut", "Bolt", "Axle", null, "=B4*C4"]],
  "prepared rows, one of them far down": [PREPARED, `put(s, 8, ["Nut", 2, 3]); s["A1"] = "Part"`, `put(s, 3, ["Axle", 4, 5])`, "[s[c].value for c in ('A1', 'A3', 'A8', 'D10')]", ["Part", "Axle", "Nut", "=SUM(D2:D9)"]],
  "two columns of one prepared row": [PREPARED, `s["A2"] = "Nut"`, `s["C2"] = 3`, "rows(s)[1]", ["Nut", null, 3, "=B2*C2"]],
  "own rows under a bare header": [`put(s, 1, ["Region", "Sales"])`, `put(s, 2, ["North", 1])`, `put(s, 3, ["North", 2])`, "rows(s)[1:]", [["North", 1], ["North", 2]]],
  "cells of an empty sheet": ["pass", `s["A1"] = "a"`, `s["C3"] = "b"`, "[s['A1'].value, s['C3'].value]", ["a", "b"]],
  "a label reworded beside an edited value": [COSTS, `s["A3"] = "Salaries"`, `s["B3"] = 25`, "rows(s)[2]", ["Salaries", 25, 21]],
  "a title reworded, and made bold": [`${TASKS}; s.insert_rows(1, 2); s["A1"] = "Draft"`, `s["A1"] = "Office move"`, `s["A1"].font = Font(b=True); s["C1"] = "May"`, "[s['A1'].value, s['A1'].font.b, s['C1'].value]", ["Office move", true, "May"]],
  "every header reworded, and one added": [COSTS, `put(s, 1, ["Item", "Spring", "Summer"])`, `s["D1"] = "Autumn"; s["B2"] = 12`, "rows(s)[:2]", [["Item", "Spring", "Summer", "Autumn"], ["Rent", 12, 11, null]]],
  "a year inserted among years": [`put(s, 1, [None, 2024, 2025], ["Rent", 10, 10], ["Wages", 20, 10], ["Travel", 10, 20])`, `s.insert_cols(2); s["B1"], s["B2"] = 2023, 10; s.append(["Tax", 1, 2, 3])`, `s.insert_rows(3); put(s, 3, ["Ads", 5, 6])`, "rows(s)[2]", ["Ads", null, 5, 6]],
  "thousands of links": [TASKS, `s["C2"] = 7`, `for r in range(9, 3009): s[f"A{r}"].hyperlink = f"https://example.com/{r}"`, "s['A3008'].hyperlink.target", "https://example.com/3008"],
  "a header reworded over an edited value": [COSTS, `s["B1"] = "Spring"`, `s["B3"] = 25`, "column(s, 'B')[:3]", ["Spring", 10, 25]],
  "a whole column of new figures": [COSTS, `s["B2"], s["B3"], s["B4"] = 1, 2, 3`, `s["C3"] = 25; s["B3"].font = Font(b=True)`, "[rows(s)[2], s['B3'].font.b]", [["Wages", 2, 25], true]],
  "a row above the total from each": [COSTS, `s.insert_rows(5); put(s, 5, ["Ads", 1, 1], ["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"])`, `s.insert_rows(5); put(s, 5, ["Tax", 2, 2], ["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"])`, "[sorted(column(s, 'A')[4:6]), rows(s)[6]]", [["Ads", "Tax"], ["Total", "=SUM(B2:B6)", "=SUM(C2:C6)"]]],
  "the total written anew below an added row": [COSTS, `put(s, 5, ["Ads", 1, 1], ["Total", "=SUM(B2:B5)", "=SUM(C2:C5)"])`, `s["A5"].font = Font(b=True); s["B2"] = 12`, "[s['A6'].font.b, s['A5'].font.b, s['B6'].value, s['B2'].value]", [true, false, "=SUM(B2:B5)", 12]],
  "formulas that openpyxl did not adjust stay as their writer left them": [TWO_SHEETS, INSERT, `s["C5"] = 9; w["Sum"]["B3"] = "=Data!C5"`, "[column(w['Sum'], 'B'), s['C6'].value]", [["=SUM(Data!C2:C5)", 80, "=Data!C6"], 9]],
  "a column from each": [TASKS, `s["D1"] = "Owner"; s["D2"] = "Ann"`, `s["D1"] = "Cost"; s["D3"] = "=C3*2"`, "sorted([c[0], c[1], c[2]] for c in list(s.iter_cols(values_only=True))[3:])", [["Cost", null, "=C3*2"], ["Owner", "Ann", null]]],
  "one new column filled by both": [TASKS, `s["D1"] = "Owner"; s["D2"] = "Ann"`, `s["D1"] = "Owner"; s["D3"] = "Bob"`, "[column(s, 'D'), s.max_column]", [["Owner", "Ann", "Bob"], 4]],
  "a moved column": [TASKS, `s.move_range("B1:B5", cols=3); s.delete_cols(2)`, `s["B3"] = "Order chairs"`, "rows(s)[2]", ["T2", 4, null, "Order chairs"]],
  "a title put above the table": [TASKS, `s.insert_rows(1, 2); s["A1"] = "Office move"`, `s["C3"] = 5; s.append(["T5", "Paint", 1])`, "[s['C5'].value, s['A8'].value]", [5, "T5"]],
  "the table moved right and down": [TASKS, `s.move_range("A1:C5", rows=2, cols=1)`, `s["C3"] = 5`, "[s['D5'].value, s['C3'].value]", [5, "Task"]],
  "the last row deleted, and one appended": [TASKS, "s.delete_rows(5)", `s.append(["T5", "Paint", 1])`, "[r[0] for r in rows(s)]", ["Id", "T1", "T2", "T3", "T5"]],
  "the last row emptied, and more written below": [TASKS, `put(s, 5, [None] * 3)`, `s.append(["T5", "Paint", 1]); s["A9"] = "Note"`, "[s[c].value for c in ('A5', 'A6', 'A9')]", [null, "T5", "Note"]],
  "the last column emptied, and a note beside it": [TASKS, `for c in s["C"]: c.value = None`, `s["F2"] = "Note"`, "[s['C2'].value, s['F2'].value]", [null, "Note"]],
  "the last row deleted, as a format below shows": [`${TASKS}; s["A8"].fill = fill("FF0000")`, "s.delete_rows(5)", `put(s, 6, ["T5", "Paint", 1])`, "[r[0] for r in rows(s)[:5]]", ["Id", "T1", "T2", "T3", "T5"]],
  "the last row deleted, as a range shows": [TWO_SHEETS, `s.delete_rows(5); w["Sum"]["B1"] = "=SUM(Data!C2:C4)"`, `s.append(["T5", "Paint", 1])`, "[r[0] for r in rows(s)]", ["Id", "T1", "T2", "T3", "T5"]],
  "a row inserted at a table's end, and one written under it": [SPACED, `s.insert_rows(6); put(s, 6, ["T5", "Paint", 1])`, `put(s, 6, ["T6", "Dust", 2])`, "[sorted(column(s, 'A')[5:7]), s['A10'].value]", [["T5", "T6"], "Note"]],
  "an edited row whose old number a new row has": [LOG, `s["C4"] = 2; s.insert_rows(7); put(s, 7, ["S", "refund", 23])`, `s["D1"] = "Fee"; s["D4"] = 7`, "[rows(s)[3], rows(s)[6]]", [["N", "refund", 2, 7], ["S", "refund", 23, null]]],
  "a form whose rows pass for headers": [`put(s, 1, [None, None, None, "a"], [None, None, None, 7], ["b", 8, None, 1], ["c"], [], [], [None, 1, "d", None, "e"])`, `s.insert_cols(5); s["E1"], s["E2"], s["E3"], s["E7"] = "f", 34, 49, 29`, `s["E3"] = "g"`, "rows(s)[2]", ["b", 8, null, 1, 49, "g"]],
  "a deleted row in a restyled column": [TASKS, "s.delete_rows(3)", `for c in s["C"]: c.font = Font(b=True)`, "[c.font.b for c in s['C']]", [true, true, true, true]],
  "a deleted row in a column of new formulas": [TASKS, "s.delete_rows(3)", `s["D1"] = "Cost"\nfor r in range(2, 6): s[f"D{r}"] = f"=C{r}*2"`, "column(s, 'D')", ["Cost", "=C2*2", "=C3*2", "=C4*2"]],
  "a sort, and a new column": [TASKS, SORT, `s["D1"] = "Owner"; s["D2"] = "Ann"`, "rows(s)[4]", ["T1", "Survey", 6, "Ann"]],
  "a sort under a rule for each row": [TASKS, SORT, `s.conditional_formatting.add("A2:C5", FormulaRule(formula=["$C2>5"], fill=fill("FF0000")))`, "[[str(g.sqref), g.rules[0].formula] for g in s.conditional_formatting]", [["A2:C5", ["$C2>5"]]]],
  "a rule whose first row is deleted": [TASKS, "s.delete_rows(2)", `s.conditional_formatting.add("A2:C5", FormulaRule(formula=["$C2>5"], fill=fill("FF0000")))`, "[[str(g.sqref), g.rules[0].formula, g.rules[0].dxf.fill.bgColor.rgb[2:]] for g in s.conditional_formatting]", [["A2:C4", ["$C2>5"], "FF0000"]]],
  "a table grown by both": [TABLE, `s.append(["T5", "Paint", 1]); ${grown("A1:C6")}`, `s.append(["T6", "Dust", 2]); s.append(["T7", "Mop", 2]); ${grown("A1:C7")}`, "[s.tables['Tasks'].ref, s.tables['Tasks'].autoFilter.ref, s.max_row]", ["A1:C8", "A1:C8", 8]],
  "a table made longer and wider": [TABLE, `s.append(["T5", "Paint", 1]); ${grown("A1:C6")}`, `s["D1"] = "Owner"; ${grown("A1:D5")}`, "[s.tables['Tasks'].ref, s.tables['Tasks'].column_names]", ["A1:D6", ["Id", "Task", "Hours", "Owner"]]],
  "a table on a new sheet from each": [TASKS, `n = w.create_sheet("A"); put(n, 1, ["x"], [1]); n.add_table(Table(displayName="Ta", ref="A1:A2"))`, `n = w.create_sheet("B"); put(n, 1, ["y"], [2]); n.add_table(Table(displayName="Tb", ref="A1:A2"))`, "sorted(t.id for n in w for t in n.tables.values())", [1, 2]],
  "sheets renamed and reordered": [TWO_SHEETS, `s.title = "My tasks"; w["Sum"]["B1"] = "=SUM('My tasks'!C2:C5)"; w.move_sheet("Sum", -1)`, `s["C2"] = 7; w["Sum"]["B3"] = "=Data!C2*Rate"`, "[w.sheetnames, s['B3'].value, w['My tasks']['C2'].value]", [["Sum", "My tasks"], "='My tasks'!C2*Rate", 7]],
  "a sheet copied, and its original edited": [TASKS, `w.copy_worksheet(s)`, `s["C2"] = 7`, "[n['C2'].value for n in w]", [7, 6]],
  "neighbouring rows without a key edited, and a column of formulas": [`put(s, 1, ["Day", "Vendor", "Status", "Net", "Gross"], *[[datetime(2026, 3, 1 + r // 2), v, t, n, f"=D{r+2}*1.2"] for r, (v, t, n) in enumerate([("Acme", "Paid", 120), ("Zeta", "Paid", 80), ("Acme", "Open", 300), ("Bolt", "Open", 75), ("Mint", "Paid", 980), ("Zeta", "Open", 40), ("Bolt", "Late", 610), ("Acme", "Paid", 55)])])`, `s["C2"] = "Open"; s["D3"] = 75`, `for r in range(2, 10): s[f"E{r}"] = f"=D{r}*1.25"`, "rows(s)[2][1:]", ["Zeta", "Paid", 75, "=D3*1.25"]],
  "a sheet hidden": [TWO_SHEETS, `w["Sum"].sheet_state = "hidden"`, `w["Sum"]["B2"] = 90`, "[w['Sum'].sheet_state, w['Sum']['B2'].value]", ["hidden", 90]],
  "names from each": [TWO_SHEETS, `${INSERT}; name(w, "Paint", "Data!$C$3")`, `name(w, "Cable", "Data!$C$4")`, "{k: v.attr_text for k, v in w.defined_names.items()}", { Rate: "Sum!$B$2", Paint: "Data!$C$3", Cable: "Data!$C$5" }],
  "comments, links and merged cells follow an inserted row": [TASKS, `${INSERT}; s["A2"].comment = Comment("one", "Ann")`, `s["B4"].comment = Comment("two", "Bob"); s["B5"].hyperlink = "https://example.com/a"; s["A7"] = "Note"; s.merge_cells("A7:C7")`, "[s['A2'].comment.text, s['B5'].comment.text, s['B6'].hyperlink.target, str(s.merged_cells)]", ["one", "two", "https://example.com/a", "A8:C8"]],
  "a comment deleted and one edited": [`${TASKS}; s["A2"].comment = Comment("a", "Ann"); s["A3"].comment = Comment("b", "Ann")`, `s["A2"].comment = None`, `s["A3"].comment = Comment("c", "Bob")`, "[s['A2'].comment, s['A3'].comment.text]", [null, "c"]],
  "pictures and charts from each": [CHART, `s.add_image(Image(png("red")), "E1"); chart(s, "C2:C3", "P1")`, `s.add_image(Image(png("blue")), "G1"); chart(s, "C4:C5", "P20")`, `[len(s._images), sorted(${series})]`, [2, ["Data!$C$2:$C$3", "Data!$C$2:$C$5", "Data!$C$4:$C$5"]]],
  "a new chart follows an inserted row": [TASKS, INSERT, `chart(s, "C2:C5", "F8")`, `[${series}, s._charts[0].anchor._from.row]`, [["Data!$C$2:$C$6"], 8]],
  "a chart retitled, and its range extended": [CHART, `s._charts[0].title = "Effort"`, `s.append(["T5", "Paint", 1]); s._charts[0].series[0].val.numRef.f = "Data!$C$2:$C$6"`, `[${series}, s._charts[0].title.tx.rich.p[0].r[0].t]`, [["Data!$C$2:$C$6"], "Effort"]],
  "a detail of a chart": [CHART, `s["C2"] = 7`, "s._charts[0].gapWidth = 20", "s._charts[0].gapWidth", 20],
  "the same chart from both is kept once": [TASKS, `chart(s, "C2:C5", "F8")`, `chart(s, "C2:C5", "F8"); s["C2"] = 7`, series, ["Data!$C$2:$C$5"]],
  "a chart deleted": [CHART, "s._charts.clear()", `s["C2"] = 7`, "[len(s._charts), s['C2'].value]", [0, 7]],
  "an array formula follows": [TASKS, `s.insert_rows(1); s["A1"] = "Title"`, `s["E2"] = ArrayFormula("E2:E5", "=C2:C5*2")`, "[s['E3'].value.ref, s['E3'].value.text]", ["E3:E6", "=C3:C6*2"]],
  "properties of one cell's format": [TASKS, `s["C2"].font = Font(b=True); s["C2"].number_format = "0.000"`, `s["C2"].fill = fill("FFFF00"); s["C2"].number_format = "0.000"`, "[s['C2'].font.b, s['C2'].fill.fgColor.rgb[2:], s['C2'].number_format]", [true, "FFFF00", "0.000"]],
  "a named style": [TASKS, `s["C2"] = 7`, `s["C3"].style = NamedStyle("Input", font=Font(i=True, name="Arial"))`, "[s['C3'].style, s['C3'].font.i]", ["Input", true]],
  "widths, heights, panes and print settings": [TASKS, `s.column_dimensions["B"].width = 40; s.freeze_panes = "A2"; s.auto_filter.ref = "A1:C5"`, `s.row_dimensions[3].height = 30; s.row_dimensions[4].hidden = True; s.page_setup.orientation = "landscape"; s.print_area = "A1:C5"; s.sheet_properties.tabColor = "FF0000"`, "[round(s.column_dimensions['B'].width), s.freeze_panes, s.auto_filter.ref, s.row_dimensions[3].height, s.row_dimensions[4].hidden, s.page_setup.orientation, s.print_area, s.sheet_properties.tabColor.rgb[2:]]", [40, "A2", "A1:C5", 30, true, "landscape", "'Data'!$A$1:$C$5", "FF0000"]],
  "validations and rules from each": [TASKS, `validate(s, "B2:B9", '"a,b"'); s.conditional_formatting.add("C2:C5", CellIsRule("lessThan", ["5"], fill=fill("00FF00")))`, `validate(s, "C2:C9", '"1,2"'); s.conditional_formatting.add("C2:C5", CellIsRule("greaterThan", ["9"], fill=fill("FF0000")))`, "[sorted(str(v.sqref) for v in s.data_validations.dataValidation), sorted([r.operator, r.dxf.fill.bgColor.rgb[2:]] for g in s.conditional_formatting for r in g.rules)]", [["B2:B9", "C2:C9"], [["greaterThan", "FF0000"], ["lessThan", "00FF00"]]]],
  "a document title": [TASKS, `w.properties.title = "Plan"`, `s["C2"] = 7`, "[w.properties.title, s['C2'].value]", ["Plan", 7]],
  "texts that look like markup": [TASKS, `s["B2"] = " <a> & \\"b\\"\\n"`, `s["B3"] = '=IF(C2<5,"A1 & <b>","$&")'`, "[s['B2'].value, s['B3'].value]", [' <a> & "b"\n', '=IF(C2<5,"A1 & <b>","$&")']],
};

// biome-ignore format: one case to a line
export const CLASHES = {
  "one empty cell filled twice": [TASKS, `s["F9"] = "a"`, `s["F9"] = "b"`, "Data!F9"],
  "one prepared row filled twice": [PREPARED, `put(s, 2, ["Nut", 2, 3])`, `put(s, 2, ["Axle", 4, 5])`, "Data!A2"],
  "one form filled in twice": [`put(s, 1, ["Name"], ["Town"], ["Age"])`, `s["B1"], s["B2"] = "Ann", "Oslo"`, `s["B1"], s["B2"] = "Bob", "Rome"`, "Data!B1"],
  "the cell under a label filled twice": [`s["A1"] = "Rate"`, `s["A2"] = 5`, `s["A2"] = 7`, "Data!A2"],
  "one label appended to a block twice": [`put(s, 1, ["Rent", 1], ["Rent", 2], [], ["Tax", 3], ["Fee", 4], ["Tip", 5])`, `s.append(["Rebate", 1])`, `s.append(["Rebate", 2])`, /^Data![AB]7/],
  "a running balance continued twice": [`put(s, 1, ["Paid", "Balance"], [5, "=A2"], [6, "=B2+A3"])`, `s.append([1, "=B3+A4"])`, `s.append([2, "=B3+A4"])`, "Data!A4"],
  "one id appended twice": [TASKS, `s.append(["T5", "Paint", 1])`, `s.append(["T5", "Dust", 1])`, "Data!B6"],
  "a total where the other appended": [TASKS, `s.append(["T5", "Paint", 1])`, `s.append(["Total", None, "=SUM(C2:C5)"])`, "Data!A6"],
  "a cell cleared and edited": [TASKS, `s["C2"] = None`, `s["C2"] = 7`, "Data!C2"],
  "two colours for one cell": [TASKS, `s["C2"].fill = fill("FF0000")`, `s["C2"].fill = fill("00FF00")`, "Data!C2, format"],
  "a record replaced in place": [TASKS, `put(s, 3, ["T9", "Paint", 4])`, `s["C3"] = 5`, "Data, row 3"],
  "a line replaced, with one figure the same": [COSTS, `put(s, 3, ["Postage", 2, 21])`, `s["C3"] = 25`, "Data, row 3"],
  "a column deleted and edited": [TASKS, "s.delete_cols(2)", `s["B3"] = "Order chairs"`, "Data, column B"],
  "a row deleted twice": [TASKS, "s.delete_rows(3)", `s.delete_rows(3); s["C2"] = 1`, "Data, row 3"],
  "one of many equal rows deleted": [ZEROS, "s.delete_rows(3)", `s["A4"] = 1`, /^Data, row/],
  "a blank row inserted among those that the other wrote in": [SPACED, "s.insert_rows(7)", `s["B7"] = 1`, "Data, row 7"],
  "a blank row inserted among those that the other refers to": [SPACED, "s.insert_rows(7)", `s["E1"] = "=B7"`, "what Data!E1 refers to"],
  "a row inserted beside one that may be either of two": [LOG, `s.insert_rows(3); put(s, 3, ["N", "sale", 21], ["S", "sale", 27])`, `s.insert_rows(4); put(s, 4, ["S", "refund", 6])`, "Data, row 3"],
  "an edited row beside a new one that has its old number": [`put(s, 1, ["Side", "Kind", "Sum", "Fee"], ["S", "sale", 27, 10], ["S", "sale", 16, 3], ["N", "sale", 5, 7], ["S", "sale", 7, 1], ["S", "refund", 4, 4])`, `s.insert_rows(3); put(s, 3, ["S", "refund", 11, 16], ["S", "sale", 24, 3])`, `s["E1"] = "Tax"; s["E3"] = 36`, "Data, row 3"],
  "a comment on a deleted row": [TASKS, "s.delete_rows(3)", `s["B3"].comment = Comment("why", "Bob")`, /comment at B3/],
  "a reference to a deleted sheet": [TWO_SHEETS, `del w["Sum"]; del w.defined_names["Rate"]`, `s["E1"] = "=Sum!B2"`, "what Data!E1 refers to"],
  "a use of a deleted name": [TWO_SHEETS, `del w.defined_names["Rate"]`, `s["E1"] = "=Rate*2"`, "what Data!E1 refers to"],
  "a use of a renamed table column": [TABLE, `s["C1"] = "Effort"; ${grown("A1:C5")}`, `s["E1"] = "=SUM(Tasks[Hours])"`, "what Data!E1 refers to"],
  "a reference to a cell that was cut away": [TWO_SHEETS, `w["Sum"].move_range("B2", cols=3)`, `s["E1"] = "=Sum!B2"`, "what Data!E1 refers to"],
  "a range of rows that a sort scatters": [TASKS, `put(s, 2, *[rows(s)[r] for r in (1, 3, 2, 4)])`, `s["A9"] = "=SUM(C2:C3)"`, "what Data!A9 refers to"],
  "a running total through a sort": [TASKS, SORT, `s["D1"] = "So far"; s["D2"] = "=C2"\nfor r in range(3, 6): s[f"D{r}"] = f"=D{r-1}+C{r}"`, /^what Data!D\d refers to/],
  "a note beside a sorted table": [TASKS, SORT, `s["F2"] = "Remember"`, "Data!F2"],
  "two sorts": [TASKS, SORT, `put(s, 2, *sorted(rows(s)[1:], key=lambda r: r[2]))`, "Data, the order of the rows"],
  "a value under the other's merged cell": [TASKS, `s["A8"] = "Note"; s.merge_cells("A8:C8")`, `s["B8"] = 1`, "Data!B8"],
  "a value inside the other's array": [TASKS, `s["E2"] = ArrayFormula("E2:E5", "=C2:C5*2")`, `s["E4"] = 1`, "Data!E4"],
  "two validations for one cell": [TASKS, `validate(s, "B2:B4", '"a"')`, `validate(s, "B4:B9", '"b"')`, /validation at B/],
  "two sheets of one name": [TASKS, `w.create_sheet("New")["A1"] = 1`, `w.create_sheet("New")["A1"] = 2`, "sheet New"],
  "a sheet renamed and copied, and edited": [TASKS, `w.copy_worksheet(s).title = "Second"; s.title = "First"; s["C3"] = 9`, `s["C2"] = 7`, "sheet Data"],
  "a sheet whose name went to a new one, and a note on it": [TASKS, `s.title = "Last year"; w.create_sheet("Data", 0)["A1"] = "To do"`, `s["H20"] = "Checked"`, "sheet Data"],
  "two sheets that swapped names, and a note on one": [TWO_SHEETS, `t = w["Sum"]; t.title = "x"; s.title = "Sum"; t.title = "Data"`, `s["H20"] = "Checked"`, "sheet Data"],
  "two names for one sheet": [TASKS, `s.title = "One"`, `s.title = "Two"`, "Data, name"],
  "one name defined twice": [TASKS, `name(w, "X", "Data!$C$2")`, `name(w, "X", "Data!$C$3")`, "name X"],
  "a chart deleted and retitled": [CHART, "s._charts.clear()", `s._charts[0].title = "Effort"`, "Data, chart at F8"],
  "every picture gone, as it is without Pillow": [`${TASKS}; s.add_image(Image(png("red")), "E1")`, "s._images.clear()", `s["C2"] = 7`, "Data, picture at E1"],
};
