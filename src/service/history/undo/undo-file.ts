import type { Clash } from "../../../model/errors.ts";
import { sameVersion } from "../../../model/version.ts";
import type { Step } from "./file-history.ts";
import { type MergeContext, type MergedVersion, mergeBack, type Versions } from "./merge-back.ts";
import type { Replay } from "./replays.ts";

/** Others' edits of a file after change `since` and before change `until`, which clash with the undo. */
export interface Obstacle {
  since: number;
  until: number;
  versions: Versions;
  clashes: Clash[];
}

/** With obstacles, `version` means nothing. */
interface Undone {
  version?: MergedVersion;
  obstacles: Obstacle[];
}

const MAX_OBSTACLES = 20;

/** A file, which is `now` at present, without the edits of `steps`. They run oldest first. */
export async function undoFile(
  context: MergeContext,
  now: MergedVersion | undefined,
  steps: Step[],
  replays: Replay[],
): Promise<Undone> {
  const [first] = replays;
  // The engine takes an append out from under later ones without reading the file's parts, which a long run needs.
  if (
    first?.steps.length === steps.length &&
    !first.stops?.length &&
    !first.hasRedone &&
    (await areAppends(context, steps))
  ) {
    const undone = await stepBack(context, now, steps);
    if (undone.obstacles.length === 0) return undone;
  }
  let forwards: Undone = { obstacles: [] };
  for (const replay of replays) {
    forwards = await replayOthers({ ...context, hasRedone: replay.hasRedone }, now, replay);
    if (forwards.obstacles.length === 0) return forwards;
  }
  if (replays.at(-1)?.steps.length === 1) return forwards;
  const backwards = await stepBack(context, now, steps);
  return backwards.obstacles.length === 0 ? backwards : { obstacles: metBothWays(forwards, backwards) };
}

/** Whether there are several steps, with others' edits between them, that all only add at the end. */
async function areAppends({ past }: MergeContext, steps: Step[]): Promise<boolean> {
  if (!steps.some(({ before }, index) => index > 0 && !sameVersion(before, steps[index - 1]?.after)))
    return false;
  for (const { before, after } of steps) if (!after || !(await past.isAppended(before, after))) return false;
  return true;
}

/** Starts from the file as it was before the steps, and makes again only the edits that others made since. */
async function replayOthers(
  context: MergeContext,
  now: MergedVersion | undefined,
  { steps, stops = [] }: Replay,
) {
  const undone: Undone = { version: steps[0]?.before, obstacles: [] };
  for (const [index, step] of steps.entries()) {
    const { seq: until, before: theirs } = steps[index + 1] ?? {
      seq: Infinity,
      before: now,
    };
    let { seq: since, after: base } = step;
    for (const { seq, version } of stops) {
      if (seq <= since || seq >= until) continue;
      const result = await mergeBack(context, { base, theirs: version, mine: undone.version });
      if (!("clashes" in result)) [since, base, undone.version] = [seq, version, result.merged];
    }
    await carryOn(context, undone, { since, until, versions: { base, theirs, mine: undone.version } });
  }
  return undone;
}

/** Takes the steps out of the present file, newest first. It gets past what others have put back as a step found it. */
async function stepBack(context: MergeContext, now: MergedVersion | undefined, steps: Step[]) {
  const undone: Undone = { version: now, obstacles: [] };
  for (const { seq, before, after } of steps.toReversed()) {
    const versions = { base: after, theirs: undone.version, mine: before };
    await carryOn(context, undone, { since: seq, until: Infinity, versions });
  }
  return undone;
}

/** After a clash it goes on as if that edit were gone, to find the others too. */
async function carryOn(
  context: MergeContext,
  undone: Undone,
  stretch: Omit<Obstacle, "clashes">,
): Promise<void> {
  if (undone.obstacles.length >= MAX_OBSTACLES) return;
  let result = await mergeBack(context, stretch.versions);
  if ("clashes" in result) {
    undone.obstacles.push({ ...stretch, clashes: result.clashes });
    result = await mergeBack(context, stretch.versions, "mine");
  }
  undone.version = "clashes" in result ? stretch.versions.mine : result.merged;
}

/** The clashes that both directions met. A numbered location may differ between them, and is then matched by content. */
function metBothWays({ obstacles }: Undone, backwards: Undone): Obstacle[] {
  const places = new Set(obstacles.flatMap(({ clashes }) => clashes.map(({ where }) => where)));
  const others = backwards.obstacles.flatMap(({ clashes }) => clashes);
  const isMet = (clash: Clash) =>
    others.some(({ where, theirs }) => (places.has(where) ? where === clash.where : theirs === clash.theirs));
  const met = obstacles
    .map((obstacle) => ({ ...obstacle, clashes: obstacle.clashes.filter(isMet) }))
    .filter(({ clashes }) => clashes.length > 0);
  return met.length > 0 ? met : obstacles;
}
