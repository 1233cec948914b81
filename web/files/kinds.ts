import {
  File,
  FileImage,
  FileSpreadsheet,
  FileText,
  Folder,
  Link2,
  type LucideIcon,
  Presentation,
} from "lucide-react";
import type { FolderEntry } from "../../src/client/browser.ts";
import { imageTypeOf } from "../project-image.tsx";
import { MAX_SHOWN_BYTES } from "../read-file.ts";

type Kind = "markdown" | "table" | "workbook" | "image" | "pdf" | "word" | "deck" | "scan" | "other";

/** Past this, laying out one long list or table of a Markdown page would hold up the app. */
export const MAX_RENDERED_BYTES = 300_000;

export function kindOf(path: string): Kind {
  if (/\.(md|markdown)$/i.test(path)) return "markdown";
  if (/\.[ct]sv$/i.test(path)) return "table";
  if (/\.(xls[xmb]?|ods)$/i.test(path)) return "workbook";
  if (/\.pdf$/i.test(path)) return "pdf";
  if (/\.doc[xm]$/i.test(path)) return "word";
  if (/\.ppt[xm]$/i.test(path)) return "deck";
  if (/\.tiff?$/i.test(path)) return "scan";
  return imageTypeOf(path) || isSvg(path) ? "image" : "other";
}

function isSvg(path: string): boolean {
  return /\.svg$/i.test(path);
}

/** Whether it has lines that can be edited and traced. */
export function isText({ kind, large }: FolderEntry): boolean {
  return kind === "file" && !large;
}

/** Text in UTF-16, which Excel and Notepad call Unicode, is stored as a large file however small it is. */
export function isEditable(entry: FolderEntry): boolean {
  const mayBeText = entry.kind === "file" && /\.(md|markdown|txt|[ct]sv)$/i.test(entry.path);
  return isText(entry) || (mayBeText && (entry.size ?? 0) <= MAX_SHOWN_BYTES);
}

const ICONS = {
  markdown: FileText,
  table: FileSpreadsheet,
  workbook: FileSpreadsheet,
  image: FileImage,
  pdf: FileText,
  word: FileText,
  deck: Presentation,
  scan: FileImage,
  other: File,
};

export function iconOf({ kind, path }: FolderEntry): LucideIcon {
  if (kind === "file") return ICONS[kindOf(path)];
  return kind === "folder" ? Folder : Link2;
}
