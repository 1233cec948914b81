// Cases like those of cases.ts, on workbooks as an analyst keeps them. XlsxWriter writes each base, and the edits are
// made in openpyxl or LibreOffice.

const made = (code) => ({ create: true, code });
const calc = (code) => ({ calc: true, code });

const FORECAST = made(`b = w.add_format({"bold": True}); pct = w.add_format({"num_format": "0%"})
s.merge_range("A1:E1", "Forecast", b); s.write_row("A3", ["EUR k", 2024, 2025, 2026, 2027], b)
s.write_column("A4", ["Revenue", "Cost of sales", "Gross profit", "Staff", "Rent", "EBIT", "Tax", "Net income"])
for at, c in enumerate("BCDE"):
  growth = f"={'ABCD'[at]}4*(1+Inputs!$B$2)" if at else 1000
  s.write_column(f"{c}4", [growth, f"={c}4*Inputs!$B$3", f"={c}4-{c}5", 200 + 10 * at, 50, f"={c}6-SUM({c}7:{c}8)", f"={c}9*TaxRate", f"={c}9-{c}10"])
s.write_row("A14", ["Checks"], b); s.write_row("A15", ["Discount rate", 0.09]); s.write_row("A16", ["Years", 4]); s.write_row("A17", ["NPV", "=NPV(B15,B11:E11)"])
s.freeze_panes(3, 1); s.print_area("A1:E17"); s.set_column("A:A", 20)
c = w.add_chart({"type": "line"}); c.add_series({"name": "=Data!$A$4", "categories": "=Data!$B$3:$E$3", "values": "=Data!$B$4:$E$4"}); s.insert_chart("H3", c)
i = w.add_worksheet("Inputs"); i.write_row("A1", ["Driver", "Value", "Source"], b)
for r, row in enumerate([["Growth", 0.05, "Board"], ["Cost share", 0.4, "Actuals"], ["Tax rate", 0.25, "Law"]], 1): i.write_row(r, 0, row); i.write(r, 1, row[1], pct)
w.define_name("TaxRate", "=Inputs!$B$4")`);

const LEDGER = made(`day = w.add_format({"num_format": "yyyy-mm-dd"})
s.write_row("A1", ["Date", "Vendor", "Account", "Net", "VAT", "Gross"], w.add_format({"bold": True}))
entries = [(2, "Acme", "Travel", 120), (2, "Zeta", "Office", 80), (3, "Acme", "Travel", 300), (5, "Bolt", "IT", 75), (5, "Mint", "Office", 980), (8, "Zeta", "Office", 80), (9, "Bolt", "IT", 610), (9, "Acme", "Office", 55)]
for r, (d, *rest) in enumerate(entries, 2): s.write_datetime(r - 1, 0, datetime(2026, 3, d), day); s.write_row(r - 1, 1, [*rest, f"=D{r}*0.2", f"=D{r}+E{r}"])
s.autofilter("A1:F9"); s.data_validation("C2:C50", {"validate": "list", "source": "=Report!$A$2:$A$4"})
s.conditional_format("D2:D50", {"type": "data_bar"})
p = w.add_worksheet("Report"); p.write_row("A1", ["Account", "Spent", "Budget"])
for r, (a, n) in enumerate([("Travel", 500), ("Office", 900), ("IT", 700)], 2): p.write_row(r - 1, 0, [a, f"=SUMIF(Data!$C$2:$C$50,A{r},Data!$D$2:$D$50)", n])
p.write_row("A5", ["Total", "=SUM(B2:B4)", "=SUM(C2:C4)"])`);

const MONTHS = made(`s.write_row("A1", ["Region", "Quarter"])
for r, region in enumerate(["North", "South", "West"], 2): s.write_row(r - 1, 0, [region, f"=SUM(Jan:Mar!B{r})"])
for m, title in enumerate(["Jan", "Feb", "Mar"], 1):
  n = w.add_worksheet(title); n.write_row("A1", ["Region", "Sales"])
  for r, region in enumerate(["North", "South", "West"], 1): n.write_row(r, 0, [region, 100 * m + r])`);

const PIPELINE =
  made(`deals = [["D-1", "Alder", "Lead", 40, 0.1], ["D-2", "Birch", "Offer", 90, 0.5], ["D-3", "Cedar", "Won", 25, 1], ["D-4", "Elm", "Lead", 60, 0.1]]
titles = [{"header": t} for t in ["Deal", "Client", "Stage", "Value", "Odds"]] + [{"header": "Weighted", "formula": "=[@Value]*[@Odds]"}]
s.add_table("A1:F5", {"name": "Deals", "data": deals, "columns": titles})
s.write_column("H1", ["Stage", "Lead", "Offer", "Won"]); s.write_column("I1", ["Target", 10, 20, 30])
s.write_url("B3", "https://example.com/birch", string="Birch"); s.write_comment("D3", "Before discount")`);

