import { groupBy } from "../../collections/group-by.ts";
import { isMeantAsLargeFile, type PointerHolder, quotedPointer } from "../../model/edited-pointer.ts";
import { formatPointer } from "../../model/pointer.ts";
import { blobId, type Difference } from "../../model/version.ts";
import type { ContentIntake } from "../content/intake.ts";
import type { Draft } from "./draft.ts";

/** Spots a pointer that one change has edited and put under another name. */
export class EditedPointers {
  private readonly differences: Difference[];
  private readonly draft: Draft;
  private readonly content: ContentIntake;
  private holdersByBlob?: Promise<Map<string | undefined, PointerHolder[]>>;

  /** `draft` holds the differences already. */
  constructor({
    differences,
    draft,
    content,
  }: { differences: Difference[]; draft: Draft; content: ContentIntake }) {
    this.differences = differences;
    this.draft = draft;
    this.content = content;
  }

  /** The whole tree is read only for a text that quotes a large file of this very project. */
  async includes(path: string, bytes: Buffer): Promise<boolean> {
    const pointer = quotedPointer(bytes);
    if (!pointer) return false;
    if (!(await this.content.sampleIfHeld(pointer))) return isMeantAsLargeFile(path, []);
    this.holdersByBlob ??= this.findHolders();
    return isMeantAsLargeFile(path, (await this.holdersByBlob).get(blobId(formatPointer(pointer))) ?? []);
  }

  private async findHolders() {
    const { draft, differences } = this;
    const kept = (await draft.allPaths()).map((path) => ({
      path,
      isGone: false,
      oid: draft.file(path)?.oid,
    }));
    const changed = differences.map(({ path, before, after }) => ({
      path,
      isGone: !after,
      oid: before?.oid,
    }));
    return groupBy([...kept, ...changed], ({ oid }) => oid);
  }
}
