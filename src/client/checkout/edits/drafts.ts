import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { GrepRequest } from "../../../api/search.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { belongsInLfs } from "../../../model/content.ts";
import { DEFAULT_CONTRACT } from "../../../model/contract.ts";
import { isMarkupDocument } from "../../../model/document.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { statInside } from "../../folder/disk.ts";

const MAX_DRAFTS = 1000;
const MAX_DRAFT_BYTES = 8 * 1024 ** 2;

/** A working file's bytes, if it is text that Git would hold. */
export function workingText(root: string, path: string): Buffer | undefined {
  const { maxTextBytes } = DEFAULT_CONTRACT;
  const stats = statInside(root, path);
  if (!stats?.isFile() || stats.size > maxTextBytes) return undefined;
  const bytes = readFileSync(join(root, path));
  return belongsInLfs(path, bytes, maxTextBytes) || parsePointer(bytes) ? undefined : bytes;
}

/** As many of these edited files as one request carries, of those that need no parsing. */
export function draftsOf(root: string, paths: string[]): NonNullable<GrepRequest["drafts"]> {
  const drafts = [];
  let room = MAX_DRAFT_BYTES;
  for (const path of paths.slice(0, MAX_DRAFTS)) {
    const bytes = path === ATTRIBUTES || isMarkupDocument(path) ? undefined : workingText(root, path);
    if (!bytes || bytes.length > room) continue;
    room -= bytes.length;
    drafts.push({ path, base64: bytes.toString("base64") });
  }
  return drafts;
}
