import iconv from "iconv-lite";

export const WESTERN = 1252;
const NAMED: Record<number, string> = {
  1200: "utf-16le",
  20127: "cp1252",
  20866: "koi8-r",
  21866: "koi8-u",
  51932: "euc-jp",
  51949: "euc-kr",
  54936: "gb18030",
  65001: "utf-8",
};
/** By the number with which Windows names a font's character set. */
const OF_CHARSET: Record<number, number> = {
  0: WESTERN,
  77: 10000,
  78: 932,
  79: 949,
  80: 936,
  81: 950,
  128: 932,
  129: 949,
  134: 936,
  136: 950,
  161: 1253,
  162: 1254,
  163: 1258,
  177: 1255,
  178: 1256,
  186: 1257,
  204: 1251,
  222: 874,
  238: 1250,
  254: 437,
  255: 850,
};

/** Older Office files keep their text in the code page of the machine that wrote them. */
export function decodeCodePage(codePage: number, bytes: Buffer): string {
  if (codePage >= 50220 && codePage <= 50222) return new TextDecoder("iso-2022-jp").decode(bytes);
  const name = NAMED[codePage] ?? `cp${codePage}`;
  return iconv.decode(bytes, iconv.encodingExists(name) ? name : `cp${WESTERN}`);
}

export function codePageOfCharset(charset: number): number | undefined {
  return OF_CHARSET[charset];
}

/** By Windows's code page, the Internet's encodings for the same script, and the languages that use it. */
const SCRIPTS: [codePage: number, encodings: number[], languages: number[]][] = [
  [874, [], [0x1e]],
  [932, [50220, 50221, 50222, 51932], [0x11]],
  [936, [52936, 54936], [0x804, 0x1004]],
  [949, [50225, 51949], [0x12]],
  [950, [], [0x04]],
  [1250, [28592], [0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x24]],
  [1251, [20866, 21866, 28595], [0x02, 0x19, 0x22, 0x23]],
  [1253, [28597], [0x08]],
  [1254, [28599], [0x1f]],
  [1255, [28598, 38598], [0x0d]],
  [1256, [28596], [0x01, 0x20, 0x29]],
  [1257, [28594], [0x25, 0x26, 0x27]],
];

/** In which code page Windows would store a mail that was sent in this one. */
export function windowsCodePage(sent = 0): number | undefined {
  return SCRIPTS.find(([codePage, encodings]) => codePage === sent || encodings.includes(sent))?.[0];
}

export function codePageOfLocale(locale: number | undefined): number | undefined {
  if (!locale) return undefined;
  return (
    SCRIPTS.find(
      ([, , languages]) => languages.includes(locale) || languages.includes(locale & 0x3ff),
    )?.[0] ?? WESTERN
  );
}
