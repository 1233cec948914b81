import type { Synced } from "../client/checkout/sync.ts";
import { listed } from "./format.ts";

export function describeRepairs({ repaired, discarded }: Pick<Synced, "repaired" | "discarded">): string[] {
  return [
    ...listed("Edited or deleted here, and written again; edit the source instead:", repaired),
    ...listed("The edited text is kept as:", discarded),
  ];
}
