import assert from "node:assert/strict";
import { createHash, randomBytes, randomInt } from "node:crypto";
import { appendFileSync, createReadStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { readFiles } from "../../test/support/sandbox.ts";
import { times } from "./measure.ts";

/** Text by path. */
export type Files = Record<string, string>;

const NOTES_PER_FOLDER = 50;
const CHUNK_BYTES = 16 * 1024 ** 2;
const LETTERS = "etaoinshrdlcumwfgypb";
const WORDS = times(5000, () => times(randomInt(2, 10), () => LETTERS[randomInt(LETTERS.length)]).join(""));

/** About 1 KB that is new each time, and compresses as prose does. */
export function noteText(): string {
  return times(14, () => `${times(11, () => WORDS[randomInt(WORDS.length)]).join(" ")}\n`).join("");
}

export const notePath = (index: number) => `notes/${Math.floor(index / NOTES_PER_FOLDER)}/note-${index}.md`;

export const makeNotes = (count: number, pathOf = notePath): Files =>
  Object.fromEntries(times(count, (index) => [pathOf(index), noteText()]));

/** Gives the new file's hash. */
export function writeRandomFile(file: string, bytes: number): Promise<string> {
  for (let left = bytes; left > 0; left -= CHUNK_BYTES)
    appendFileSync(file, randomBytes(Math.min(left, CHUNK_BYTES)));
  return hashOf(file);
}

export async function hashOf(file: string): Promise<string> {
  const hash = createHash("sha256");
  await pipeline(createReadStream(file), hash);
  return hash.digest("hex");
}

/** Fails unless the folder holds each of these files with this text. */
export function assertHolds(dir: string, files: Files): void {
  const found = readFiles(dir);
  for (const [path, text] of Object.entries(files))
    assert.ok(found[path] === text, `${path} is missing or wrong in ${dir}`);
}

export function logLine(): string {
  const words = times(8, () => WORDS[randomInt(WORDS.length)]).join(" ");
  return `${new Date().toISOString()} INFO ${randomBytes(6).toString("hex")} ${words}\n`;
}

/** Whole lines, of about this many bytes together. */
export function logText(bytes: number): string {
  let text = "";
  while (text.length < bytes) text += logLine();
  return text;
}
