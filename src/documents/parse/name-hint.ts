export const PACKAGES = /^(?:(?:doc|dot|xls|xlt|ppt|pps|pot)[xm]|xlsb|o[dt][tspg]|epub)$/;

/** All that parsing learns from a file's extension. The same bytes with the same hint have the same result. */
export function nameHint(extension: string): string {
  if (extension === "pdf" || extension === "ipynb" || PACKAGES.test(extension)) return extension;
  if (/^(?:emlx?|mbox|mht(?:ml)?)$/.test(extension)) return "mail";
  if (/^(?:txt|md|log|csv|tsv|jsonl?)$/.test(extension)) return "text";
  if (/^x?html?$/.test(extension)) return "html";
  return extension === "xls" || extension === "doc" ? "office" : "other";
}
