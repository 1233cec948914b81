const SAMPLE_BYTES = 256 * 1024;
const LEAD_BYTES = 1024;

/** Does without Node's own, so that the web app can judge a text as the server does. */
export function isUtf8(bytes: Uint8Array): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    return true;
  } catch {
    return false;
  }
}

/** The part of a text that shows its encoding. A long stretch of ASCII says nothing about it. */
export function encodingSample(bytes: Uint8Array): Uint8Array {
  const start = Math.max(0, bytes.findIndex((byte) => byte > 0x7f) - LEAD_BYTES);
  return bytes.subarray(start, start + SAMPLE_BYTES);
}

/** Whether UTF-8 reads at least half of what is not ASCII, so that a stray byte spoils no other character. */
export function isMostlyUtf8(bytes: Uint8Array): boolean {
  if (isUtf8(bytes)) return true;
  const sample = new TextDecoder("utf-8", { ignoreBOM: true }).decode(encodingSample(bytes));
  const beyondAscii = sample.match(/\P{ASCII}/gu) ?? [];
  return beyondAscii.filter((character) => character === "\ufffd").length * 2 <= beyondAscii.length;
}

/** UTF-16 goes by its byte order mark, which that of UTF-32 begins with too. */
export function utf16Of([first, second, third, fourth]: Uint8Array): "utf-16le" | "utf-16be" | undefined {
  if (first === 0xff && second === 0xfe && !(third === 0 && fourth === 0)) return "utf-16le";
  return first === 0xfe && second === 0xff ? "utf-16be" : undefined;
}
