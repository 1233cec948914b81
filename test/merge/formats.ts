// Prints a list of records in each format. `isStructured` is false where the product knows only lines.
import { GROUPS } from "./edits.ts";

const cells = ({ columns }, { name, values }) => [name, ...columns.map(({ id }) => values[id] ?? "")];
const table = (version) => [
  ["name", ...version.columns.map(({ name }) => name)],
  ...version.records.map((record) => cells(version, record)),
];
const objectOf = ({ name, values }) => ({ name, ...values });
const pairs = ({ values }, print) =>
  Object.entries(values)
    .map(([key, value]) => print(key, value))
    .join("");
const each =
  (print, between = "") =>
  ({ records }) =>
    records.map(print).join(between);
const json = (value, indent = 2) => `${JSON.stringify(value, null, indent)}\n`;
const byGroup = ({ records }) =>
  GROUPS.map((group) => [group, records.filter((record) => record.group === group)]);
const title = (word) => word[0].toUpperCase() + word.slice(1);
const task = ({ name, values }) => `- Ask ${name} about ${Object.values(values).join(" ")}\n`;
const columns = { hasColumns: true };

export const FORMATS = {
  CSV: {
    path: "t.csv",
    ...columns,
    print: (version) =>
      table(version)
        .map((row) => `${row.join(",")}\n`)
        .join(""),
  },
  "CSV from a spreadsheet": {
    path: "T.CSV",
    ...columns,
    print(version) {
      const rows = table(version);
      const padding = ";".repeat(version.columns.length);
      const quoted = rows.map((row) =>
        row.map((cell) => (cell === "ops" ? '"ops;\nnight"' : cell)).join(";"),
      );
      return `\ufeff${[`Staff${padding}`, padding, ...quoted].join("\r\n")}\r\n`;
    },
  },
  TSV: {
    path: "t.tsv",
    ...columns,
    print: (version) =>
      table(version)
        .map((row) => row.join("\t"))
        .join("\n"),
  },
  "Markdown table": {
    path: "t.md",
    ...columns,
    print(version) {
      const [header, ...rows] = table(version).map((row) => `| ${row.join(" | ")} |\n`);
      return `# Staff\n\n${header}|${"---|".repeat(version.columns.length + 1)}\n${rows.join("")}\nSee above.\n`;
    },
  },
  "Markdown sections": {
    path: "s.md",
    print: each(
      (record) => `## ${record.name}\n\n${pairs(record, (key, value) => `- ${key}: ${value}\n`)}`,
      "\n",
    ),
  },
  "Markdown list": { path: "l.md", isOneUnit: true, print: (version) => `# Tasks\n\n${each(task)(version)}` },
  "Markdown board": {
    path: "b.md",
    isOneUnit: true,
    hasGroups: true,
    print: (version) =>
      byGroup(version)
        .map(([group, records]) => `## ${group}\n- Keep ${group} short\n${records.map(task).join("")}`)
        .join("\n"),
  },
  "Nested list": {
    path: "n.md",
    print: each((record) => `- ${record.name}\n${pairs(record, (key, value) => `  - ${key}: ${value}\n`)}`),
  },
  Paragraphs: {
    path: "p.txt",
    print: each(
      (record) =>
        `This is about ${record.name}.${pairs(record, (key, value) => ` ${title(key)} is now ${value}.`)}\n`,
      "\n",
    ),
  },
  JSON: { path: "r.json", print: ({ records }) => json({ version: 1, staff: records.map(objectOf) }) },
  "JSON on one line": { path: "r.geojson", print: ({ records }) => JSON.stringify(records.map(objectOf)) },
  "JSON by key": {
    path: "k.json",
    isUnordered: true,
    print: ({ records }) => json(Object.fromEntries(records.map(({ name, values }) => [name, values]))),
  },
  "JSON in groups": {
    path: "g.json",
    hasGroups: true,
    print: (version) =>
      json(Object.fromEntries(byGroup(version).map(([group, records]) => [group, records.map(objectOf)]))),
  },
  JSONC: {
    path: "r.jsonc",
    print({ records }) {
      const lines = records.map(
        (record, at) =>
          `  ${JSON.stringify(objectOf(record))}${at < records.length - 1 ? "," : ""} // checked\n`,
      );
      return `// Staff\n[\n${lines.join("")}]\n`;
    },
  },
  JSONL: { path: "r.jsonl", print: each((record) => json(objectOf(record), 0)) },
  YAML: {
    path: "r.yaml",
    print: (version) =>
      `# Staff\nstaff:\n${each((record) => `  # checked\n  - name: ${record.name}\n${pairs(record, (key, value) => `    ${key}: ${value}\n`)}`)(version)}end: true\n`,
  },
  "YAML documents": {
    path: "d.yml",
    print: each(
      (record) => `name: ${record.name}\n${pairs(record, (key, value) => `${key}: ${value}\n`)}`,
      "---\n",
    ),
  },
  TOML: {
    path: "r.toml",
    print: (version) =>
      `title = "Staff"\n${each((record) => `\n[[staff]]\nname = "${record.name}"\n${pairs(record, (key, value) => `${key} = "${value}"\n`)}`)(version)}`,
  },
  Notebook: {
    path: "n.ipynb",
    print({ records }) {
      const cell = (record) => ({
        cell_type: "code",
        execution_count: null,
        id: record.name,
        metadata: {},
        outputs: [],
        source: `# For ${record.name}\n${pairs(record, (key, value) => `${key} = "${value}"\n`)}`
          .trim()
          .split(/(?<=\n)/),
      });
      return json({ cells: records.map(cell), metadata: {}, nbformat: 4, nbformat_minor: 5 }, 1);
    },
  },
  Python: {
    path: "m.py",
    isStructured: false,
    print: each(
      (record) => `def ${record.name}():\n${pairs(record, (key, value) => `    set_${key}("${value}")\n`)}`,
      "\n",
    ),
  },
  INI: {
    path: "c.ini",
    isStructured: false,
    print: each(
      (record) => `[${record.name}]\n${pairs(record, (key, value) => `${key} = ${value}\n`)}`,
      "\n",
    ),
  },
  "Flat lines": {
    path: "f.dat",
    isStructured: false,
    print: each((record) => `user ${record.name}\n${pairs(record, (key, value) => `${key} ${value}\n`)}`),
  },
};
