import { MAX_CHANGE_BYTES } from "../../model/change.ts";
import { CairnError } from "../../model/errors.ts";
import { type Replacement, replaceExact } from "../../model/replace.ts";
import type { Version } from "../../model/version.ts";
import type { ContentStore } from "./content.ts";
import type { StagedBlobs } from "./staged-blobs.ts";

/** One change's `replace` entries. Each is made in the file as its writer read it, and merged like any edit. */
export class Replacements {
  private readonly content: ContentStore;
  private readonly blobs: StagedBlobs;
  private last: Promise<unknown> = Promise.resolve();
  private chars = 0;

  constructor(content: ContentStore, blobs: StagedBlobs) {
    this.content = content;
    this.blobs = blobs;
  }

  /** The edited file. They take turns, so that the first refusal spares the work of the rest. */
  make(path: string, version: Version, replacement: Replacement, mode: string): Promise<Version> {
    const edited = this.last.then(async () => {
      const base = await this.content.editable(path, await this.blobs.read(version.oid));
      const mine = replaceExact(base, replacement);
      this.chars += base.length + mine.length;
      if (this.chars > MAX_CHANGE_BYTES) throw tooMuch();
      return { mode, oid: this.blobs.write(await this.content.toBlob(path, Buffer.from(mine))) };
    });
    this.last = edited;
    return edited;
  }
}

function tooMuch(): CairnError {
  return new CairnError(
    "invalid",
    "The files that this change replaces text in are over 256 MiB, before and after.",
    {
      hint: "Split it into several changes.",
    },
  );
}