const cells = (...names) => `[s[c].value for c in ${JSON.stringify(names)}]`;
const plot = "s._charts[0]";
const values = `${plot}.series[0].val.numRef.f`;

// biome-ignore format: one case to a line
export const MERGES = {
  "a year changed by hand, and the chart retitled": [FORECAST, calc(`R(s, "E3").Value = 2028`), `s._charts[0].title = "Sales"`, "[s['E3'].value, s._charts[0].title.tx.rich.p[0].r[0].t]", [2028, "Sales"]],
  "a cost line inserted, and a year rolled forward": [FORECAST, calc(`s.Rows.insertByIndex(7, 1) : Enter(s, "A8", Array("Marketing", 30, 31, 32, 33))`), `s["F3"] = 2028\nfor r, v in enumerate(["=E4*(1+Inputs!$B$2)", "=F4*Inputs!$B$3", "=F4-F5", 240, 50, "=F6-SUM(F7:F8)", "=F9*TaxRate", "=F9-F10"], 4): s[f"F{r}"] = v`, cells("A8", "F8", "F9", "F10", "F12", "E10"), ["Marketing", null, 50, "=F6-SUM(F7:F9)", "=F10-F11", "=E6-SUM(E7:E9)"]],
  "a driver inserted, and a formula that uses a later one": [FORECAST, calc(`i = d.Sheets.getByName("Inputs") : i.Rows.insertByIndex(1, 1) : Enter(i, "A2", Array("Inflation", 0.02, "Bank"))`), `s["C8"] = "=B8*(1+Inputs!$B$2)"; w["Inputs"]["B4"] = 0.3`, `[s['C8'].value, s['C4'].value, w['Inputs']['B5'].value, w.defined_names['TaxRate'].attr_text]`, ["=B8*(1+Inputs!$B$3)", "=B4*(1+Inputs!$B$3)", 0.3, "Inputs!$B$5"]],
  "the checks cut to the inputs, and a new use of the rate": [FORECAST, calc(`Cut(s, "A15:B16", d.Sheets.getByName("Inputs"), "A5")`), `put(s, 18, ["Terminal value", "=E11/B15"])`, cells("B17", "B18"), ["=NPV(Inputs!B5,B11:E11)", "=E11/Inputs!B5"]],
  "the first year deleted after its values were fixed, and a later one edited": [FORECAST, calc(`R(s, "C4").Value = 1050 : Cut(s, "B15:B17", s, "C15") : s.Columns.removeByIndex(1, 1)`), `s["E7"] = 260`, cells("B3", "B4", "D7", "B15"), [2025, 1050, 260, 0.09]],
  "a margin row inserted by each, at different places": [FORECAST, calc(`s.Rows.insertByIndex(6, 1) : Enter(s, "A7", Array("Gross margin", "=B6/B4", "=C6/C4"))`), calc(`s.Rows.insertByIndex(9, 1) : Enter(s, "A10", Array("EBIT margin", "=B9/B4", "=C9/C4"))`), `${cells("B7", "B11", "B13", "B19")} + [s.print_area]`, ["=B6/B4", "=B10/B4", "=B10-B12", "=NPV(B17,B13:E13)", "'Data'!$A$1:$E$19"]],
  "a chart moved by hand, and given a second series": [FORECAST, calc(`o = s.DrawPage.getByIndex(0) : o.Position = R(s, "B20").Position`), `${plot}.add_data(Reference(s, 1, 11, 5, 11), from_rows=True, titles_from_data=True)`, `[len(${plot}.series), ${plot}.anchor._from.row in (18, 19)]`, [2, true]],
  "a chart's line recoloured by hand, and a row inserted above its data": [FORECAST, calc(`o = s.Charts.getByIndex(0).EmbeddedObject : o.FirstDiagram.CoordinateSystems(0).ChartTypes(0).DataSeries(0).setPropertyValue("Color", 16711680) : o.setModified(True)`), calc(`s.Rows.insertByIndex(1, 2) : R(s, "A2").String = "Draft"`), `[${values}, ${plot}.series[0].spPr.ln.solidFill.srgbClr.upper()]`, ["Data!$B$6:$E$6", "FF0000"]],
  "a scenario sheet copied, and the inputs renamed": [FORECAST, `n = w.copy_worksheet(s); n.title = "Downside"; n["B4"] = 800`, calc(`d.Sheets.getByName("Inputs").Name = "Key drivers"`), `[w['Downside']['B5'].value, s['B5'].value, w['Downside']['B4'].value]`, ["=B4*'Key drivers'!$B$3", "=B4*'Key drivers'!$B$3", 800]],
  "number formats over the block, and a year inserted in it": [FORECAST, `for row in s["B4:E11"]:\n for c in row: c.number_format = "#,##0"`, calc(`s.Columns.insertByIndex(2, 1) : R(s, "C3").String = "2025 H1" : R(s, "C4").Value = 500`), `[s['F11'].number_format, s['C4'].value, s['D4'].value, str(s.merged_cells)]`, ["#,##0", 500, "=B4*(1+Inputs!$B$2)", "A1:F1"]],
  "rows grouped and a sheet protected, and figures pasted as values": [FORECAST, `s.row_dimensions.group(7, 8, hidden=True); w["Inputs"].protection.sheet = True`, calc(`o = R(s, "B4:B11") : d.calculateAll() : o.setDataArray(o.getDataArray())`), `[s['B11'].value, s.row_dimensions[8].outlineLevel, w['Inputs'].protection.sheet, s['C6'].value]`, [262.5, 1, true, "=C4-C5"]],
  "two cost lines swapped by cutting, and one of them edited": [FORECAST, calc(`s.Rows.insertByIndex(6, 1) : Cut(s, "A9:E9", s, "A7") : s.Rows.removeByIndex(8, 1) : Enter(s, "B9", Array("=B6-SUM(B7:B8)", "=C6-SUM(C7:C8)", "=D6-SUM(D7:D8)", "=E6-SUM(E7:E8)"))`), `s["D8"] = 55; s["C7"].comment = Comment("Two hires", "Ann")`, `${cells("A7", "D7", "D9")} + [s['C8'].comment.text]`, ["Rent", 55, "=D6-SUM(D7:D8)", "Two hires"]],
  "a ledger sorted by amount, and entries appended": [LEDGER, calc(`SortDown(R(s, "A2:F9"), 3)`), `put(s, 10, [datetime(2026, 3, 11), "Mint", "IT", 42, "=D10*0.2", "=D10+E10"])`, cells("D2", "D9", "D10", "E10", "E2"), [980, 55, 42, "=D10*0.2", "=D2*0.2"]],
  "a ledger sorted, and one of two alike entries recoded": [LEDGER, calc(`SortDown(R(s, "A2:F9"), 3)`), `s["C7"] = "IT"`, "[[r[0].day, r[2]] for r in rows(s) if r[3] == 80]", [[2, "Office"], [8, "IT"]]],
  "a vendor renamed throughout, and amounts corrected": [LEDGER, `for c in s["B"]:\n if c.value == "Acme": c.value = "Acme Ltd"`, calc(`R(s, "D4").Value = 330 : R(s, "D9").Value = 65`), cells("B4", "D4", "B9", "D9"), ["Acme Ltd", 330, "Acme Ltd", 65]],
  "a late entry inserted, and the VAT rate moved to a cell": [LEDGER, calc(`s.Rows.insertByIndex(4, 1) : Enter(s, "A5", Array(46085, "Mint", "Travel", 19, 0, "=D5+E5"))`), `s["H1"], s["I1"] = "Rate", 0.2\nfor r in range(2, 10): s[f"E{r}"] = f"=D{r}*$I$1"`, `${cells("E4", "E5", "E10", "I1")} + [s.auto_filter.ref]`, ["=D4*$I$1", 0, "=D10*$I$1", 0.2, "A1:F10"]],
  "an account added to the report, and a variance column": [LEDGER, calc(`n = d.Sheets.getByName("Report") : n.Rows.insertByIndex(3, 1) : Enter(n, "A4", Array("Legal", "=SUMIF($Data.$C$2:$C$50;A4;$Data.$D$2:$D$50)", 300))`), `n = w["Report"]; n["D1"] = "Left"\nfor r in range(2, 6): n[f"D{r}"] = f"=C{r}-B{r}"`, "[[c.value for c in w['Report']['D']], s.data_validations.dataValidation[0].formula1]", [["Left", "=C2-B2", "=C3-B3", null, "=C5-B5", "=C6-B6"], "Report!$A$2:$A$5"]],
  "a column of ids put in front, and an entry deleted": [LEDGER, calc(`s.Columns.insertByIndex(0, 1) : R(s, "A1").String = "Paid by" : R(s, "A2").String = "Card" : R(s, "A9").String = "Cash"`), calc("s.Rows.removeByIndex(4, 1)"), `${cells("A8", "E8", "F8")} + [w['Report']['B2'].value]`, ["Cash", 55, "=E8*0.2", "=SUMIF(Data!$D$2:$D$49,A2,Data!$E$2:$E$49)"]],
  "a filter applied, and a hidden entry corrected": [LEDGER, `s.auto_filter.add_filter_column(1, ["Bolt"])\nfor r in (2, 3, 4, 6, 7, 9): s.row_dimensions[r].hidden = True`, calc(`R(s, "D6").Value = 890`), "[s['D6'].value, s.row_dimensions[6].hidden, s.auto_filter.filterColumn[0].filters.filter]", [890, true, ["Bolt"]]],
  "months that look alike reordered and renamed, and one corrected": [MONTHS, calc(`d.Sheets.getByName("Feb").Name = "February" : d.Sheets.moveByName("Data", 4)`), `w["Feb"]["B3"] = 222`, "[w.sheetnames, [n['B3'].value for n in w][:3], w['Data']['B3'].value.replace(':B3', '')]", [["Jan", "February", "Mar", "Data"], [102, 222, 302], "=SUM(Jan:Mar!B3)"]],
  "a region inserted in every month, and a new sum through them": [MONTHS, `for n in w.worksheets[1:]: n.insert_rows(2); put(n, 2, ["East", 7])`, `s["C3"] = "=AVERAGE(Jan:Mar!B3)"`, "s['C3'].value", "=AVERAGE(Jan:Mar!B4)"],
  "a month added from a copy, and the copied one corrected": [MONTHS, calc(`d.Sheets.copyByName("Mar", "Apr", 4) : R(d.Sheets.getByName("Apr"), "B2").Value = 401`), `w["Mar"]["B4"] = 333`, "[column(w['Mar'], 'B')[1:], column(w['Apr'], 'B')[1:]]", [[301, 302, 333], [401, 302, 303]]],
  "the oldest month dropped and a new one added, and a later one corrected": [MONTHS, `del w["Jan"]; n = w.copy_worksheet(w["Mar"]); n.title = "Apr"; n["B2"], n["B3"], n["B4"] = 401, 402, 403\nfor r in range(2, 5): s[f"B{r}"] = f"=SUM(Feb:Apr!B{r})"`, calc(`R(d.Sheets.getByName("Mar"), "B2").Value = 311`), "[[n.title, n['B2'].value] for n in w]", [["Data", "=SUM(Feb:Apr!B2)"], ["Feb", 201], ["Mar", 311], ["Apr", 401]]],
  "a deal appended, and a stage added to the list beside the table": [PIPELINE, `put(s, 6, ["D-5", "Fir", "Lead", 15, 0.1, s["F5"].value]); s.tables["Deals"].ref = s.tables["Deals"].autoFilter.ref = "A1:F6"`, calc(`Enter(s, "H5", Array("Lost", 0))`), `${cells("A6", "H5", "I5", "H6")} + [s.tables['Deals'].ref]`, ["D-5", "Lost", 0, null, "A1:F6"]],
  "a link and a note changed, and a row inserted above the table": [PIPELINE, `s["B3"].hyperlink = "https://example.com/new"; s["D3"].comment = Comment("After discount", "Ann")`, calc(`s.Rows.insertByIndex(0, 2) : R(s, "A1").String = "Pipeline"`), "[s['B5'].hyperlink.target, s['D5'].comment.text, s.tables['Deals'].ref]", ["https://example.com/new", "After discount", "A3:F7"]],
};

