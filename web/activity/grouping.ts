import { actorKey } from "../../src/model/access.ts";
import type { Change } from "../../src/model/schemas/changes.ts";

export interface Group<Item> extends Pick<Change, "actor" | "run"> {
  key: string;
  changes: Item[];
}

/** By actor and run, in the order of each group's first item. */
export function groupsOf<Item extends Change>(changes: Item[]): Group<Item>[] {
  const groups = Map.groupBy(changes, ({ actor, run }) => `${run} ${actor.kind} ${actorKey(actor)}`);
  return [...groups].map(([key, changes]) => {
    const { actor, run } = changes[0] as Item;
    return { key, actor, run, changes };
  });
}

export function dayOf(time: string, now = new Date()): string {
  const date = new Date(time);
  const yesterday = new Date(now.getFullYear(), now.getMonth(), now.getDate() - 1);
  if (date.toDateString() === now.toDateString()) return "Earlier today";
  if (date.toDateString() === yesterday.toDateString()) return "Yesterday";
  return date.toLocaleDateString(undefined, { dateStyle: "full" });
}
