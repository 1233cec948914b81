import { extensionOf } from "../model/paths.ts";

export type Format = "prose" | "table" | "json" | "jsonl" | "notebook" | "yaml" | "toml" | "log" | "code";

const EXTENSIONS: [Format, RegExp][] = [
  ["prose", /^(md|markdown|mdown|mdx|mdc|qmd|rmd|txt|text|rst|adoc|org)$/],
  ["table", /^(csv|tsv|tab|psv)$/],
  ["json", /^(json|jsonc)$/],
  ["jsonl", /^(jsonl|ndjson)$/],
  ["notebook", /^ipynb$/],
  ["yaml", /^(yaml|yml|cff)$/],
  ["toml", /^toml$/],
  ["log", /^log$/],
];
const PROSE_NAMES = /(^|\/)(readme|notes|todo|changelog|changes|news)$/i;
const CODE_NAMES = /(^|\/)CMakeLists\.txt$/;

/** What a file's name says that it is. JSON under another name is told by its content. */
export function formatOf(path: string): Format {
  if (PROSE_NAMES.test(path)) return "prose";
  const extension = CODE_NAMES.test(path) ? "" : extensionOf(path);
  return EXTENSIONS.find(([, pattern]) => pattern.test(extension))?.[0] ?? "code";
}

/** Whether the file is made of lines that writers add at its end, all of which are kept. */
export function isAppendable(path: string): boolean {
  return ["prose", "table", "jsonl", "log"].includes(formatOf(path));
}
