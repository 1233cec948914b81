import { extensionOf } from "../../model/content.ts";
import type { Sides } from "../sides.ts";

const APPENDABLE = new Set(["md", "txt", "log", "jsonl", "csv", "tsv"]);
const LF = 0x0a;

/** Whether lines that both sides add at the end of this file are all kept. */
export function isAppendable(path: string): boolean {
  return APPENDABLE.has(extensionOf(path));
}

/**
 * The commonest merge, done without splitting lines: both sides only added finished lines.
 * `sample` is the first line with the new ones, which is all that a format check needs to see.
 */
export function mergeAppends({ base, theirs, mine }: Sides): { merged: Buffer; sample: Buffer } | undefined {
  const extendsBase = (side: Buffer) => side.at(-1) === LF && base.equals(side.subarray(0, base.length));
  if (base.at(-1) !== LF || !extendsBase(theirs) || !extendsBase(mine)) return undefined;
  const merged = Buffer.concat([theirs, mine.subarray(base.length)]);
  const firstLine = base.subarray(0, base.indexOf(LF) + 1);
  return { merged, sample: Buffer.concat([firstLine, merged.subarray(base.length)]) };
}
