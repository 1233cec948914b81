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
