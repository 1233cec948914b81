import pMap from "p-map";
import { CairnError, type FileChange, type ProjectClient } from "../../../src/client/browser.ts";
import { splitPath } from "../../../src/model/paths.ts";
import { plural } from "../../ui/format.ts";
import { plainReason } from "../../ui/plain-error.ts";
import type { LeftOut, Picked } from "./dropped.ts";

interface UploadHooks {
  signal: AbortSignal;
  onBytes(count: number): void;
  /** Told as each batch lands, so that a later failure can say what did arrive. */
  onAdded(count: number): void;
  onLeftOut(leftOut: LeftOut): void;
  shouldReplace(paths: string[]): Promise<boolean>;
}

const AT_ONCE = 4;
/** Text travels inside the change, so this bounds the memory that an upload takes. */
const MAX_BATCH_CHARACTERS = 48_000_000;

/** Adds files as one change, or as a few where they hold much text. */
export async function uploadAll(project: ProjectClient, picked: Picked[], hooks: UploadHooks): Promise<void> {
  const { signal } = hooks;
  let batch: FileChange[] = [];
  let characters = 0;
  let landing = Promise.resolve();
  function flush() {
    const files = batch;
    [batch, characters] = [[], 0];
    landing = landing.then(() => land(project, files, hooks));
    return landing;
  }
  async function send({ path, file }: Picked) {
    let counted = 0;
    const onProgress = ({ doneBytes }: { doneBytes: number }) => {
      hooks.onBytes(doneBytes - counted);
      counted = doneBytes;
    };
    try {
      const entry = await project.upload(path, file, { signal, onProgress });
      batch.push(entry);
      characters += entry.base64?.length ?? 0;
    } catch (error) {
      const [violation] = CairnError.from(error).violations ?? [];
      if (!violation) throw error;
      hooks.onLeftOut({ path, reason: plainReason(violation) });
    }
    if (characters > MAX_BATCH_CHARACTERS) await flush();
  }
  await pMap(picked, send, { concurrency: AT_ONCE, signal });
  await flush();
}

/** Without a base the server replaces nothing, and names what is in the way. */
async function land(project: ProjectClient, batch: FileChange[], hooks: UploadHooks): Promise<void> {
  const files = new Map(batch.map((file) => [file.path, file]));
  while (files.size > 0) {
    hooks.signal.throwIfAborted();
    const [first = ""] = files.keys();
    const message = `Upload ${files.size === 1 ? splitPath(first)[1] : plural(files.size, "file")}`;
    try {
      await project.commit({ message, files: [...files.values()] });
      return hooks.onAdded(files.size);
    } catch (error) {
      const { conflicts = [], violations = [] } = CairnError.from(error);
      const refused = violations.filter(({ path }) => files.has(path));
      const taken = conflicts
        .map(({ path }) => path)
        .filter((path) => files.has(path) && !files.get(path)?.overwrite);
      if (refused.length + taken.length === 0) throw error;
      const leaveOut = (path: string, reason: string) =>
        files.delete(path) && hooks.onLeftOut({ path, reason });
      for (const violation of refused) leaveOut(violation.path, plainReason(violation));
      const overwrite = taken.length > 0 && (await hooks.shouldReplace(taken));
      for (const path of taken) {
        if (overwrite) files.set(path, { ...files.get(path), path, overwrite });
        else leaveOut(path, "the file that was there has been kept");
      }
    }
  }
}
