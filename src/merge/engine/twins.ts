import { WRITERS, type Writer, type Writers } from "../sides.ts";
import { BY_GUESS, type Matching } from "./matching.ts";
import { ABSENT, type Kind, type Node, saysTheSame } from "./node.ts";
import type { Siblings } from "./siblings.ts";
import type { Slot } from "./slots.ts";

/** Two nodes, one added by each writer, with the same key or the same content. */
export interface Twins extends Writers<number> {
  /** Otherwise they are joined, which is a clash too if they differ and are no groups. */
  clash: boolean;
}

/** A node that now has the key or content of one that the other writer brought in counts as added, and so as its twin. */
export function unpairRivalRenames(matchings: Writers<Matching>): void {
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

/** With `agree`, nodes that are the same count once whatever their kind. */
export function findTwins(matchings: Writers<Matching>, slots: Iterable<Slot>, agree: boolean): Twins[] {
  const { siblings } = matchings.theirs;
  const added: Writers<{ at: number; slot: number }[]> = { theirs: [], mine: [] };
  [...slots].forEach(({ runs }, slot) => {
    for (const { side, indexes } of runs) {
      for (const at of indexes) if (matchings[side].toBase[at] === ABSENT) added[side].push({ at, slot });
    }
  });
  if (added.theirs.length === 0 || added.mine.length === 0) return [];

  const identityOf = (side: Writer, { at, slot }: { at: number; slot: number }) => {
    const node = siblings.node(side, at);
    const key = siblings.keys[side][at];
    const binds =
      key !== ABSENT &&
      ((node.key !== undefined && (node.kind.isGroup || node.kind.order !== "prose")) ||
        hasBindingKey(node, siblings));
    // The same words may rightly stand at two places in a text.
    const isCommonLine =
      !binds &&
      node.kind.order === "code" &&
      (siblings.sources[side][at] as number) < siblings.nodes.base.length;
    return `${node.kind.order === "prose" || isCommonLine ? slot : ""} ${binds ? key : `${node.kind.name} ${node.value}`}`;
  };
  const waiting = new Map<string, { at: number; slot: number }[]>();
  for (const entry of added.theirs.reverse()) {
    const identity = identityOf("theirs", entry);
    if (!waiting.get(identity)?.push(entry)) waiting.set(identity, [entry]);
  }
  let repeats: boolean | undefined;
  return added.mine.flatMap((entry) => {
    const theirs = waiting.get(identityOf("mine", entry))?.pop();
    if (theirs === undefined) return [];
    const node = siblings.node("theirs", theirs.at);
    const twins = {
      theirs: theirs.at,
      mine: entry.at,
      clash: node.kind.order === "code" && theirs.slot !== entry.slot,
    };
    if (agree || !saysTheSame(node, siblings.node("mine", entry.at))) return [twins];
    repeats ??= siblings.sources.base.some((source, index) => source !== index);
    const kept = keptOf(node, siblings, repeats);
    return kept === "both" ? [] : [{ ...twins, clash: kept === undefined }];
  });
}

/** Whether a second record with this one's inferred key would repeat a key, and not just a value. */
function hasBindingKey({ kind }: Node, { recordKey }: Siblings): boolean {
  return recordKey?.reason === "name" || (recordKey?.reason === "position" && kind.isUniqueByKey === true);
}

function keptOf(node: Node, siblings: Siblings, listRepeats: boolean): Kind["twins"] {
  const { kind, fields } = node;
  if (fields && hasBindingKey(node, siblings))
    return siblings.recordKey?.reason === "name" ? "one" : undefined;
  // A list that has repeats already counts events.
  return listRepeats && kind.order === "listed" ? "both" : kind.twins;
}
