import { type Marker, markersIn, newMarkers } from "../../../merge/files/markers.ts";
import { contractError, damagedPointer } from "../../../model/contract.ts";
import type { Violation } from "../../../model/errors.ts";
import { parsePointer } from "../../../model/pointer.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import { describeMarker, markersOfFile } from "../../folder/new-markers.ts";
import type { Workspace } from "../state/workspace.ts";
import { isEditedPointer } from "./edited-pointer.ts";
import { packedPointers } from "./packed-pointers.ts";

const HINTS: Record<string, string> = {
  "conflict-markers":
    "Keep what is meant at each conflict and delete the marker lines. If they belong there, name the file: `cairn submit -m MESSAGE PATH`.",
  "packed-pointer":
    "Run `cairn download PATH` for each packed file, even if it is deleted, and pack them again. To save the archive as it is, name it alone: `cairn submit -m MESSAGE ARCHIVE`.",
};

/** Refuses the edits that a tool has left and no writer can have meant. */
export async function requireWork(workspace: Workspace, edits: LocalEdit[], named: string[]): Promise<void> {
  const violations = await notWork(workspace, edits, named);
  if (violations[0]) throw contractError(violations, HINTS[violations[0].rule]);
}

/** Markers and archives in a file that is `named` are meant. */
export async function notWork(
  workspace: Workspace,
  edits: LocalEdit[],
  named: string[],
): Promise<Violation[]> {
  const isNamed = new Set(named);
  const violations: Violation[] = [];
  const held = new HeldMarkers(workspace, edits);
  for (const edit of edits) {
    const { path, mine } = edit;
    if (!mine) continue;
    if (await isEditedPointer(workspace, path, mine)) violations.push(damagedPointer(path));
    const markers = isNamed.has(path) ? [] : markersOfFile(workspace.root, path, mine);
    const marker = markers.length > 0 && newMarkers(markers, await held.before(edit))[0];
    if (marker && workspace.index.pathsOf(mine.version.oid).length === 0)
      violations.push({ path, line: marker.line, rule: "conflict-markers", detail: describeMarker(marker) });
  }
  return [...violations, ...(await packedPointers(workspace, edits, isNamed))];
}

/** The markers that the project holds already. */
class HeldMarkers {
  private readonly workspace: Workspace;
  private readonly edits: LocalEdit[];
  private inDeleted?: Marker[];

  constructor(workspace: Workspace, edits: LocalEdit[]) {
    this.workspace = workspace;
    this.edits = edits;
  }

  /** A new file may be a deleted one that has moved. */
  async before(edit: LocalEdit): Promise<Marker[]> {
    if (edit.base) return this.inBases([edit], { fetch: true });
    this.inDeleted ??= await this.inBases(this.edits.filter(({ mine }) => !mine));
    return this.inDeleted;
  }

  private async inBases(edits: LocalEdit[], { fetch = false } = {}): Promise<Marker[]> {
    const { blobs } = this.workspace;
    const found: Marker[][] = [];
    for (const { base } of edits) {
      const blob = base && (await blobs.read(base.oid));
      const pointer = blob && fetch && parsePointer(blob);
      const bytes = pointer ? await blobs.readLarge(pointer) : blob;
      if (bytes) found.push(markersIn(bytes));
    }
    return found.flat();
  }
}
