import { type Sides, WRITERS, type Writer } from "../sides.ts";
import { ABSENT, type Node } from "./node.ts";
import type { RecordKey } from "./record-key.ts";

/** A key that is unique in every version, with each node's value of it as a number. */
export interface UniqueKey {
  recordKey: RecordKey;
  keys: Sides<Int32Array>;
}

const MAX_COMPARED_KEYS = 4;

/**
 * The first key, unless a later one explains the edits with fewer changed fields. When `1,Nut` and `2,Bolt` become
 * `1,Axle`, `2,Nut` and `3,Bolt`, with all their other cells, the rows were renumbered and the name is the key.
 */
export function bestKey(
  candidates: Iterable<UniqueKey>,
  nodes: Sides<readonly Node[]>,
): UniqueKey | undefined {
  let best: (UniqueKey & { cost: number }) | undefined;
  let tried = 0;
  for (const candidate of candidates) {
    const { reason, isWeak } = candidate.recordKey;
    if (!best && reason === "name" && !isWeak) return candidate;
    const edits = WRITERS.map((side) => editsUnder(candidate, side, nodes));
    // A record under a new key is a new record, however little else differs, so that alone is no reason for another key.
    const cost = edits.reduce((sum, edit) => sum + edit.fields + (best ? edit.unpairedFields : 0), 0);
    if (!best || cost < best.cost) best = { ...candidate, cost };
    // Ids that both writers gave out must stay the key, or the result could repeat one.
    const bothAddIds = reason === "name" && edits.every(({ additions }) => additions > 0);
    const isLeast = edits.every(({ fields, records }) => fields === records);
    if (isLeast || bothAddIds || ++tried === MAX_COMPARED_KEYS) break;
  }
  return best;
}

/** How many records and fields a writer changed, if the key is right, and how many fields came and went with whole records. */
function editsUnder({ keys }: UniqueKey, side: Writer, nodes: Sides<readonly Node[]>) {
  const unpaired = new Map<number, Node>();
  keys.base.forEach((key, index) => {
    if (key !== ABSENT) unpaired.set(key, nodes.base[index] as Node);
  });
  const edits = { records: 0, fields: 0, additions: 0, unpairedFields: 0 };
  const count = (before: Node | undefined, after: Node | undefined) => {
    if (before?.source === after?.source) return;
    const [old, fresh] = [before?.fields, after?.fields];
    const changed = (fresh ?? old)?.names().filter((name) => old?.get(name) !== fresh?.get(name)).length ?? 0;
    if (before && after) {
      edits.fields += changed;
      edits.records += Math.sign(changed);
    } else edits.unpairedFields += changed;
    if (!before) edits.additions++;
  };
  keys[side].forEach((key, index) => {
    if (key === ABSENT) return;
    count(unpaired.get(key), nodes[side][index]);
    unpaired.delete(key);
  });
  for (const node of unpaired.values()) count(node, undefined);
  return edits;
}
