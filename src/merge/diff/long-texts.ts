// Long texts are compared only around their changes, so that neither is decoded or split whole.

import { formatOf } from "../formats.ts";
import { type Change, changesBetween } from "../large/changes.ts";
import { excerptsOf } from "../large/excerpt.ts";
import { Lines, type Range } from "../large/lines.ts";
import { renumbering } from "../large/renumber.ts";
import { decoded, decoderFor } from "./decode.ts";
import type { Edit } from "./edits.ts";
import { type Hunks, hunksOf } from "./hunks.ts";

/** Enough that the context of a hunk never runs out. */
const MARGIN_LINES = 8;
/** Of one change, besides what a page can show. */
const MAX_CHANGE_BYTES = 16 * 1024 ** 2;

/** As `hunksOf`. */
export function hunksOfLong(oldBytes: Buffer, newBytes: Buffer, maxBytes: number): Hunks {
  const [before, after] = [oldBytes, newBytes].map(byLineFeeds) as [Lines, Lines];
  const [decodeOld, decodeNew] = [decoderFor(oldBytes), decoderFor(newBytes)];
  const whole = { old: { start: 0, end: before.size }, fresh: { start: 0, end: after.size } };
  const changes = before.wide === after.wide ? changesBetween(before, after) : [whole];
  const result: Hunks = { hunks: [], bytes: 0 };
  const passed = { end: 0, oldLines: 0, newLines: 0 };
  for (const { old, fresh } of withMargins(changes, before)) {
    const between = before.count({ start: passed.end, end: old.start });
    const [oldPart, newPart] = [startOf(before, old, maxBytes), startOf(after, fresh, maxBytes)];
    const texts = [decodeOld(oldPart), decodeNew(newPart)] as const;
    const { hunks, bytes, truncated } = hunksOf(...texts, maxBytes - result.bytes);
    for (const hunk of hunks) {
      const [oldStart, newStart] = [hunk.oldStart + passed.oldLines, hunk.newStart + passed.newLines];
      result.hunks.push({ ...hunk, oldStart: oldStart + between, newStart: newStart + between });
    }
    result.bytes += bytes;
    const isCut = oldPart.length < old.end - old.start || newPart.length < fresh.end - fresh.start;
    if (truncated || isCut) return { ...result, truncated: true };
    passed.end = old.end;
    passed.oldLines += between + before.count(old);
    passed.newLines += between + after.count(fresh);
  }
  return result;
}

/** As `editsOf`, for rows and records. Undefined for other text, and where the changes are over `maxBytes`. */
export async function editsOfLong(path: string, base: Buffer, theirs: Buffer, maxBytes: number) {
  if (!["table", "jsonl"].includes(formatOf(path))) return undefined;
  const excerpts = await excerptsOf(path, { base, theirs, mine: base });
  if (!excerpts || excerpts.texts.base.size + excerpts.texts.theirs.size > maxBytes) return undefined;
  const { editsOf } = await import("./edits.ts");
  const edits = await editsOf(
    path,
    decoded(excerpts.texts.base.bytes),
    decoded(excerpts.texts.theirs.bytes),
    excerpts.sample,
  );
  const renumber = await renumbering(path, excerpts);
  const position = (number: string | null, side: "base" | "theirs") =>
    renumber(`row ${number}`, side).slice(4);
  return edits?.map(({ where, before, after }): Edit => {
    const isMove = where.endsWith(", position");
    return {
      where: renumber(where, after === null ? "base" : "theirs"),
      before: isMove ? position(before, "base") : before,
      after: isMove ? position(after, "theirs") : after,
    };
  });
}

/** A patch knows no other end of a line. */
const byLineFeeds = (bytes: Buffer) => Lines.of(bytes, "\n");

function startOf(lines: Lines, { start, end }: Range, maxBytes: number): Buffer {
  return lines.bytes.subarray(start, Math.min(end, start + MAX_CHANGE_BYTES + maxBytes));
}

/** With unchanged lines around them. Changes whose margins meet become one. */
function* withMargins(changes: Change[], before: Lines): Generator<Change> {
  let open: Change | undefined;
  for (const [index, { old, fresh }] of changes.entries()) {
    const lead = old.start - before.skip(old.start, -MARGIN_LINES);
    open ??= { old: { ...old, start: old.start - lead }, fresh: { ...fresh, start: fresh.start - lead } };
    const next = changes[index + 1];
    if (next && before.skip(old.end, 2 * MARGIN_LINES) >= next.old.start) continue;
    const trail = before.skip(old.end, MARGIN_LINES) - old.end;
    yield { old: { ...open.old, end: old.end + trail }, fresh: { ...open.fresh, end: fresh.end + trail } };
    open = undefined;
  }
}