// biome-ignore format: one case to a line
export const CLASHES = {
  "a formula fixed as a value, and rewritten": [FORECAST, calc(`R(s, "C5").Value = 420`), `s["C5"] = "=C4*Inputs!$B$3+5"`, "Data!C5"],
  "a rate cut to another sheet, and changed": [FORECAST, calc(`Cut(s, "A15:B16", d.Sheets.getByName("Inputs"), "A5")`), `s["B15"] = 0.1`, /^Data(!B15|, row 15)/],
  "a chart's axis font changed by hand, and the chart retitled": [FORECAST, calc(`s.Charts.getByIndex(0).EmbeddedObject.Diagram.YAxis.CharFontName = "Georgia"`), `${plot}.title = "Revenue"`, "Data, chart at H3"],
  "an entry deleted as a repeat, and recoded": [LEDGER, calc("s.Rows.removeByIndex(6, 1)"), `s["C7"] = "IT"`, "Data, row 7"],
  "a region inserted in one month, and a new sum through all months": [MONTHS, calc(`n = d.Sheets.getByName("Feb") : n.Rows.insertByIndex(1, 1) : Enter(n, "A2", Array("East", 7))`), `s["C3"] = "=AVERAGE(Jan:Mar!B3)"`, "what Data!C3 refers to"],
  // This has a right merge, but the rows of tables that stand side by side are matched as one.
  "a table sorted beside a list, and a deal and a target edited": [PIPELINE, calc(`SortDown(R(s, "A2:F5"), 3)`), `s["C5"] = "Offer"; s["I2"] = 15`, "Data!I2"],
  "cells of a table shifted up beside a list, and the removed deal edited": [PIPELINE, calc(`s.removeRange(R(s, "A4:F4").RangeAddress, 1)`), `s["D4"] = 28`, /^Data(!D4|, row 4)/],
};
