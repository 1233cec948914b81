import { Job } from "../../jobs/job.ts";
import { officeBytes } from "../../merge/diff/office-edits.ts";
import type { ContentSource } from "../../merge/files/blobs.ts";
import type { Place } from "../../merge/places/place.ts";
import { type FileText, findPlace, followPlaces } from "../../merge/places/text-places.ts";
import type { Anchor } from "../../model/schemas/comments.ts";

type LargeFiles = Required<Pick<ContentSource, "readLarge">>;

const office = () => import("../../merge/drivers/office/index.ts");
const READER = { isReader: true };

export const findPlaceJob = new Job(
  "search for a comment's place",
  ({ file, anchor }: { file: FileText; anchor: Anchor }) => findPlace(file, anchor),
  READER,
);

export const followPlacesJob = new Job(
  "placing of comments",
  ({ from, to, places }: { from: FileText; to: FileText; places: Place[] }) => followPlaces(from, to, places),
  READER,
);

/** Undefined if the workbook cannot be read. */
export const findCellJob = new Job(
  "search for a cell",
  async ({ blob, cell }: { blob: Buffer; cell: string }, source: LargeFiles) => {
    const bytes = await officeBytes(blob, source);
    return bytes && (await office()).workbookCell(bytes, cell);
  },
  READER,
);

/** For the cells of a workbook, or the slides of a deck. */
export const followOfficeJob = new Job(
  "placing of comments in an Office file",
  async ({ from, to, places }: { from: Buffer; to: Buffer; places: Place[] }, source: LargeFiles) => {
    const [before, after] = [await officeBytes(from, source), await officeBytes(to, source)];
    return before && after ? (await office()).followOfficePlaces(before, after, places) : [];
  },
  READER,
);
