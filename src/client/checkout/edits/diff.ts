import {
  type DiffBounds,
  type DiffSource,
  diffPage,
  MAX_TEXT_BYTES,
  NOT_SUBMITTED,
} from "../../../merge/diff/diff.ts";
import { withRenames } from "../../../merge/diff/renames.ts";
import { ownAttributes } from "../../../merge/files/rebase-edits.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { utf16Of } from "../../../model/encoding.ts";
import { CairnError, fallBackTo } from "../../../model/errors.ts";
import type { Pointer } from "../../../model/pointer.ts";
import type { Diff } from "../../../model/schemas/diff.ts";
import type { Difference, Version } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { scanToSave } from "./left-out-moves.ts";

/** What a submit would save, each file against the version that it was edited from. */
export async function localDiff(workspace: Workspace, bounds: DiffBounds): Promise<Diff> {
  const { blobs, root, state } = workspace;
  const differences: Difference[] = [];
  const inUtf16 = new Set<string>();
  for (const { path, base, mine } of (await scanToSave(workspace)).edits) {
    if (mine) blobs.remember(mine.version.oid, mine.blob);
    if (mine?.large && mine.large.size <= MAX_TEXT_BYTES && utf16Of(mine.start)) inUtf16.add(path);
    const own = (version?: Version) => (path === ATTRIBUTES ? ownAttributes(version, blobs) : version);
    differences.push({ path, before: await own(base), after: await own(mine?.version) });
  }
  // The earlier version comes from the server, without which the other files can still be compared.
  const readLarge = (pointer: Pointer) =>
    blobs.readLarge(pointer).catch(fallBackTo(undefined, "unavailable", "unauthorized"));
  const source: DiffSource = {
    read: (oid) => blobs.read(oid),
    readLarge,
    async large(path, pointer) {
      const isText = inUtf16.has(path) && pointer.size <= MAX_TEXT_BYTES;
      const text = isText && (await readLarge(pointer));
      return text ? { compared: "content", text } : NOT_SUBMITTED;
    },
  };
  const page = await diffPage(await withRenames(differences, blobs), source, bounds);
  if (page.total === 0 && bounds.path && !statInside(root, bounds.path)) {
    throw new CairnError("not-found", `There is no file or folder ${JSON.stringify(bounds.path)}.`, {
      hint: "Run `cairn status` to see what has changed.",
    });
  }
  return { from: state.head.seq, ...page };
}
