const XML_START = String.raw`^\s*(?:<\?[^>]*>\s*|<!--(?:(?!-->).)*-->\s*)*<(?:\w+:)?`;
const FLAT_XML = new RegExp(
  `${XML_START}(?:document\\s[^>]*opendocument:xmlns|wordDocument\\s|package\\s[^>]*xmlPackage)`,
  "s",
);
const XML_SHEETS = new RegExp(`${XML_START}Workbook\\s[^>]*office:spreadsheet`, "s");
const HEADER_LINES = /^\s*(?:\d+ *\n)?(From .*\n)?((?:[!-9;-~]+:.*(?:\n|$)(?:[ \t].*\n)*)+)/;
const MAIL_ONLY_HEADER = /^(?:MIME-Version|Message-ID|Received|Return-Path|Delivered-To):/im;
const GIT_PATCH = /^From [\da-f]{40,} Mon Sep 17/;

/** How much of a file says what it is. */
export const START_BYTES = 8192;

/** The formats that are text and often have no extension of their own, by how a file starts. */
export function markupFormatOf(start: string): "flat-xml" | "xml-sheets" | "mail" | "mbox" | undefined {
  if (FLAT_XML.test(start)) return "flat-xml";
  if (XML_SHEETS.test(start)) return "xml-sheets";
  const [, separator, headers = ""] = HEADER_LINES.exec(start.replace(/\r\n?/g, "\n")) ?? [];
  const isMail =
    MAIL_ONLY_HEADER.test(headers) ||
    (/^From:.*@/im.test(headers) && /^(?:Content-Type|Subject):/im.test(headers));
  if (!isMail || GIT_PATCH.test(start)) return undefined;
  return separator ? "mbox" : "mail";
}
