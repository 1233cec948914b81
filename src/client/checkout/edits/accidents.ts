import { type Marker, markersIn, newMarkers } from "../../../merge/files/markers.ts";
import { contractError, damagedPointer } from "../../../model/contract.ts";
import type { Violation } from "../../../model/errors.ts";
import { parsePointer } from "../../../model/pointer.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import { describeMarker, markersOfFile } from "../../folder/local-edit.ts";
import type { Workspace } from "../state/workspace.ts";
import { isEditedPointer } from "./edited-pointer.ts";
import { packedPointers } from "./packed-pointers.ts";

const HINTS: Record<string, string> = {
  "conflict-markers":
    "Keep what is meant at each conflict and delete the marker lines. If they belong there, name the file: `cairn submit -m MESSAGE PATH`.",
  "packed-pointer":
    "Run `cairn download PATH` for each packed file, even if it is deleted, and pack them again. To save the archive as it is, name it alone: `cairn submit -m MESSAGE ARCHIVE`.",
};

/** Refuses edits that are almost surely accidents: conflict markers, edited pointers, and archives of pointers. */
export async function refuseAccidents(
  workspace: Workspace,
  edits: LocalEdit[],
  named: string[],
): Promise<void> {
  const violations = await findAccidents(workspace, edits, named);
  if (violations[0]) throw contractError(violations, HINTS[violations[0].rule]);
}

/** Markers and archives count as intended in a file that is `named`. */
export async function findAccidents(
  workspace: Workspace,
  edits: LocalEdit[],
  named: string[],
): Promise<Violation[]> {
  const isNamed = new Set(named);
  const violations: Violation[] = [];
  const deleted = edits.filter(({ mine }) => !mine);
  let inDeleted: Promise<Marker[]> | undefined;
  const markersBefore = (edit: LocalEdit) => {
    if (edit.base) return markersInBases(workspace, [edit], { fetch: true });
    // A new file may be a deleted one that has moved.
    inDeleted ??= markersInBases(workspace, deleted);
    return inDeleted;
  };
  for (const edit of edits) {
    const { path, mine } = edit;
    if (!mine) continue;
    if (await isEditedPointer(workspace, path, mine)) violations.push(damagedPointer(path));
    const markers = isNamed.has(path) ? [] : markersOfFile(workspace.root, path, mine);
    const marker = markers.length > 0 && newMarkers(markers, await markersBefore(edit))[0];
    if (marker && workspace.index.pathsOf(mine.version.oid).length === 0)
      violations.push({ path, line: marker.line, rule: "conflict-markers", detail: describeMarker(marker) });
  }
  return [...violations, ...(await packedPointers(workspace, edits, isNamed))];
}

/** The markers in the bases of `edits`. A large base is read only with `fetch`. */
async function markersInBases(
  { blobs }: Workspace,
  edits: LocalEdit[],
  { fetch = false } = {},
): Promise<Marker[]> {
  const found: Marker[][] = [];
  for (const { base } of edits) {
    const blob = base && (await blobs.read(base.oid));
    const pointer = blob && fetch && parsePointer(blob);
    const bytes = pointer ? await blobs.readLarge(pointer) : blob;
    if (bytes) found.push(markersIn(bytes));
  }
  return found.flat();
}
