import pMap from "p-map";
import { groupBy } from "../../collections/group-by.ts";
import { turnTaker } from "../../collections/turns.ts";
import { OverLimit } from "../../jobs/pool.ts";
import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import type { Place } from "../../merge/places/place.ts";
import { hasCode } from "../../model/errors.ts";
import type { ProjectView } from "../read/view.ts";
import { largeFilesOf } from "./anchors.ts";
import { followOfficeJob, followPlacesJob } from "./place-jobs.ts";
import type { Placed, Sighting, Thread } from "./thread.ts";
import type { FileVersion, VersionTexts } from "./versions.ts";

/** How much work placing may take. What it leaves out is `pending`. */
export type Effort =
  /** Only short texts are compared, so that a sync never waits for a parser or a worker. */
  | { isBrief: true; untilMs?: undefined }
  /** No more files are begun after this time. */
  | { isBrief?: undefined; untilMs: number };

type Followed = { places: (Place | undefined)[]; textId?: string } | "pending";

const MAX_BRIEF_BYTES = 32 * 1024;
const FILES_AT_ONCE = 2;

/** Works out where threads are in one view. Their paths must be the view's already. */
export class Placement {
  private readonly takeTurns = turnTaker();

  constructor(
    private readonly view: ProjectView,
    private readonly texts: VersionTexts,
    private readonly effort: Effort,
  ) {}

  async place(threads: Thread[]): Promise<Placed[]> {
    // The threads of one group need one comparison between them.
    const groups = groupBy(threads, ({ path, found }) =>
      JSON.stringify([path, found.oid, found.textId, found.place.kind === "file", isInOfficeFile(found)]),
    );
    const placed = await pMap(groups.values(), (group) => this.placeGroup(group), {
      concurrency: FILES_AT_ONCE,
    });
    const byId = new Map(placed.flat().map((thread) => [thread.id, thread]));
    return threads.map(({ id }) => byId.get(id) as Placed);
  }

  private async placeGroup(threads: Thread[]): Promise<Placed[]> {
    const { view, effort } = this;
    const { path, found } = threads[0] as Thread;
    const all = (state: Placed["state"]) => threads.map((thread) => ({ ...thread, state }));
    await this.takeTurns();
    if (threads.some((thread) => isAheadOf(view, thread))) return all("pending");
    const oid = (await view.file(path))?.oid;
    if (!oid) return all("gone");
    if (found.place.kind === "file") return all("found");
    const now = { view, path, oid };
    const textId = found.textId === undefined || effort.isBrief ? found.textId : await this.texts.idOf(now);
    if (oid === found.oid && (textId ?? found.textId) === found.textId) return all("found");
    const version = `${oid} ${textId ?? ""}`;
    const open = threads.filter(({ lostIn }) => lostIn !== version);
    const followed = open.length === 0 ? { places: [] } : await this.follow(open, now).catch(whenUnreadable);
    if (followed === "pending") return all("pending");
    const places = new Map(open.map(({ id }, at) => [id, followed.places[at]]));
    return threads.map((thread) => {
      const place = places.get(thread.id);
      if (!place) return { ...thread, lostIn: version, state: "gone" };
      place.isEdited ||= thread.found.place.isEdited;
      const sighting = { seq: view.seq, path, oid, textId: followed.textId, place };
      return { ...thread, found: sighting, lostIn: undefined, state: "found" };
    });
  }

  private async follow(threads: Thread[], now: FileVersion): Promise<Followed> {
    const { view, texts } = this;
    const { untilMs = 0, isBrief } = this.effort;
    const { found } = threads[0] as Thread;
    // The newest change with that version is the last to be freed.
    const seq = threads.reduce((newest, thread) => Math.max(newest, thread.found.seq), 0);
    const then = found.oid === now.oid ? now : { view: view.at(seq), path: found.path, oid: found.oid };
    if (isBrief ? !(await areShort(found, [then, now])) : Date.now() > untilMs) return "pending";
    const places = threads.map((thread) => thread.found.place);
    const { pool } = view.project.cell;
    if (isInOfficeFile(found)) {
      const input = { from: await then.view.read(then.oid), to: await view.read(now.oid), places };
      return {
        places: await followOfficeJob.runInWorker(pool, input, largeFilesOf(view)),
        textId: found.textId && (await texts.idOf(now)),
      };
    }
    const wantsParsed = found.textId !== undefined;
    const [from, to] = [
      await texts.read(then, wantsParsed, untilMs),
      await texts.read(now, wantsParsed, untilMs),
    ];
    if (from === "pending" || to === "pending") return "pending";
    if ("lack" in from || "lack" in to) return { places: [] };
    return {
      places: await followPlacesJob.run(pool, { from: from.file, to: to.file, places }),
      textId: to.textId,
    };
  }
}

/** Whether another request has meanwhile placed it at a later head. */
export function isAheadOf(view: ProjectView, { seq, found }: Thread): boolean {
  return Math.max(seq, found.seq) > view.seq;
}

/** Whether its format's own driver knows what became of it. */
function isInOfficeFile({ path, place }: Sighting): boolean {
  return officeKindOf(path) === (place.kind === "cell" ? "xlsx" : place.kind === "page" ? "pptx" : "");
}

async function areShort({ textId }: Sighting, versions: FileVersion[]): Promise<boolean> {
  if (textId !== undefined) return false;
  const facts = await Promise.all(versions.map(({ view, oid }) => view.blobFacts(oid)));
  return facts.every(({ size, pointer }) => !pointer && size <= MAX_BRIEF_BYTES);
}

/** A version that has been freed, or is too much for a worker, tells nothing. One that is out of reach may yet. */
function whenUnreadable(error: unknown): Followed {
  if (error instanceof OverLimit || hasCode(error, "not-found")) return { places: [] };
  if (hasCode(error, "damaged", "unavailable")) return "pending";
  throw error;
}
