import { setTimeout as sleep } from "node:timers/promises";
import { Curator } from "../agents/curator/curator.ts";
import type { ModelSettings } from "../agents/model-settings.ts";
import { connect } from "../client/sdk/connect.ts";
import type { Shift } from "../control/curator-shifts.ts";
import { CairnError, isAbsent } from "../model/errors.ts";
import type { Parts } from "./parts.ts";

/** A killed process holds its source for this many of the pauses between looks. */
const LEASE_PAUSES = 4;
const NO_RIGHTS =
  "Whoever linked it may no longer read it, or write in the wiki. An owner of both can run `cairn source add` again.";

/** The role `curator`: takes in a batch of one linked source after another, until `closing` aborts. */
export async function curateAll(parts: Parts, settings: ModelSettings, closing: AbortSignal): Promise<void> {
  const { config, control, directory, log } = parts;
  const pauseMs = config.curateSeconds * 1000;
  const takeShift = async () => {
    const [url] = await directory.ranked("proxy", undefined, config.cell);
    if (!url) throw new Error("No proxy is running on this database.");
    const shift = await control.curatorShifts.take(LEASE_PAUSES * pauseMs);
    if (shift) await work(parts, shift, { url, settings, closing, pauseMs });
    return shift;
  };
  while (!closing.aborted) {
    const shift = await takeShift().catch((err) => log.warn({ err }, "the curator is waiting"));
    if (!shift) await sleep(pauseMs / 2, undefined, { signal: closing }).catch(() => {});
  }
}

interface Job {
  /** The curator comes in by the front door, so access and the contract are the API's own. */
  url: string;
  settings: ModelSettings;
  closing: AbortSignal;
  pauseMs: number;
}

async function work({ log, directory }: Parts, shift: Shift, { url, settings, closing, pauseMs }: Job) {
  const { wiki, source, token } = shift;
  const ended = new AbortController();
  const stop = () => ended.abort();
  closing.addEventListener("abort", stop);
  if (closing.aborted) stop();
  // While the database is away, nobody else can take the shift either.
  const renew = () =>
    shift.renew().then(
      (isHeld) => isHeld || stop(),
      () => {},
    );
  const renewing = setInterval(renew, pauseMs);
  let outcome: Parameters<Shift["end"]>[0] = { pauseMs: 0 };
  try {
    const curator = new Curator(connect({ url, token }), { wiki, settings, signal: ended.signal });
    // One batch a shift, so that a long backlog holds no other wiki up.
    const { value: batch } = await curator.catchUp(source).next();
    if (batch) log.info({ wiki, source, files: batch.files.length, seq: batch.seq }, "curated");
    else outcome = { pauseMs };
  } catch (error) {
    const { code, message } = CairnError.from(error);
    // Neither a shift that was cut short nor a proxy that is gone is the source's fault.
    if (!ended.signal.aborted && (await directory.answers(url))) {
      log.warn({ wiki, source, code, detail: message }, "curating failed");
      outcome = { pauseMs, failure: isAbsent(error) || code === "forbidden" ? NO_RIGHTS : message };
    }
  } finally {
    clearInterval(renewing);
    closing.removeEventListener("abort", stop);
  }
  await shift.end(outcome);
}
