import type { Repaired } from "../client/checkout/recovery/repair-report.ts";
import { PARSED_FOLDER } from "../model/paths.ts";
import { listed } from "./format.ts";

export function describeRepairs({ repaired, discarded }: Repaired): string[] {
  const isParsed = (path: string) => path.split("/").includes(PARSED_FOLDER);
  return [
    ...listed(
      "Edited or deleted here, and written again; edit the source instead:",
      repaired.filter(isParsed),
    ),
    ...listed(
      "Empty, torn or gone, as after a power cut, and restored; if that was your edit, make it again:",
      repaired.filter((path) => !isParsed(path)),
    ),
    ...listed("What was there is kept as:", discarded),
  ];
}
