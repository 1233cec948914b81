import { officeKindOf } from "../../merge/drivers/office/extensions.ts";
import { noSuchPlace } from "../../merge/places/place.ts";
import { isMarkupDocument } from "../../model/document.ts";
import { CairnError, unavailable } from "../../model/errors.ts";
import type { Pointer } from "../../model/pointer.ts";
import type { Anchor } from "../../model/schemas/comments.ts";
import { Past } from "../history/past.ts";
import type { ProjectView } from "../read/view.ts";
import { findCellJob, findPlaceJob } from "./place-jobs.ts";
import type { Sighting } from "./thread.ts";
import type { FileVersion, VersionTexts } from "./versions.ts";

const PARSE_WAIT_MS = 10_000;

/** The place that an anchor names in the view's version of a file. Throws unless there is exactly one. */
export async function findAnchor(
  view: ProjectView,
  texts: VersionTexts,
  path: string,
  anchor: Anchor,
): Promise<Sighting> {
  const { oid } = (await view.file(path)) ?? (await noFile(view, path));
  const version = { view, path, oid };
  const seen = { seq: view.seq, path, oid };
  const { quote, line, page, cell } = anchor;
  if ((quote ?? line ?? page ?? cell) === undefined) return { ...seen, place: { kind: "file" } };
  if (cell !== undefined && officeKindOf(path) === "xlsx")
    return { ...seen, place: await findWorkbookCell(version, cell) };
  // A reader selects words in a page or a mail as it is shown, and those may not be its source's.
  for (const wantsParsed of isMarkupDocument(path) ? [false, true] : [false]) {
    const read = await texts.read(version, wantsParsed, Date.now() + PARSE_WAIT_MS);
    if (read === "pending") throw unavailable(`${JSON.stringify(path)} has not been parsed yet.`);
    if ("lack" in read)
      throw noSuchPlace(
        `No place can be named in ${JSON.stringify(path)}. ${read.lack}`,
        "Comment on the whole file.",
      );
    const place = await findPlaceJob.run(view.project.cell.pool, { file: read.file, anchor });
    if (place) return { ...seen, textId: read.textId, place };
  }
  const within = line ? `line ${line} of ` : page ? `page ${page} of ` : "";
  throw noSuchPlace(
    `Those words are not in ${within}${JSON.stringify(path)} at change ${view.seq}.`,
    "Copy them from the file, or from its parsed text. Edits that are not submitted do not count.",
  );
}

async function findWorkbookCell({ view, path, oid }: FileVersion, cell: string) {
  const input = { blob: await view.read(oid), cell };
  const place = await findCellJob.runInWorker(view.project.cell.pool, input, largeFilesOf(view));
  if (place) return place;
  throw noSuchPlace(
    `${JSON.stringify(path)} is encrypted, damaged or too large, so its cells cannot be read.`,
    "Comment on the whole file.",
  );
}

export function largeFilesOf(view: ProjectView) {
  const past = new Past(view);
  return { readLarge: async (pointer: Pointer) => past.readLarge?.(pointer) };
}

async function noFile(view: ProjectView, path: string): Promise<never> {
  await view.requireEntry(path);
  throw new CairnError("invalid", `${JSON.stringify(path)} is a folder.`, {
    hint: "Comment on one of its files.",
  });
}
