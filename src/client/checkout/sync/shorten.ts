import { MissingObject } from "../../../git/object-reader.ts";
import {
  expand,
  type Kept,
  MAX_KEPT_BYTES,
  MIN_SHORTENED_BYTES,
  shorten,
} from "../../../merge/diff/shortened.ts";
import type { FileChange } from "../../../model/schemas/changes.ts";
import { blobId } from "../../../model/version.ts";
import type { LocalEdit } from "../../folder/local-edit.ts";
import type { Workspace } from "../state/workspace.ts";

/** Gives a function that leaves out of a long text what its base, which the server has, begins and ends with. */
export function shortener({ blobs, paths }: Workspace, edits: LocalEdit[]) {
  const isLong = ({ base, mine }: LocalEdit) =>
    base && mine && !mine.large && mine.stats.size >= MIN_SHORTENED_BYTES;
  const long = new Map(edits.filter(isLong).map((edit) => [edit.path, edit as Required<LocalEdit>]));
  let room = MAX_KEPT_BYTES;
  return async (file: FileChange): Promise<FileChange> => {
    const { base, mine } = (!paths.bases.has(file.path) && long.get(file.path)) || {};
    if (!base || !mine || mine.stats.size > room) return file;
    const before = await blobs.read(base.oid).catch(() => undefined);
    const short = before && blobId(before) === base.oid && shorten(before, mine.blob);
    if (!short) return file;
    room -= short.kept.start + short.kept.end;
    const keeps = { ...short.kept, blob: mine.version.oid };
    return { ...file, text: undefined, base64: short.middle.toString("base64"), keeps };
  };
}

/** The blob `oid`, from its middle and the blob `before`. */
export async function expanded(
  { blobs }: Workspace,
  before: string,
  kept: Kept,
  middle: Buffer,
  oid: string,
) {
  const bytes = expand(await blobs.read(before), kept, middle, oid);
  // This has the checkout fetch its objects again.
  if (!bytes) throw new MissingObject(`The Git object ${before} is damaged.`);
  return bytes;
}
