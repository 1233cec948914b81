import "./views.css";
import type { FolderEntry } from "../../../src/client/browser.ts";
import { MAX_OFFICE_BYTES } from "../../read-file.ts";
import { onDemand } from "../../ui/index.ts";
import { isText, kindOf, MAX_RENDERED_BYTES } from "../kinds.ts";
import { MarkdownView } from "../markdown/markdown-view.tsx";
import { ImageView } from "./image-view.tsx";
import type { ViewProps } from "./view-props.ts";

const ParsedView = onDemand(() => import("./parsed-view.tsx"));
const DocumentView = onDemand(() => import("../documents/document-view.tsx"));
const TableView = onDemand(() => import("../sheets/table-view.tsx"));
const WorkbookView = onDemand(() => import("../sheets/workbook-view.tsx"));
const TextView = onDemand(() => import("./text-view.tsx"));

/** Text that is parsed before agents read it. */
const MARKUP = /\.(x?html?|eml|rtf)$/i;
const FETCHED_WHOLE = ["workbook", "word", "deck", "scan"];

function shapeOf(file: FolderEntry) {
  const { kind, path, size = 0 } = file;
  const named = kind === "link" || size === 0 ? "other" : kindOf(path);
  if (named === "markdown") return isText(file) && size <= MAX_RENDERED_BYTES ? named : plainShapeOf(file);
  if (FETCHED_WHOLE.includes(named) && size > MAX_OFFICE_BYTES) return "document";
  return named === "other" ? plainShapeOf(file) : named;
}

function plainShapeOf({ large, path }: FolderEntry) {
  return large || MARKUP.test(path) ? "document" : "text";
}

/** The ways to look at a file's content, by their `view` in the address. */
export function viewsOf(file: FolderEntry): Record<string, string> {
  const source = isText(file) ? { source: "Source" } : undefined;
  return {
    markdown: { "": "Page", ...source },
    table: { "": "Table", source: "Source" },
    workbook: { "": "Workbook", text: "Text for agents" },
    image: { "": "Image", ...(source ?? { text: "Text for agents" }) },
    pdf: { "": "Document", text: "Text for agents" },
    word: { "": "Document", text: "Text for agents" },
    deck: { "": "Slides", text: "Text for agents" },
    scan: { "": "Image", text: "Text for agents" },
    document: { "": "Text for agents", ...source },
    text: { "": "Text" },
  }[shapeOf(file)];
}

/** Where a line number points. Search counts the lines of parsed text, where there is any. */
export function viewOfLines(file: FolderEntry): string {
  const shape = shapeOf(file);
  if (FETCHED_WHOLE.includes(shape) || (shape === "image" && !isText(file))) return "text";
  return ["markdown", "table", "image"].includes(shape) ? "source" : "";
}

const VIEWS = {
  markdown: MarkdownView,
  table: TableView,
  workbook: WorkbookView,
  image: ImageView,
  pdf: DocumentView,
  word: DocumentView,
  deck: DocumentView,
  scan: DocumentView,
  document: ParsedView,
  text: TextView,
};

export function FileView(props: ViewProps) {
  const asked = { source: TextView, text: ParsedView }[props.view ?? ""];
  const View = asked ?? VIEWS[shapeOf(props.file)];
  return <View {...props} />;
}
