import type { Restore, TakenBack } from "../../api/history.ts";
import { firstFew } from "../../model/errors.ts";
import type { Difference } from "../../model/version.ts";
import { noSuchPath } from "../read/view.ts";
import type { Past } from "./past.ts";
import { type RevertRequest, revert } from "./revert.ts";

/** Makes files and folders what they were at a seq. A folder loses the files that it has gained since. */
export function restore(past: Past, request: RevertRequest<Restore>): Promise<TakenBack> {
  const { paths, at, run } = request.asked;
  return revert(past, request, async () => {
    const then = await past.snapshot(at);
    const byPath = new Map<string, Difference>();
    for (const path of new Set(paths)) {
      if (!(await then.entry(path))) throw noSuchPath(path, at);
      for (const difference of await past.differences(past.head.seq, at, path))
        byPath.set(difference.path, difference);
    }
    const names = firstFew(paths.map((path) => path || "everything"));
    return { differences: [...byPath.values()], message: `Restore ${names} as of change ${at}`, run };
  });
}
