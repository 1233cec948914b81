import { sharedStart } from "../../collections/shared-ends.ts";
import type { Clash } from "../../model/errors.ts";
import { fileBudget, ifOverBudget } from "../budget.ts";
import { refusalOf } from "../driver.ts";
import { WHOLE_FILE } from "../engine/location.ts";
import { formatOf, isAppendable } from "../formats.ts";
import { mergeFile, withConflictMarkers } from "../merge-file.ts";
import type { MergeOptions, Versions } from "../merge-text.ts";
import { allSides, type MergeResult, mapSides, type Refusal, type Sides } from "../sides.ts";
import { type Excerpts, excerptsOf } from "./excerpt.ts";
import { MAX_ENGINE_BYTES, MAX_ENGINE_MIB } from "./limits.ts";
import type { Lines } from "./lines.ts";
import { renumbering } from "./renumber.ts";
import { restoreCuts } from "./restore-cuts.ts";

/** Anything shorter is merged whole in a moment. */
const EXCERPTS_FROM_BYTES = 1024 ** 2;

const TOO_LONG = `Both changed it, and over ${MAX_ENGINE_MIB} MiB`;
const TOO_DIFFERENT = `${TOO_LONG} of it would have to be compared.`;
const NOT_APPENDS = `${TOO_LONG} of prose merges only where both append plain lines.`;

/** As `mergeFile`, for text of any length up to the limit. The result is in pieces, most of them views of a version. */
export async function mergeLarge(
  path: string,
  versions: Versions<Buffer>,
  options: MergeOptions = {},
): Promise<MergeResult<Buffer[]>> {
  const { base, theirs, mine } = versions;
  const suits = (excerpts: Excerpts) => !options.winner || mayChooseWinner(versions, excerpts);
  const inExcerpts =
    base && isLong(path, versions) && (await mergeExcerpts(path, { base, theirs, mine }, options, suits));
  if (inExcerpts) return inExcerpts;
  if (longestOf(versions) > MAX_ENGINE_BYTES) {
    const whole = options.winner && !options.inPartsOnly && versions[options.winner];
    return whole ? { merged: [whole] } : { reason: formatOf(path) === "prose" ? NOT_APPENDS : TOO_DIFFERENT };
  }
  const outcome = await mergeFile(path, versions, options);
  return "merged" in outcome ? { merged: [outcome.merged] } : outcome;
}

/** Undefined where excerpts cannot decide. */
export async function mergeExcerpts(
  path: string,
  sides: Sides<Buffer>,
  options: MergeOptions = {},
  suits = (_: Excerpts) => true,
): Promise<MergeResult<Buffer[]> | undefined> {
  const undoesCreation =
    options.undo && sides.mine.length === 0 && sharedStart(sides.base, sides.theirs) === sides.base.length;
  // A winner may keep lines that the other side deleted.
  const cutsChanges = undoesCreation || (formatOf(path) === "log" && !options.winner);
  const joinsAdditions = options.undo || options.agree;
  const excerpts = await excerptsOf(path, sides, { cutsChanges, joinsAdditions });
  if (excerpts && !suits(excerpts)) return undefined;
  const result = excerpts && (await mergeAndRestore(path, sides, excerpts, options));
  if (result || !cutsChanges) return result;
  // Changes that look alike once they are cut may still fit uncut.
  const longer = await excerptsOf(path, sides);
  return longer && mergeAndRestore(path, sides, longer, options);
}

async function mergeAndRestore(
  path: string,
  sides: Sides<Buffer>,
  excerpts: Excerpts,
  options: MergeOptions,
): Promise<MergeResult<Buffer[]> | undefined> {
  // A cut may take a heading or the end of a code block with it.
  const appendsOnly = formatOf(path) === "prose";
  const texts = mapSides(excerpts.texts, ({ bytes }) => bytes);
  const outcome = await mergeFile(path, texts, {
    ...options,
    appendsOnly,
    inPartsOnly: true,
    sample: excerpts.sample,
  });
  if ("reason" in outcome) {
    const isWhole = outcome.clashes[0]?.where === WHOLE_FILE;
    if (appendsOnly || (isWhole && (options.winner || longestOf(sides) <= MAX_ENGINE_BYTES)))
      return undefined;
    return isWhole ? { reason: outcome.reason } : renumbered(path, excerpts, outcome);
  }
  const merged = restored(excerpts, outcome.merged, options);
  return merged && { merged };
}

/** As `withConflictMarkers`, for text of any length up to the limit. */
export async function markUpLarge(path: string, versions: Versions<Buffer>): Promise<Buffer | undefined> {
  const { base, theirs, mine } = versions;
  const inExcerpts = base && isLong(path, versions) && (await markUpExcerpts(path, { base, theirs, mine }));
  if (inExcerpts) return inExcerpts;
  return longestOf(versions) <= MAX_ENGINE_BYTES ? withConflictMarkers(path, versions) : undefined;
}

/** Undefined where excerpts cannot decide. */
export async function markUpExcerpts(path: string, sides: Sides<Buffer>): Promise<Buffer | undefined> {
  const excerpts = formatOf(path) !== "prose" && (await excerptsOf(path, sides));
  if (!excerpts || !mayChooseWinner(sides, excerpts)) return undefined;
  const texts = mapSides(excerpts.texts, ({ bytes }) => bytes);
  const marked = await withConflictMarkers(path, texts, { sample: excerpts.sample });
  const pieces = marked && restored(excerpts, marked);
  return pieces && Buffer.concat(pieces);
}

function restored(excerpts: Excerpts, result: Buffer, { budget }: MergeOptions = {}): Buffer[] | undefined {
  try {
    return restoreCuts(excerpts, result, fileBudget(budget));
  } catch (error) {
    return ifOverBudget(error, undefined);
  }
}

async function renumbered(path: string, excerpts: Excerpts, refusal: Refusal & { clashes: Clash[] }) {
  const renumber = await renumbering(path, excerpts);
  const clashes = refusal.clashes.map((clash) => {
    const where = renumber(clash.where, clash.base === null ? "theirs" : "base");
    // This clash lists the places of what was moved.
    const places = where === "the order" && mapSides(clash, (text) => text && renumber(text, "base"));
    return { ...clash, ...places, where };
  });
  return refusalOf({ clashes, clashCount: clashes.length + (refusal.moreClashes ?? 0) });
}

const longestOf = ({ base = Buffer.alloc(0), theirs, mine }: Versions<Buffer>) =>
  Math.max(...allSides({ base, theirs, mine }).map(({ length }) => length));

const isLong = (path: string, versions: Versions<Buffer>) =>
  isAppendable(path) && longestOf(versions) > EXCERPTS_FROM_BYTES;

/** A winner among repeated lines takes a stretch that may reach into a cut, so it gets the whole text where it can. */
function mayChooseWinner(versions: Versions<Buffer>, { texts }: Excerpts): boolean {
  return longestOf(versions) > MAX_ENGINE_BYTES || !allSides(texts).some(repeatsLine);
}

function repeatsLine(lines: Lines): boolean {
  const all = { start: 0, end: lines.size };
  const distinct = new Set<string>();
  lines.each(all, (line) => distinct.add(line));
  return distinct.size < lines.count(all);
}
