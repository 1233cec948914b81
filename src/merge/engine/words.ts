import type { Node } from "./node.ts";

/** Scripts without spaces count each character as a word. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]|(?:(?![\u0e00-\u0e7f\u3040-\u9fff])[\p{L}\p{M}\p{N}_])+/gu;
/** Longer texts are told apart by their start. */
const MAX_COMPARED_CHARACTERS = 20_000;

/** Texts this similar may be two versions of one. */
export const ALIKE = 0.5;

export type Words = ReadonlySet<string>;

export function wordsIn(text: string): Words {
  return new Set(text.slice(0, MAX_COMPARED_CHARACTERS).toLowerCase().match(WORD));
}

export function countWords(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const word of text.toLowerCase().match(WORD) ?? []) counts.set(word, (counts.get(word) ?? 0) + 1);
  return counts;
}

/** Remembers each node's words for the time of one comparison. */
export function wordCache(): (node: Node) => Words {
  const known = new Map<Node, Words>();
  return (node) => {
    const words = known.get(node) ?? wordsIn(node.value);
    known.set(node, words);
    return words;
  };
}

export function countShared(a: Iterable<string>, b: Words): number {
  let count = 0;
  for (const word of a) if (b.has(word)) count++;
  return count;
}

/** From 0 for no shared word to 1 for the same words. */
export function similarity(a: Words, b: Words, shared = countShared(a, b)): number {
  return shared === 0 ? 0 : shared / Math.sqrt(a.size * b.size);
}

/** For each word of some texts, the index of the only text that has it, or `SEVERAL`. */
export function ownersOf(texts: Iterable<[index: number, words: Iterable<string>]>): Map<string, number> {
  const owners = new Map<string, number>();
  for (const [index, words] of texts) {
    for (const word of words) owners.set(word, owners.has(word) ? SEVERAL : index);
  }
  return owners;
}

export const SEVERAL = -1;
