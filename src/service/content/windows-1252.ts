// Loaded on demand, since its libraries are large.
import { windows1252fromString, windows1252toString } from "@exodus/bytes/single-byte.js";
import { encodingSample } from "../../model/encoding.ts";
import { guessEncoding } from "../../model/guess-encoding.ts";
import { quietly } from "../../system/files.ts";

/** These have the same bytes in the Central European and Turkish code pages, which are hard to tell from Windows-1252. */
const SHARED = /^[\p{ASCII}€‚„…‰‘’“”•–—™\u00a0§©«®°±µ·»ÁÂÄÇÉËÍÎÓÔÖ×ÚÜßáâäçéëíîóôö÷úü]*$/u;
/** What other scripts, and the code pages of DOS and the Mac, look like when read as Windows-1252. */
const FOREIGN =
  /[\x80-\x9fƒ†‡ˆ˜ŠšŽžŸ]|[À-ÿ]{3}|\P{ASCII}{4}|\p{L}(?![’–—…\u00a0´·])[^\p{L}\p{ASCII}]\p{L}|[a-z][‚„À-ÖØ-Þ]/u;

/**
 * `text` in Windows-1252, if that has its characters and `file` is in it. A wrong guess would be saved for good,
 * and guesses about short files often are wrong, so a file that looks like anything else is refused first.
 */
export function asWindows1252(text: string, file: Buffer): Buffer | undefined {
  if (FOREIGN.test(windows1252toString(encodingSample(file))) || /[\x80-\x9f]/.test(text)) return undefined;
  const isSafe = SHARED.test(text) || ["ISO-8859-1", "windows-1252"].includes(guessEncoding(file) ?? "");
  return isSafe ? quietly(() => Buffer.from(windows1252fromString(text))) : undefined;
}
