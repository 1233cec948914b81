import { extensionOf } from "../../../model/paths.ts";

export type OfficeKind = "xlsx" | "docx" | "pptx";

/** A larger file is neither merged nor compared, and need not be fetched. */
export const MAX_OFFICE_MIB = 100;

/** The old binary formats are listed so that their conflict can say why. */
const EXTENSIONS: [OfficeKind, RegExp][] = [
  ["xlsx", /^(xlsx|xlsm|xltx|xltm|xls)$/],
  ["docx", /^(docx|docm|dotx|dotm|doc)$/],
  ["pptx", /^(pptx|pptm|potx|potm|ppsx|ppsm|ppt)$/],
];

/** Which Office format a file's name says that it has. This module alone may be imported without loading the drivers. */
export function officeKindOf(path: string): OfficeKind | undefined {
  return EXTENSIONS.find(([, pattern]) => pattern.test(extensionOf(path)))?.[0];
}
