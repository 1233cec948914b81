import { readFileSync } from "node:fs";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { beforeAll, describe, expect, test } from "vitest";
import { officeEdits } from "../../../src/merge/drivers/office/index.ts";
import { lacksOfficePrograms, libreOffice, scratchFolder } from "../support/programs.ts";
import { runSnippets } from "./support.ts";

// One workbook has plain charts, and another has the same charts with one setting each. Wherever a program saves the
// two charts differently, the setting has survived, and must be seen as an edit.

/** A chart's type, and either XlsxWriter's options for its series or a call on it. */
const SETTINGS = [
  ["column", `c.set_title({"name": "Sales", "name_font": {"size": 11}})`],
  ["column", `c.set_x_axis({"name": "Month"})`],
  ["column", `c.set_x_axis({"num_font": {"rotation": 45}})`],
  ["column", `c.set_x_axis({"num_font": {"name": "Georgia"}})`],
  ["column", `c.set_x_axis({"num_font": {"bold": True}})`],
  ["column", `c.set_x_axis({"label_position": "low"})`],
  ["column", `c.set_x_axis({"major_tick_mark": "cross"})`],
  ["column", `c.set_x_axis({"visible": False})`],
  ["column", `c.set_y_axis({"num_format": "0.0"})`],
  ["column", `c.set_y_axis({"max": 50})`],
  ["column", `c.set_y_axis({"major_gridlines": {"visible": False}})`],
  ["column", `c.set_y_axis({"display_units": "thousands"})`],
  ["column", `c.set_legend({"font": {"color": "red"}})`],
  ["column", `c.set_legend({"position": "overlay_right"})`],
  ["column", `c.set_plotarea({"fill": {"color": "#FFFFCC"}})`],
  ["column", `c.set_plotarea({"layout": {"x": 0.13, "y": 0.26, "width": 0.73, "height": 0.57}})`],
  ["column", `c.set_chartarea({"fill": {"color": "#EEEEEE"}})`],
  ["column", `c.set_chartarea({"border": {"none": True}})`],
  ["column", `c.set_size({"width": 800})`],
  ["column", "c.set_style(37)"],
  ["column", "c.set_style(26)"],
  ["column", "c.set_table()"],
  ["column", "c.show_hidden_data()"],
  ["column", `{"gap": 30}`],
  ["column", `{"gap": 0}`],
  ["column", `c.set_y_axis({"min": 0})`],
  ["column", `c.set_y_axis({"crossing": 0})`],
  ["column", `c.set_y_axis({"num_format": "#,##0 \\"k\\";(#,##0)"})`],
  ["column", `c.set_x_axis({"num_format": "mmm yy"})`],
  ["column", `{"data_labels": {"value": True, "num_format": "$0.00"}}`],
  ["column", `{"fill": {"color": "#00AA00"}}`],
  ["column", `{"border": {"color": "black"}}`],
  ["column", `{"gradient": {"colors": ["red", "blue"]}}`],
  ["column", `{"points": [None, {"fill": {"color": "red"}}]}`],
  ["column", `{"data_labels": {"category": True}}`],
  ["column", `{"y_error_bars": {"type": "percentage", "value": 5}}`],
  ["bar", `c.set_y_axis({"reverse": True})`],
  ["area", `{"fill": {"color": "red", "transparency": 50}}`],
  ["line", `c.show_blanks_as("span")`],
  ["line", `{"smooth": True}`],
  ["line", `{"line": {"width": 5}}`],
  ["line", `{"line": {"dash_type": "dash"}}`],
  ["line", `{"marker": {"type": "diamond"}}`],
  ["line", `{"trendline": {"type": "linear"}}`],
  ["scatter", `{"marker": {"type": "square", "fill": {"color": "red"}}}`],
  ["pie", "c.set_rotation(90)"],
  ["pie", `{"data_labels": {"percentage": True}}`],
  ["doughnut", "c.set_hole_size(20)"],
  ["radar", `{"line": {"color": "red"}}`],
];
const folder = scratchFolder();
const files = {};

const workbook = (settings) =>
  [
    `s.write_column(0, 0, ["Year", 1, 2, 3]); s.write_column(0, 1, ["Sales", 5, 9, 7])`,
    `data = {"name": "=Data!$B$1", "categories": "=Data!$A$2:$A$4", "values": "=Data!$B$2:$B$4"}`,
    ...settings.map(([type, setting = "{}"], at) => {
      const [options, call] = setting[0] === "{" ? [setting, "pass"] : ["{}", setting];
      return `c = w.add_chart({"type": "${type}"}); c.add_series(data | ${options}); ${call}; s.insert_chart(${20 * at}, 3, c)`;
    }),
  ].join("\n");

/** The settings of the charts in which the driver sees an edit. */
async function edited(before, after) {
  const edits = await officeEdits("xlsx", readFileSync(before), readFileSync(after));
  return edits.map(({ where }) => SETTINGS[(Number(/chart at D(\d+)$/.exec(where)?.[1]) - 1) / 20] ?? where);
}

/** Each chart's XML, without the ids that LibreOffice draws by lot. */
function chartsOf(file) {
  return Object.entries(unzipSync(readFileSync(file), { filter: ({ name }) => /chart\d+\.xml$/.test(name) }))
    .sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }))
    .map(([, bytes]) => strFromU8(bytes).replace(/<(c:)?(axId|crossAx) [^>]*>/g, ""));
}

describe.skipIf(lacksOfficePrograms())("the settings of charts", () => {
  beforeAll(async () => {
    const pair = (name) => ["plain", "set"].map((kind) => join(folder, `${name}-${kind}.xlsx`));
    const saveInOpenpyxl = async (from, name) => {
      await runSnippets(pair(name).map((to, at) => ({ from: from[at], code: "pass", to })));
      return pair(name);
    };
    files.X = pair("X");
    const codes = [SETTINGS.map(([type]) => [type]), SETTINGS].map(workbook);
    await runSnippets(files.X.map((to, at) => ({ create: true, code: codes[at], to })));
    files.XO = await saveInOpenpyxl(files.X, "XO");
    const saved = await libreOffice([...files.X, ...files.XO], join(folder, "once"));
    [files.XL, files.XOL] = [saved.slice(0, 2), saved.slice(2)];
    files.XLO = await saveInOpenpyxl(files.XL, "XLO");
    files.XLL = await libreOffice(files.XL, join(folder, "twice"));
  });

  // X is XlsxWriter, O is openpyxl and L is LibreOffice, in the order in which they saved the file.
  describe.each(["XO", "XL", "XOL", "XLO", "XLL"])("saved by %s", (name) => {
    const earlier = name.slice(0, -1);

    test("a mere save is no edit", async () => {
      for (const at of [0, 1]) expect(await edited(files[earlier][at], files[name][at])).toEqual([]);
    });

    test("each setting that the program keeps is an edit", async () => {
      const [plain, set] = files[name].map(chartsOf);
      const kept = SETTINGS.filter(([, setting], at) => plain[at] !== set[at] || /set_size/.test(setting));
      expect(kept.length).toBeGreaterThan(30);
      const found = await edited(files[earlier][0], files[name][1]);
      expect(kept.filter((setting) => !found.includes(setting)).map(String)).toEqual([]);
    });

    test("each setting that the program keeps is an edit when it is taken back", async () => {
      const [plain, set] = files[name].map(chartsOf);
      const kept = SETTINGS.filter((_, at) => plain[at] !== set[at]);
      const found = await edited(files[earlier][1], files[name][0]);
      expect(kept.filter((setting) => !found.includes(setting)).map(String)).toEqual([]);
    });
  });
});
