import { isBinary } from "./content.ts";
import { utf16Of } from "./encoding.ts";
import { foldName, splitPath } from "./paths.ts";
import type { Contract } from "./schemas/contract.ts";

export const TOKEN_PREFIX = "cairn_";

const TOKEN = new RegExp(`${TOKEN_PREFIX}[0-9a-f]{64}`);
/** A header that ends its line, also inside a JSON string. Prose that only quotes one is no key. */
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY( BLOCK)?-----[ \t]{0,8}(\r|\n|\\r|\\n)/;
const ENV_FILE = /^\.env\.|\.env$/;
const ENV_TEMPLATE = /(^|\.)(example|sample|template|dist)(\.|$)/;
const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)$|\.(p12|pfx)$/;

/** Longer than any secret's pattern, also in UTF-16. */
export const OVERLAP_BYTES = 256;
/** Stands between stretches of a file that are searched together. No secret runs across it, in any encoding. */
export const BREAK = Buffer.from("\x01\x01");
const WINDOW_BYTES = 4096;
const SNIFFED_BYTES = 8000;
const BINARY_START_BYTES = 64 * 1024;

/** What kind of secret a file's name gives away, if any. */
export function secretInName(path: string): string | undefined {
  const name = foldName(splitPath(path)[1]);
  if (ENV_FILE.test(name) && !ENV_TEMPLATE.test(name)) return "a .env file";
  if (TOKEN.test(path)) return "named after a Cairn token";
  return KEY_FILE.test(name) ? "a private key" : undefined;
}

/** For text that repeats what a caller sent, which may have a token in the wrong place. */
export function withoutTokens(text: string): string {
  return text.replace(new RegExp(TOKEN, "g"), `${TOKEN_PREFIX}…`);
}

export function secretInText(bytes: Buffer): string | undefined {
  return search(bytes, utf16Of(bytes) !== undefined);
}

/** The kind of secret in a message, a reason or a comment, unless the contract allows secrets. */
export function refusedSecretIn(text: string, { secrets }: Pick<Contract, "secrets">): string | undefined {
  return secrets === "refuse" ? secretInText(Buffer.from(text)) : undefined;
}

/** Whether a file with this start is text. All of a text is searched, but only the start of a binary. */
export function isTextStart(start: Buffer): boolean {
  return utf16Of(start) !== undefined || !isBinary(start.subarray(0, SNIFFED_BYTES));
}

/** Searches a file that comes in pieces, holding only a few bytes between them. */
export class SecretScanner {
  found?: string;
  private isText?: boolean;
  private isUtf16 = false;
  private tail: Buffer = Buffer.alloc(0);

  /** False once the rest of the file cannot change the answer. */
  add(chunk: Buffer): boolean {
    if (this.found || this.isText === false) return false;
    const { tail } = this;
    if (tail.length === 0) this.isUtf16 = utf16Of(chunk) !== undefined;
    this.isText ??= isTextStart(chunk);
    const seam = Buffer.concat([tail, chunk.subarray(0, OVERLAP_BYTES)]);
    const body = this.isText ? chunk : chunk.subarray(0, BINARY_START_BYTES);
    this.found = search(seam, this.isUtf16) ?? search(body, this.isUtf16);
    this.tail = Buffer.concat([tail, chunk.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES);
    return this.isText && !this.found;
  }
}

export async function secretInChunks(chunks: AsyncIterable<Buffer> | Buffer[]): Promise<string | undefined> {
  const scanner = new SecretScanner();
  for await (const chunk of chunks) if (!scanner.add(chunk)) break;
  return scanner.found;
}

/** Only the bytes around a marker become a string. In UTF-16 every other one of them is zero. */
function search(bytes: Buffer, isUtf16: boolean): string | undefined {
  const holds = (marker: string, pattern: RegExp) => {
    const needle = isUtf16 ? [...marker].join("\0") : marker;
    for (let at = bytes.indexOf(needle); at !== -1; at = bytes.indexOf(needle, at + WINDOW_BYTES)) {
      const around = bytes.toString(
        "latin1",
        Math.max(0, at - OVERLAP_BYTES),
        at + WINDOW_BYTES + OVERLAP_BYTES,
      );
      if (pattern.test(isUtf16 ? around.replaceAll("\0", "") : around)) return true;
    }
    return false;
  };
  if (holds("PRIVATE KEY", PRIVATE_KEY)) return "a private key";
  return holds(TOKEN_PREFIX, TOKEN) ? "a Cairn token" : undefined;
}
