import pLimit from "p-limit";
import { Job } from "../../jobs/job.ts";
import { type Replacement, replaceExact } from "../../merge/edit/replace.ts";
import type { Rebased } from "../../merge/files/rebase.ts";
import { pickChanged, type Sides } from "../../merge/sides.ts";
import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { CairnError, type Clash, type Conflict, fallBackTo } from "../../model/errors.ts";
import type { Version } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import type { Draft } from "./draft.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

interface MadeReplacement {
  base: string;
  mine: string;
  replacement: Replacement;
  modes: { base: string; mine: string };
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
  ) {}

  /** The edited file. */
  make(path: string, version: Version, replacement: Replacement, mode: string): Promise<Version> {
    const edit = async () => {
      const base = await this.content.editable(path, await this.blobs.read(version.oid));
      // A worker is needed only to search for a near match, or for a long text that may hold very many matches.
      const isQuick = base.length < MAX_QUICK_CHARS && base.includes(replacement.old);
      const mine = isQuick
        ? replaceExact(base, replacement)
        : await replaceJob.run(this.content.project.cell.pool, [base, replacement]);
      this.chars += base.length + mine.length;
      if (this.chars > MAX_CHANGE_BYTES)
        throw new CairnError("invalid", TOO_MUCH, { hint: "Split it into several changes." });
      this.made.set(path, { base, mine, replacement, modes: { base: version.mode, mine: mode } });
      return { mode, oid: this.blobs.write(await this.content.toBlob(path, Buffer.from(mine))) };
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

  private async atHead(
    { path, clashes, moreClashes, movedTo = path }: Conflict,
    head?: Version,
  ): Promise<Version | undefined> {
    const made = this.made.get(path);
    if (!made || !head || !clashes?.length || moreClashes) return undefined;
    const blob = await this.blobs.read(head.oid);
    const theirs = await this.content.editable(movedTo, blob).catch(fallBackTo(undefined, "invalid"));
    if (theirs === undefined) return undefined;
    const { base, mine, replacement, modes } = made;
    const text = await replaceAtHeadJob
      .run(this.content.project.cell.pool, [movedTo, { base, theirs, mine }, replacement, clashes])
      .catch(fallBackTo(undefined, "contract"));
    if (text === undefined) return undefined;
    return { mode: pickChanged({ ...modes, theirs: head.mode }), oid: this.blobs.write(Buffer.from(text)) };
  }
}

export const replaceJob = new Job("replacement", (input: [text: string, Replacement]) =>
  replaceExact(...input),
);

export const replaceAtHeadJob = new Job(
  "merge of a replacement",
  async (input: [path: string, Sides<string>, Replacement, Clash[]]) =>
    (await import("../../merge/replace-at-head.ts")).replaceAtHead(...input),
);
