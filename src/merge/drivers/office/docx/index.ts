import type { OfficeFormat } from "../format.ts";
import { diffDocuments } from "./diff.ts";
import { mergeDocuments } from "./merge/document.ts";

/** Word documents. `read/` turns a package into blocks and runs, `merge/` merges those, and `write/` saves the result. */
export const docx: OfficeFormat = {
  name: "Word document",
  root: "w:document",
  merge: mergeDocuments,
  diff: diffDocuments,
};
