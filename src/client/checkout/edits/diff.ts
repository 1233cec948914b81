import { type DiffBounds, type DiffSource, diffPage, NOT_SUBMITTED } from "../../../merge/diff/diff.ts";
import { withRenames } from "../../../merge/diff/renames.ts";
import { ownAttributes } from "../../../merge/files/rebase-edits.ts";
import { MAX_TEXT_BYTES } from "../../../merge/large/limits.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { BINARY_EXTENSIONS } from "../../../model/content.ts";
import { CairnError, fallBackTo } from "../../../model/errors.ts";
import { extensionOf } from "../../../model/paths.ts";
import { type Pointer, parsePointer } from "../../../model/pointer.ts";
import type { Diff } from "../../../model/schemas/diff.ts";
import { isTextStart } from "../../../model/secrets.ts";
import type { Difference, Version } from "../../../model/version.ts";
import { statInside } from "../../folder/disk.ts";
import type { Workspace } from "../state/workspace.ts";
import { scanToSave } from "./left-out-moves.ts";

/** What a submit would save, each file against the version that it was edited from. */
export async function localDiff(workspace: Workspace, bounds: DiffBounds): Promise<Diff> {
  const { blobs, root, state } = workspace;
  const differences: Difference[] = [];
  const ofText = new Set<string>();
  for (const { path, base, mine } of (await scanToSave(workspace)).edits) {
    if (mine) blobs.remember(mine.version.oid, mine.blob);
    if (
      mine &&
      !parsePointer(mine.start) &&
      isTextStart(mine.start) &&
      !BINARY_EXTENSIONS.has(extensionOf(path))
    )
      ofText.add(path);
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
      const isText = ofText.has(path) && pointer.size <= MAX_TEXT_BYTES;
      const text = isText && (await readLarge(pointer));
      return text && isTextStart(text) ? { compared: "content", text } : NOT_SUBMITTED;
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
