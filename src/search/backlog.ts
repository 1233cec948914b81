import type { Documents } from "../documents/documents.ts";
import type { Document } from "../documents/sources.ts";
import type { Project } from "../service/project.ts";
import { ProjectView } from "../service/read/view.ts";
import type { Head } from "../storage/ledger/ledger.ts";
import {
  batchesSince,
  contentsOfDocuments,
  contentsOfFiles,
  isPresent,
  type PathContent,
} from "./contents.ts";

/** A query indexes less than this in a moment, so it is not worth a process, or competing with writers. */
const MUCH = { files: 1000, bytes: 2 * 2 ** 20 };
/** The most that a new version of a file counts for. Else each append to a long log would have it indexed. */
const EDIT_BYTES = MUCH.bytes / 8;

export function mayHoldMuch({ usage }: Head): boolean {
  return usage.files >= MUCH.files || usage.treeBytes + usage.lfsBytes >= MUCH.bytes;
}

/** Measures the text that has come to a project since it was last indexed in the background. */
export class Backlog {
  private readonly changed = new Map<string, { bytes: number; isEdit: boolean }>();

  /** `awaited` are the documents whose parse had not finished at `head`. Without a head, all is new. */
  constructor(
    private readonly documents: Documents,
    private head?: Pick<Head, "epoch" | "seq">,
    private awaited: Document[] = [],
  ) {}

  /** Whether `isMuch` would have nothing new to read. It has then said no. */
  isMeasuredAt({ epoch, seq }: Head): boolean {
    return this.head?.epoch === epoch && this.head.seq === seq && this.awaited.length === 0;
  }

  isEmptyAt(head: Head): boolean {
    return this.isMeasuredAt(head) && this.changed.size === 0;
  }

  /** Reads only what has changed since the last call. */
  async isMuch(project: Project, head: Head): Promise<boolean> {
    const { documents } = this;
    const since = this.head ?? { epoch: head.epoch, seq: 0 };
    if (since.epoch !== head.epoch || this.awaited.length >= MUCH.files) return true;
    const view = new ProjectView({ project }, head);
    const awaited = new Map(this.awaited.map((document) => [document.path, document]));
    const contents: PathContent[] = [];
    for await (const batch of batchesSince(view, since.seq)) {
      for (const { path, before } of batch) {
        // Asking about a version that has been replaced would have it parsed.
        awaited.delete(path);
        this.changed.set(path, { bytes: 0, isEdit: this.changed.get(path)?.isEdit ?? before !== undefined });
      }
      if (this.changed.size >= MUCH.files) return true;
      contents.push(...(await contentsOfFiles(view, documents, batch.filter(isPresent))));
    }
    contents.push(...(await contentsOfDocuments(project, documents, [...awaited.values()])));
    for (const { path, text } of contents) {
      const bytes = text ? (text.size ?? (await view.blobFacts(text.key)).size) : 0;
      this.changed.set(path, { isEdit: false, ...this.changed.get(path), bytes });
    }
    if (this.bytes() >= MUCH.bytes) return true;
    this.head = head;
    this.awaited = contents.flatMap(({ document, isAwaited }) => (isAwaited && document) || []);
    return false;
  }

  private bytes(): number {
    let sum = 0;
    for (const { bytes, isEdit } of this.changed.values())
      sum += isEdit ? Math.min(bytes, EDIT_BYTES) : bytes;
    return sum;
  }
}
