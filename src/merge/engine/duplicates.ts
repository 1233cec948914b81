import { groupBy } from "../../collections/group-by.ts";
import { WRITERS, type Writer, type Writers } from "../sides.ts";
import { BY_GUESS, type Matching } from "./matching.ts";
import { ABSENT, type Kind, type Node, saysTheSame } from "./node.ts";
import type { Siblings } from "./siblings.ts";
import type { Slot } from "./slots.ts";

/** Two nodes, one added by each writer, with the same key or the same content. */
export interface Duplicates extends Writers<number> {
  /** If false, the two are merged into one node. That is still a clash if they differ, unless they only group other nodes. */
  clash: boolean;
}

/** A node that now has the key or content of one that the other writer brought in counts as added, and so as its duplicate. */
export function unpairDuplicateRenames(matchings: Writers<Matching>): void {
  const { keys, sources, size } = matchings.theirs.siblings;
  const arrivals = (side: Writer) => {
    const { toBase, evidence } = matchings[side];
    const found = new Map<number, number>();
    toBase.forEach((index, at) => {
      if (index !== ABSENT && evidence[index] !== BY_GUESS) return;
      const [key, source] = [keys[side][at] as number, sources[side][at] as number];
      if (key === ABSENT && source >= keys.base.length) found.set(size + source, index);
      if (key !== ABSENT && key !== keys.base[index]) found.set(key, index);
    });
    return found;
  };
  const theirs = arrivals("theirs");
  for (const [identity, mine] of theirs.size > 0 ? arrivals("mine") : []) {
    const indexes = { theirs: theirs.get(identity), mine };
    if (indexes.theirs === undefined || indexes.theirs === mine) continue;
    // Two different lines may well be edited to read the same.
    if (identity >= size && indexes.theirs !== ABSENT && mine !== ABSENT) continue;
    for (const side of WRITERS) if (indexes[side] !== ABSENT) matchings[side].unpair(indexes[side] as number);
  }
}

interface Addition {
  at: number;
  slot: number;
  /** The source of the addition just before it. */
  follows?: string;
}

/** With `agree`, nodes that are the same count once whatever their kind. */
export function findDuplicates(
  matchings: Writers<Matching>,
  slots: Iterable<Slot>,
  agree: boolean,
): Duplicates[] {
  const { siblings } = matchings.theirs;
  const added: Writers<Addition[]> = { theirs: [], mine: [] };
  [...slots].forEach(({ runs }, slot) => {
    for (const { side, indexes } of runs) {
      for (const at of indexes) {
        const follows = at === indexes[0] ? undefined : siblings.node(side, at - 1).source;
        if (matchings[side].toBase[at] === ABSENT) added[side].push({ at, slot, follows });
      }
    }
  });
  if (added.theirs.length === 0 || added.mine.length === 0) return [];

  const identityOf = identities(siblings, added);
  const waiting = groupBy(added.theirs.toReversed(), (addition) => identityOf("theirs", addition));
  const listRepeats = siblings.sources.base.some((source, index) => source !== index);
  return added.mine.flatMap((mine) => {
    const theirs = waiting.get(identityOf("mine", mine))?.pop();
    if (!theirs) return [];
    const node = siblings.node("theirs", theirs.at);
    const pair = {
      theirs: theirs.at,
      mine: mine.at,
      clash: node.kind.order === "code" && theirs.slot !== mine.slot,
    };
    if (!saysTheSame(node, siblings.node("mine", mine.at)))
      return [{ ...pair, clash: pair.clash || settingOf(node) !== undefined }];
    if (agree) return [pair];
    // The same sentence after two different additions, such as "No issues.", belongs to each of them.
    if (node.kind.order === "prose" && theirs.follows && mine.follows && theirs.follows !== mine.follows)
      return [];
    const kept = keptOf(node, siblings, listRepeats);
    return kept === "both" ? [] : [{ ...pair, clash: kept === undefined }];
  });
}

const settingOf = (node: Node) => node.kind.setting?.(node);

/** What two additions must share to be duplicates: a key, the name of a setting, or else all that they say. */
function identities(siblings: Siblings, added: Writers<Addition[]>) {
  const namesIn = (nodes: readonly Node[]) => nodes.flatMap((node) => settingOf(node) ?? []);
  // A name that occurs twice in one version is a label, as in `Note: …`, and not a setting.
  const repeated = new Set<string>();
  const hasSettings = added.mine.some(({ at }) => settingOf(siblings.node("mine", at)));
  for (const side of hasSettings ? WRITERS : []) {
    for (const [name, all] of groupBy(namesIn(siblings.nodes[side]), String))
      if (all.length > 1) repeated.add(name);
  }
  return (side: Writer, { at, slot }: Addition): string => {
    const node = siblings.node(side, at);
    const { kind } = node;
    const setting = hasSettings ? settingOf(node) : undefined;
    if (setting !== undefined && !repeated.has(setting)) return `sets ${setting}`;
    const key = siblings.keys[side][at];
    const isGiven = node.key !== undefined && (kind.isGroup || kind.order !== "prose");
    const binds = key !== ABSENT && (isGiven || hasBindingKey(node, siblings));
    // The same words may rightly stand at two places in a text, and so may a line that the code has already.
    const isCommonLine =
      !binds && kind.order === "code" && (siblings.sources[side][at] as number) < siblings.nodes.base.length;
    return `${kind.order === "prose" || isCommonLine ? slot : ""} ${binds ? key : `${kind.name} ${node.value}`}`;
  };
}

/** Whether a second record with this one's inferred key would repeat a key, and not just a value. */
function hasBindingKey({ kind }: Node, { recordKey }: Siblings): boolean {
  return recordKey?.reason === "name" || (recordKey?.reason === "position" && kind.isUniqueByKey === true);
}

function keptOf(node: Node, siblings: Siblings, listRepeats: boolean): Kind["duplicates"] {
  const { kind, fields } = node;
  if (fields && hasBindingKey(node, siblings))
    return siblings.recordKey?.reason === "name" ? "one" : undefined;
  // A list that already has repeats is a log of events, where one more repeat is fine.
  return listRepeats && kind.order === "listed" ? "both" : kind.duplicates;
}
