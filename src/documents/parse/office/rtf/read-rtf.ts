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
  const escaped = (text: string) =>
    text
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0)} `)
      .join("");
  const source = bytes.toString().replace(/^\ufeff/, "");
  return Buffer.from(source.replace(/\P{ASCII}+/gu, (text) => `{\\uc0${escaped(text)}}`));
}

function timeOf(time: Group | undefined): Date | undefined {
  const [year, month = 1, day = 1, hour = 0, minute = 0] = ["yr", "mo", "dy", "hr", "min"].map(
    (word) => wordIn(time, word)?.value,
  );
  return year ? new Date(Date.UTC(year, month - 1, day, hour, minute)) : undefined;
}
