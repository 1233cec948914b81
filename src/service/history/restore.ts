import type { Restore, TakenBack } from "../../api/undo.ts";
import { firstFew } from "../../model/errors.ts";
import { type Difference, sameVersion } from "../../model/version.ts";
import type { ProjectView } from "../read/view.ts";
import type { HistoryIndex } from "./history-index.ts";
import { Past } from "./past.ts";
import { type RevertRequest, revert } from "./revert.ts";
import type { Timeline } from "./timeline.ts";
import { Tracking } from "./undo/tracking.ts";

/** Makes files and folders what they were at a seq. A folder loses the files that it has gained since. */
export function restore(
  history: HistoryIndex,
  view: ProjectView,
  request: RevertRequest<Restore>,
): Promise<TakenBack> {
  const { paths, at, run, follow } = request.asked;
  const past = new Past(view);
  return revert(past, request, async () => {
    const byPath = new Map<string, Difference>();
    const restored: string[] = [];
    for (const path of new Set(paths)) {
      await view.at(at).requireEntry(path);
      const name = follow && path ? await presentName(await history.timeline(view), path, at) : path;
      restored.push(name || "everything");
      if (name !== path) {
        const [before, after] = [await past.file(name, view.seq), await past.file(path, at)];
        if (!sameVersion(before, after)) byPath.set(name, { path: name, before, after });
        continue;
      }
      for (const difference of await past.differences(view.seq, at, path))
        byPath.set(difference.path, difference);
    }
    const names = firstFew(restored);
    return { differences: [...byPath.values()], message: `Restore ${names} as of change ${at}`, run };
  });
}

async function presentName(timeline: Timeline, path: string, at: number): Promise<string> {
  if (!(await timeline.past.file(path, at))) return path;
  return (await (await Tracking.of(timeline, [])).fileAt(path, at)).path;
}
