import { join } from "node:path";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import { joinPath, splitPath } from "../../model/paths.ts";
import { blockerAbove, statOf } from "./disk.ts";

/** The lock files that Office and LibreOffice keep beside a file while they have it open. */
export function officeLocksOf(root: string, path: string): string[] {
  if (blockerAbove(root, path) !== undefined) return [];
  const [folder, name] = splitPath(path);
  const kind = officeKindOf(path);
  // Word drops up to two letters of a long name. Excel and PowerPoint drop none.
  const dropped = kind === "xlsx" || kind === "pptx" ? [0] : [0, 1, 2];
  const names = [`.~lock.${name}#`, ...dropped.map((count) => `~$${name.slice(count)}`)];
  return names.map((lock) => joinPath(folder, lock)).filter((lock) => statOf(join(root, lock)));
}

export function isOfficeLock(path: string): boolean {
  return /^(~\$|\.~lock\.)/.test(splitPath(path)[1]);
}
