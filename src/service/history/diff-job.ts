import { Job } from "../../jobs/job.ts";
import { type Comparable, compareFiles, type DiffBounds, type DiffSource } from "../../merge/diff/diff.ts";
import { listOfficeEdits } from "../../merge/diff/office-edits.ts";
import type { FileDifference } from "../../merge/diff/renames.ts";
import type { Pointer } from "../../model/pointer.ts";
import { inPieces, type ReadRange } from "../content/read-in-pieces.ts";

/** With `isOwnText`, the text is the file's bytes, which the job reads by itself. */
export type StoredText = Comparable & { isOwnText?: boolean };

export type StoredSource = {
  read: DiffSource["read"];
  large(path: string, pointer: Pointer): Promise<StoredText>;
  readLarge: ReadRange;
  /** Throws if the file is damaged. */
  readText(path: string, pointer: Pointer, length: number, start: number): Promise<Buffer>;
};

export const diffJob = new Job(
  "diff",
  ([page, bounds]: [FileDifference[], DiffBounds], { read, large, readText }: StoredSource) => {
    const withText = async (path: string, pointer: Pointer): Promise<Comparable> => {
      const { isOwnText, ...found } = await large(path, pointer);
      if (!isOwnText) return found;
      const readOwn = inPieces((file, length = 0, start = 0) => readText(path, file, length, start));
      return { ...found, text: await readOwn(pointer) };
    };
    return compareFiles(page, { read, large: withText }, bounds);
  },
  { isReader: true },
);

export const officeEditsJob = new Job(
  "comparison of an Office file",
  ([file, maxBytes]: [FileDifference, number], { read, readLarge }: StoredSource) =>
    listOfficeEdits(file, { read, readLarge: inPieces(readLarge) }, maxBytes),
  { isReader: true },
);
