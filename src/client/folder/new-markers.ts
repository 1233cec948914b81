import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Marker, markersIn } from "../../merge/files/markers.ts";
import { isBinary } from "../../model/content.ts";
import { utf16Of } from "../../model/encoding.ts";
import { quietly } from "../../system/files.ts";
import { type LocalFile, MAX_WHOLE_BYTES } from "./local-file.ts";

/** The lines of a working file that open or close a conflict. No merge marks a file that is too large to read whole. */
export function markersOfFile(root: string, path: string, { large, blob, start }: LocalFile): Marker[] {
  if (!large) return markersIn(blob);
  if (large.size > MAX_WHOLE_BYTES || (isBinary(start) && !utf16Of(start))) return [];
  return markersIn(quietly(() => readFileSync(join(root, path))) ?? start);
}

export function describeMarker({ line }: Marker): string {
  return `line ${line} is a conflict marker`;
}
