import { Curator } from "../agents/curator/curator.ts";
import type { ModelSettings } from "../agents/model-settings.ts";
import { connect } from "../client/sdk/connect.ts";
import { directTransport } from "../client/sdk/http/node-transport.ts";
import { type CuratorResult, type CuratorTask, startCuratorQueue } from "../control/curator-queue.ts";
import { CairnError, hasCode, isAbsent } from "../model/errors.ts";
import type { Parts } from "./parts.ts";

const NO_RIGHTS =
  "Whoever linked it may no longer read it, or write in the wiki. An owner of both can run `cairn source add` again.";

/** The role `curator`: works through every wiki's sources until it is closed. */
export function startCuratorRole(parts: Parts, settings: ModelSettings): { close(): Promise<void> } {
  return startCuratorQueue(parts.control.database, {
    pauseMs: parts.config.curateSeconds * 1000,
    work: (task) => curateOneBatch(parts, settings, task),
    onError: (err) => parts.log.warn({ err }, "the curator is waiting"),
  });
}

/** Only one, so that a long backlog holds up no other wiki. */
async function curateOneBatch(
  { config, directory, log }: Parts,
  settings: ModelSettings,
  { wiki, source, token, signal }: CuratorTask,
): Promise<CuratorResult> {
  // It calls the public API, so it passes the same checks as any other writer.
  const [url] = await directory.nodesFor("proxy", undefined, config.cell);
  if (!url) throw new Error("No proxy is running on this database.");
  try {
    const cairn = connect({ url, token, transport: directTransport });
    const curator = new Curator(cairn, { wiki, settings, signal });
    const { value: batch } = await curator.catchUp(source).next();
    if (!batch) return "up-to-date";
    log.info({ wiki, source, files: batch.files.length, seq: batch.seq }, "curated");
    return "curated";
  } catch (error) {
    // Neither an aborted task nor a proxy that is gone counts as a failure of the source.
    if (signal.aborted || !(await directory.isUp(url))) throw error;
    const { code, message } = CairnError.from(error);
    log.warn({ wiki, source, code, detail: message }, "curating failed");
    return { failure: isAbsent(error) || hasCode(error, "forbidden") ? NO_RIGHTS : message };
  }
}
