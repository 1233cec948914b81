/** The characters of the bytes 0x80 to 0x9f. The others are Latin-1's. */
const BEYOND_LATIN_1 = "€\ufffd‚ƒ„…†‡ˆ‰Š‹Œ\ufffdŽ\ufffd\ufffd‘’“”•–—˜™š›œ\ufffdžŸ";
/** These have the same bytes in the Central European and Turkish code pages, which are hard to tell from this one. */
const SHARED = /^[\p{ASCII}€‚„…‰‘’“”•–—™\u00a0§©«®°±µ·»ÁÂÄÇÉËÍÎÓÔÖ×ÚÜßáâäçéëíîóôö÷úü]*$/u;
/** What other scripts, and the code pages of DOS and the Mac, look like when read as this one. */
const FOREIGN =
  /[\ufffdƒ†‡ˆ˜ŠšŽžŸ]|[À-ÿ]{3}|\P{ASCII}{4}|\p{L}(?![’–—…\u00a0´·])[^\p{L}\p{ASCII}]\p{L}|[a-z][‚„À-ÖØ-Þ]/u;

/** `text` in Windows-1252, if that has its characters and `sample` shows that the file is in it. */
export async function asWindows1252(text: string, sample: Buffer): Promise<Buffer | undefined> {
  const read = sample
    .toString("latin1")
    .replace(/[\x80-\x9f]/g, (byte) => BEYOND_LATIN_1.charAt(byte.charCodeAt(0) - 0x80));
  if (FOREIGN.test(read) || /[\x80-\x9f\ufffd]/.test(text)) return undefined;
  const latin1 = text.replace(/[^\0-\xff]/g, (character) =>
    BEYOND_LATIN_1.includes(character)
      ? String.fromCharCode(0x80 + BEYOND_LATIN_1.indexOf(character))
      : character,
  );
  if (/[^\0-\xff]/.test(latin1)) return undefined;
  return SHARED.test(text) || (await isWestern(sample)) ? Buffer.from(latin1, "latin1") : undefined;
}

async function isWestern(sample: Buffer): Promise<boolean> {
  const { analyse } = await import("chardet");
  return ["ISO-8859-1", "windows-1252"].includes(analyse(sample)[0]?.name ?? "");
}
