import pLimit from "p-limit";
import { getOrInsert } from "../../collections/get-or-insert.ts";
import { Job } from "../../jobs/job.ts";
import { cannotEdit, NOT_UTF8, type Replacement, replaceExact } from "../../merge/edit/replace.ts";
import type { Rebased } from "../../merge/files/rebase.ts";
import { MAX_TEXT_BYTES, MAX_TEXT_MIB } from "../../merge/large/limits.ts";
import { replaceLarge } from "../../merge/large/replace-large.ts";
import { type SplicedFile, spliced } from "../../merge/large/splice.ts";
import { pickChanged, type Sides } from "../../merge/sides.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { isBinary } from "../../model/content.ts";
import { CairnError, type Clash, type Conflict, fallBackTo } from "../../model/errors.ts";
import { type Pointer, parsePointer } from "../../model/pointer.ts";
import type { Version } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import { inPieces, type ReadRange } from "../content/read-in-pieces.ts";
import { sizeOf } from "../content/staged-file.ts";
import type { Draft } from "./draft.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

interface MadeReplacement {
  base: Version;
  mine: Version;
  replacement: Replacement;
}

const MAX_QUICK_CHARS = 256 * 1024;
const TOO_MUCH = "The files that this change replaces text in are over 256 MiB, before and after.";

/** One change's `replace` entries. Each is made in the file as its writer read it, and merged like any edit. */
export class Replacements {
  private readonly made = new Map<string, MadeReplacement>();
  private readonly oneAtATime = pLimit(1);
  private chars = 0;

  constructor(
    private readonly content: ContentIntake,
    private readonly blobs: StagedBlobs,
    private readonly inLarge = new Map<string, Promise<SplicedFile>>(),
  ) {}

  /** The edited file. */
  make(path: string, version: Version, replacement: Replacement, mode: string): Promise<Version> {
    const edit = async () => {
      const blob = await this.blobs.read(version.oid);
      const pointer = parsePointer(blob);
      const edited =
        pointer && pointer.size > MAX_QUICK_CHARS
          ? await this.inLargeFile(path, pointer, replacement)
          : await this.inText(path, blob, replacement);
      const mine = { mode, oid: this.blobs.write(edited) };
      this.made.set(path, { base: version, mine, replacement });
      return mine;
    };
    return this.oneAtATime(() =>
      edit().catch((error) => {
        // The change is refused, so the rest need not be made.
        this.oneAtATime.clearQueue();
        throw error;
      }),
    );
  }

  /** Settles the conflicts in which the others changed only what surrounds the replaced text. */
  async settle(rebased: Rebased, draft: Draft): Promise<void> {
    const unsettled: Conflict[] = [];
    for (const conflict of rebased.conflicts) {
      const path = conflict.movedTo ?? conflict.path;
      const version = await this.atHead(conflict, draft.file(path));
      if (version) {
        rebased.files.set(path, version);
        rebased.merged.push(path);
      } else unsettled.push(conflict);
    }
    rebased.conflicts = unsettled;
  }

  private async inText(path: string, blob: Buffer, replacement: Replacement): Promise<Buffer> {
    const base = await this.content.editable(path, blob);
    // A worker is needed only to search for a near match, or for a long text that may hold very many matches.
    const isQuick = base.length < MAX_QUICK_CHARS && base.includes(replacement.old);
    const mine = isQuick
      ? replaceExact(base, replacement)
      : await replaceJob.run(this.content.project.cell.pool, [base, replacement]);
    this.hold(base.length + mine.length);
    return this.content.toBlob(path, Buffer.from(mine));
  }

  private async inLargeFile(path: string, pointer: Pointer, replacement: Replacement): Promise<Buffer> {
    const { content } = this;
    if (pointer.size > MAX_TEXT_BYTES) throw cannotEdit(path, `is over ${MAX_TEXT_MIB} MiB`);
    if (isBinary(await content.sample({ ...pointer, path }))) throw cannotEdit(path, NOT_UTF8);
    const read = (_: Pointer, length = 0, start = 0) =>
      content.readRange({ ...pointer, path }, start, length);
    const file = await getOrInsert(this.inLarge, `${path} ${pointer.oid}`, () =>
      replaceLargeJob.runInWorker(content.project.cell.pool, [path, pointer, replacement], { read }),
    );
    this.hold(sizeOf(file.parts.filter(Buffer.isBuffer)));
    return content.blobOfParts(path, file);
  }

  private hold(chars: number): void {
    this.chars += chars;
    if (this.chars > MAX_CHANGE_BYTES)
      throw new CairnError("invalid", TOO_MUCH, { hint: "Split it into several changes." });
  }

  private async atHead(
    { path, clashes, moreClashes, movedTo = path }: Conflict,
    head?: Version,
  ): Promise<Version | undefined> {
    const made = this.made.get(path);
    if (!made || !head || !clashes?.length || moreClashes) return undefined;
    const textOf = async ({ oid }: Version) =>
      this.content.editable(movedTo, await this.blobs.read(oid)).catch(fallBackTo(undefined, "invalid"));
    const [base, theirs, mine] = [await textOf(made.base), await textOf(head), await textOf(made.mine)];
    if (base === undefined || theirs === undefined || mine === undefined) return undefined;
    const text = await replaceAtHeadJob
      .run(this.content.project.cell.pool, [movedTo, { base, theirs, mine }, made.replacement, clashes])
      .catch(fallBackTo(undefined, "contract"));
    if (text === undefined) return undefined;
    const mode = pickChanged({ base: made.base.mode, theirs: head.mode, mine: made.mine.mode });
    return { mode, oid: this.blobs.write(Buffer.from(text)) };
  }
}

export const replaceLargeJob = new Job(
  "replacement in a large file",
  async ([path, file, replacement]: [string, Pointer, Replacement], { read }: { read: ReadRange }) => {
    const bytes = (await inPieces(read)(file)) as Buffer;
    return spliced(replaceLarge(path, bytes, replacement), [{ file, bytes }]);
  },
);

export const replaceJob = new Job("replacement", (input: [text: string, Replacement]) =>
  replaceExact(...input),
);

export const replaceAtHeadJob = new Job(
  "merge of a replacement",
  async (input: [path: string, Sides<string>, Replacement, Clash[]]) =>
    (await import("../../merge/replace-at-head.ts")).replaceAtHead(...input),
);
