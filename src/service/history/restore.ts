import type { Restore, TakenBack } from "../../api/history.ts";
import { firstFew } from "../../model/errors.ts";
import type { Difference } from "../../model/version.ts";
import type { ProjectView } from "../read/view.ts";
import { Past } from "./past.ts";
import { type RevertRequest, revert } from "./revert.ts";

/** Makes files and folders what they were at a seq. A folder loses the files that it has gained since. */
export function restore(view: ProjectView, request: RevertRequest<Restore>): Promise<TakenBack> {
  const { paths, at, run } = request.asked;
  const past = new Past(view);
  return revert(past, request, async () => {
    const byPath = new Map<string, Difference>();
    for (const path of new Set(paths)) {
      await view.at(at).requireEntry(path);
      for (const difference of await past.differences(view.seq, at, path))
        byPath.set(difference.path, difference);
    }
    const names = firstFew(paths.map((path) => path || "everything"));
    return { differences: [...byPath.values()], message: `Restore ${names} as of change ${at}`, run };
  });
}
