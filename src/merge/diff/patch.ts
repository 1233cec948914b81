import type { DiffHunk, FileDiff } from "../../model/schemas/diff.ts";

export const CUT = "# The rest of this file's diff is left out.";

/** One file's part of a unified diff, in the form that `git apply` takes for text. */
export function patchOf(file: FileDiff): string {
  const body = file.hunks.flatMap((hunk) => [rangeOf(hunk), ...hunk.lines]);
  return `${[...headerOf(file), ...body, ...(file.truncated ? [CUT] : [])].join("\n")}\n`;
}

export function headerOf(file: FileDiff): string[] {
  const { path, from = path, before, after, hunks } = file;
  const [oldName, newName] = [quoted(`a/${from}`), quoted(`b/${path}`)];
  const lines = [`diff --git ${oldName} ${newName}`];
  if (!before) lines.push(`new file mode ${after?.mode}`);
  else if (!after) lines.push(`deleted file mode ${before.mode}`);
  else if (before.mode !== after.mode) lines.push(`old mode ${before.mode}`, `new mode ${after.mode}`);
  if (from !== path) lines.push(`rename from ${quoted(from)}`, `rename to ${quoted(path)}`);
  if (file.note) lines.push(`# ${before?.size ?? 0} -> ${after?.size ?? 0} bytes. ${file.note}`);
  if (hunks.length > 0)
    lines.push(`--- ${before ? ended(oldName) : "/dev/null"}`, `+++ ${after ? ended(newName) : "/dev/null"}`);
  return lines;
}

export function rangeOf({ oldStart, oldLines, newStart, newLines }: DiffHunk): string {
  return `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`;
}

function quoted(name: string): string {
  return /["\\]/.test(name) ? JSON.stringify(name) : name;
}

/** A tab marks where a name with spaces ends. */
function ended(name: string): string {
  return name.includes(" ") ? `${name}\t` : name;
}
