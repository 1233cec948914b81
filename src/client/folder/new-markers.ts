import { readFileSync } from "node:fs";
import { join } from "node:path";
import { decodeFile } from "../../merge/text/encoding.ts";
import { isBinary } from "../../model/content.ts";
import { utf16Of } from "../../model/encoding.ts";
import { quietly } from "../../system/files.ts";
import { type LocalFile, MAX_WHOLE_BYTES } from "./local-file.ts";

/** The two middle markers prove nothing: they also underline a heading, or start a table. */
const MARKER = /^(<{7}( |$)|>{7} \S)/;
const SIGNS = ["<<<<<<<", ">>>>>>>"];

export interface Marker {
  line: number;
  text: string;
}

/** The lines of a working file that open or close a conflict. No merge marks a file that is too large to read whole. */
export function markersOfFile(root: string, path: string, { large, blob, start }: LocalFile): Marker[] {
  if (!large) return markersIn(blob);
  if (large.size > MAX_WHOLE_BYTES || (isBinary(start) && !utf16Of(start))) return [];
  return markersIn(quietly(() => readFileSync(join(root, path))) ?? start);
}

export function markersIn(bytes: Buffer): Marker[] {
  if (!utf16Of(bytes) && !SIGNS.some((sign) => bytes.includes(sign))) return [];
  const lines = decodeFile(bytes)?.text.split(/\r\n?|\n/) ?? [];
  const isQuotedMail = (at: number) => [at, at - 1].every((one) => lines[one]?.startsWith(">>"));
  return lines.flatMap((text, at) =>
    MARKER.test(text) && !isQuotedMail(at) && !isQuotedMail(at + 1) ? { line: at + 1, text } : [],
  );
}

/** The first of `markers` that those `held` do not account for. */
export function firstNew(markers: Marker[], held: Marker[]): Marker | undefined {
  const left = new Map<string, number>();
  for (const { text } of held) left.set(text, (left.get(text) ?? 0) + 1);
  return markers.find(({ text }) => {
    const count = left.get(text) ?? 0;
    left.set(text, count - 1);
    return count <= 0;
  });
}

export function describeMarker({ line }: Marker): string {
  return `line ${line} is a conflict marker`;
}
