import { hash } from "node:crypto";

/** How many replacements back a checkout can still be sent a patch. */
const KEPT_CHANGES = 5000;

/** The lines of a derived file, grouped by the page or name that they are about, with their recent changes. */
export class VersionedLines {
  readonly #lines = new Map<string, string[]>();
  /** Each replacement, with the digest before it and the lines that it replaced. */
  readonly #past: { digest: bigint; key: string; lines: string[] }[] = [];
  #digest = 0n;

  /** Depends only on the lines, so every replica agrees on it. */
  get version(): string {
    return this.#digest.toString(16);
  }

  keys(): string[] {
    return [...this.#lines.keys()];
  }

  linesOf(key: string): string[] {
    return this.#lines.get(key) ?? [];
  }

  set(key: string, lines: string[]): void {
    const before = this.linesOf(key);
    const difference = digestOf(key, before) ^ digestOf(key, lines);
    if (difference === 0n) return;
    if (this.#past.push({ digest: this.#digest, key, lines: before }) > 2 * KEPT_CHANGES)
      this.#past.splice(0, KEPT_CHANGES);
    this.#digest ^= difference;
    if (lines.length > 0) this.#lines.set(key, lines);
    else this.#lines.delete(key);
  }

  /** The keys that have changed since a version, each with the lines that it had then. Undefined if that is not known. */
  since(version: string): Map<string, string[]> | undefined {
    const start = this.#past.findLastIndex(({ digest }) => digest.toString(16) === version);
    if (start === -1) return undefined;
    const newestFirst = this.#past.slice(start).reverse();
    return new Map(newestFirst.map(({ key, lines }) => [key, lines]));
  }
}

function digestOf(key: string, lines: string[]): bigint {
  return lines.length > 0 ? BigInt(`0x${hash("sha1", JSON.stringify([key, lines])).slice(0, 24)}`) : 0n;
}
