import pMap from "p-map";
import { batchesOf } from "../../collections/turns.ts";
import { fallBackTo } from "../../model/errors.ts";
import { isSmall, type ObjectStore, type Sized, SMALL_OBJECTS_AT_ONCE } from "./object-store.ts";

const STREAMS_AT_ONCE = 8;

/** An object, and the key of its copy. */
export type ObjectCopy = Sized & { to: string };

/** Copies objects as they are, to keys that nobody else writes. Returns the keys of those that were gone. */
export async function copyObjects(
  source: ObjectStore,
  target: ObjectStore,
  copies: ObjectCopy[],
): Promise<Set<string>> {
  const others = copies.filter((copy) => !isSmall(copy));
  for (const batch of batchesOf(copies.filter(isSmall), SMALL_OBJECTS_AT_ONCE)) {
    const found = await source.readSmall(batch);
    await target.putSmall(batch.flatMap(({ to }, at) => (found[at] ? { key: to, bytes: found[at] } : [])));
    others.push(...batch.filter((_, at) => !found[at]));
  }
  const gone = new Set<string>();
  const copyOne = async ({ key, to }: ObjectCopy) => {
    const bytes = await source.read(key).catch(fallBackTo(undefined, "not-found"));
    if (bytes) await target.put(to, bytes).finally(() => bytes.destroy());
    else gone.add(key);
  };
  await pMap(others, copyOne, { concurrency: STREAMS_AT_ONCE });
  return gone;
}
