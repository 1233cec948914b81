import { isAscii, isUtf8 } from "node:buffer";
import type { ReadContext, Reading } from "../../reading.ts";
import { encapsulatedHtml } from "./encapsulated.ts";
import { Fonts } from "./fonts.ts";
import { findGroups, type Group, parseRtf, wordIn } from "./groups.ts";
import { RtfReader } from "./reader.ts";

export async function readRtf(bytes: Buffer, context: ReadContext): Promise<Reading> {
  const { root, isCutShort } = parseRtf(withUtf8Escaped(bytes));
  const html = encapsulatedHtml(root);
  if (html) return (await import("../../markup/html.ts")).readHtml(html, context);
  const fonts = new Fonts(root);
  const about = (name: string) => findGroups(findGroups(root, "info")[0], name).at(-1);
  return {
    parts: [new RtfReader(fonts, context).text(root)],
    gaps: isCutShort ? ["The file is cut short."] : [],
    metadata: {
      title: fonts.textOf(about("title")),
      author: fonts.textOf(about("author")),
      created: timeOf(about("creatim")),
      modified: timeOf(about("revtim")),
    },
  };
}

/** Scripts that fill in a template leave UTF-8 in it. Text in a code page is next to never valid as that. */
function withUtf8Escaped(bytes: Buffer): Buffer {
  if (isAscii(bytes) || !isUtf8(bytes) || bytes.includes("\\bin")) return bytes;
  const asWords = (text: string) => text.split("").map((unit) => `\\u${unit.charCodeAt(0)} `);
  const source = bytes.toString().replace(/^\ufeff/, "");
  const end = source.lastIndexOf("}");
  // What follows a backslash, or the last brace, is no text.
  const escaped = source.replace(/\\.|(\P{ASCII}+)/gu, (all, text: string | undefined, at: number) =>
    text && at < end ? `{\\uc0${asWords(text).join("")}}` : all,
  );
  return Buffer.from(escaped);
}

function timeOf(time: Group | undefined): Date | undefined {
  const [year, month = 1, day = 1, hour = 0, minute = 0] = ["yr", "mo", "dy", "hr", "min"].map(
    (word) => wordIn(time, word)?.value,
  );
  return year ? new Date(Date.UTC(year, month - 1, day, hour, minute)) : undefined;
}
