import { z } from "zod";
import { Actor, Base64, Count, Seq, Sha256, Text, Time } from "./fields.ts";

/** The `Cairn-Seq` header is text, and may be passed on as it came. */
const Base = z.union([Seq, Count], "must be a seq");

const ACTIONS = ["text", "base64", "append", "replace", "delete", "from", "lfs", "symlink"] as const;

export const Replacement = z.strictObject({ old: Text.min(1), new: Text, all: z.boolean().optional() });

export const LargeFile = z.strictObject({ oid: Sha256, size: z.int().min(0) });

export const OriginalBlob = z.strictObject({
  base64: Base64,
  mode: z.string().regex(/^(100644|100755|120000)$/),
});

export const FileChange = z
  .strictObject({
    path: z.string().max(8192),
    text: Text.optional().describe("The whole new content"),
    base64: Base64.optional().describe("The whole new content, as bytes"),
    keeps: z
      .strictObject({ start: z.int().min(0), end: z.int().min(0), blob: z.string().regex(/^[0-9a-f]{40}$/) })
      .optional()
      .describe(
        "For checkouts: `base64` goes between this many first and last bytes of the file's Git blob at its base, which gives the blob with this id",
      ),
    append: Text.optional().describe(
      "Text to add at the end, in the file's encoding; creates the file and needs no base",
    ),
    replace: Replacement.optional().describe(
      "Replaces exact text, which must occur once at the base unless `all` is set",
    ),
    delete: z.literal(true).optional(),
    from: z.string().max(8192).optional().describe("Moves that file here"),
    lfs: LargeFile.optional().describe("An uploaded large file"),
    symlink: Text.optional().describe("Makes a symbolic link to this target"),
    executable: z.boolean().optional().describe("By default the file keeps its mode"),
    base: Base.optional().describe("The seq that this file was read at, if not the change's base"),
    original: OriginalBlob.nullable()
      .optional()
      .describe("In place of a base: the blob that the edit started from, or null for no file"),
    create: z.boolean().optional().describe("A conflict if the path exists, even with the same bytes"),
    overwrite: z.boolean().optional().describe("Replaces or deletes whatever is there"),
    ifUnchanged: z
      .boolean()
      .optional()
      .describe("Answers `stale-base`, and never merges, if this file has changed since its base"),
  })
  .refine(
    (file) => ACTIONS.filter((action) => file[action] !== undefined).length === 1,
    `needs exactly one of ${ACTIONS.join(", ")}`,
  )
  .refine((file) => !file.keeps || file.base64 !== undefined, "`keeps` needs base64")
  .refine(
    (file) => !(file.create && (file.delete || file.replace || file.overwrite || file.original)),
    "`create` does not go with delete, replace, overwrite or original",
  );
export type FileChange = z.infer<typeof FileChange>;

export const Message = Text.max(64 * 1024)
  .regex(/\S/, "must not be empty")
  .refine((text) => !text.includes("\0"), "has a NUL");

export const RunId = z.string().regex(/^[\w.:-]{1,64}$/, "must be up to 64 letters, digits or . : _ -");

export const MAX_FILES_PER_CHANGE = 500_000;

export const ChangeSet = z
  .strictObject({
    message: Message,
    base: Base.optional().describe("The seq that the files were read at"),
    strict: z.boolean().optional().describe("Refuses a stale base instead of merging"),
    run: RunId.optional().describe("Groups changes so that they can be undone together"),
    propose: z.boolean().optional().describe("Makes it a proposal, which waits for a person"),
    revises: z
      .string()
      .max(64)
      .optional()
      .describe("With `propose`: the id of one's open proposal, which this replaces whole"),
    revision: z
      .int()
      .min(1)
      .optional()
      .describe("With `revises`: answers `stale-base` unless it is at this revision"),
    keep: z
      .boolean()
      .optional()
      .describe("With `propose`: stores work that is in conflict, or that only others may write"),
    files: z.array(FileChange).min(1).max(MAX_FILES_PER_CHANGE),
  })
  .refine(
    ({ propose, revises, revision, keep }) => propose || !(revises !== undefined || revision || keep),
    "`revises`, `revision` and `keep` need `propose`",
  );
export type ChangeSet = z.infer<typeof ChangeSet>;

export const MergedWith = z.object({ path: z.string(), actors: z.array(z.string()) });
export type MergedWith = z.infer<typeof MergedWith>;

export const Receipt = z.object({
  seq: Seq.describe("The new change, or the head when there was nothing to do"),
  commit: z.string().nullable(),
  paths: z.array(z.string()).describe("What changed; empty when there was nothing to do"),
  merged: z.array(z.string()).describe("Paths that now also hold someone else's edits"),
  mergedWith: z.array(MergedWith),
});
export type Receipt = z.infer<typeof Receipt>;

export const Change = z.object({
  seq: Seq,
  commit: z.string(),
  actor: Actor,
  run: z.string().nullable(),
  time: Time,
  message: z.string(),
  paths: z.array(z.string()),
  undoes: z.array(Seq).optional().describe("The changes that it took back"),
  proposal: z.string().optional().describe("The proposal that it was"),
  acceptedBy: Actor.optional().describe("The person who accepted that proposal"),
});
export type Change = z.infer<typeof Change>;

export const ChangePage = z.object({
  changes: z.array(Change),
  head: Seq,
  next: Seq.optional().describe("Pass as `since` for the rest"),
});
export type ChangePage = z.infer<typeof ChangePage>;

export const Cursor = z.strictObject({ seq: Seq });
