import { WHOLE_FILE } from "../../../merge/engine/location.ts";
import { ATTRIBUTES } from "../../../model/attributes.ts";
import { shortened } from "../../../model/clashes.ts";
import { parsePointer } from "../../../model/pointer.ts";
import { sameVersion, type Version } from "../../../model/version.ts";
import type { LocalFile } from "../../folder/local-file.ts";
import { mergeOne } from "../conflicts/merge-one.ts";
import type { OldBufferCheck, Workspace } from "../state/workspace.ts";
import type { SyncPlan } from "../sync/plan.ts";
import { type FileHistory, type Replaced, ReplacedFiles } from "./replaced-files.ts";
import { distanceFrom, hasNewLine, originOf } from "./save-origin.ts";

/** For this long after a sync, a save is a conflict if it could come from either the older or the newer version. */
const DOUBT_MS = 12 * 3600 * 1000;
const REASON =
  "This save would take back a change that was brought in. An editor may have had the older version open.";

/** Keeps an editor that saves its old buffer from taking back what a sync has brought since it read the file. */
export class OldBuffers implements OldBufferCheck {
  private readonly files: ReplacedFiles;

  private constructor(
    private readonly workspace: Workspace,
    private readonly isWatched: boolean,
  ) {
    this.files = new ReplacedFiles(workspace);
  }

  /** A file whose conflict has been resolved since the last command holds what the writer chose, and is not checked again. */
  static async open(workspace: Workspace, { isWatched }: { isWatched: boolean }): Promise<OldBuffers> {
    const buffers = new OldBuffers(workspace, isWatched);
    for (const [path, history] of buffers.files.histories) {
      if (!history.isInConflict || buffers.isInConflict(path)) continue;
      const file = await workspace.read(path);
      if (typeof file === "string") continue;
      const isSeen = !sameVersion(file?.version, workspace.baseOf(path));
      Object.assign(history, { isInConflict: false, accepted: file?.version.oid, isSeen });
      buffers.files.save();
    }
    return buffers;
  }

  beforeSync({ writes, conflicts }: SyncPlan, found: ReadonlyMap<string, LocalFile>): void {
    const notes = [
      ...Array.from(writes, ([path, version]) => [path, { accepted: version?.oid }] as const),
      ...conflicts.map(({ path }) => [path, { isInConflict: true }] as const),
    ].filter(([path]) => found.has(path) && path !== ATTRIBUTES);
    for (const [path, fields] of notes) {
      if (this.isWatched) this.files.add(path, found.get(path) as LocalFile, fields);
      else Object.assign(this.files.histories.get(path) ?? {}, fields);
    }
    if (notes.length > 0) this.files.save();
  }

  async review(path: string, mine: LocalFile): Promise<void> {
    const { workspace } = this;
    const history = this.files.histories.get(path);
    const base = workspace.baseOf(path);
    if (!history || [history.accepted, base?.oid].includes(mine.version.oid) || this.isInConflict(path))
      return;
    const isOlder = (one: Replaced) =>
      sameVersion(one.version, base) || (one.base && sameVersion(one.base, base));
    // The edit is merged from an older version already.
    if (workspace.paths.bases.has(path) && history.replaced.some(isOlder)) return;
    const source = await this.sourceOf(path, mine, history);
    if (source === "unclear") await this.openConflict(path, mine);
    else if (source) workspace.setBase(path, source.base);
    Object.assign(history, source ? { isInConflict: source === "unclear" } : { isSeen: true });
    this.files.save();
    if (source) await workspace.saveState();
  }

  /** The older version to merge a save from. Undefined if it was made from the newest. */
  private async sourceOf(
    path: string,
    mine: LocalFile,
    { replaced, isSeen }: FileHistory,
  ): Promise<{ base: Version | undefined } | "unclear" | undefined> {
    const { blobs } = this.workspace;
    // A save without an edit and a deliberate revert are the same bytes.
    if (replaced.some(({ version }) => version.oid === mine.version.oid)) return "unclear";
    const base = this.workspace.baseOf(path);
    const [last, newer] = [replaced.at(-1) as Replaced, await this.textOf(base)];
    const lastText = await this.textOf(last.version);
    if (mine.large || !newer || !lastText)
      return last.wasOpen && !isSeen && !lastText ? this.baseFor(last) : undefined;
    if (hasNewLine(mine.blob, lastText, newer)) return undefined;

    const distanceTo = distanceFrom(mine.blob);
    let nearest = { one: last, text: lastText, distance: distanceTo(lastText) };
    for (const one of replaced.slice(0, -1).reverse()) {
      const text = await this.textOf(one.version);
      const distance = text ? distanceTo(text) : Number.POSITIVE_INFINITY;
      if (text && distance < nearest.distance) nearest = { one, text, distance };
    }
    const origin = originOf(mine.blob, nearest.text, newer);
    const isInDoubt = !isSeen && (last.wasOpen || Date.now() - last.atMs < DOUBT_MS);
    if (origin === "newer" || (origin === "unclear" && !(isInDoubt && base))) return undefined;
    const source = await this.baseFor(nearest.one, newer);
    if (origin === "older") return source;
    // If merging from the older version clashes, that shows the writer more than a conflict of the whole file would.
    blobs.remember(mine.version.oid, mine.blob);
    const { conflicts } = await mergeOne({ path, ...source, mine: mine.version }, base, blobs);
    return conflicts.length > 0 ? source : "unclear";
  }

  /** Edits that were unsaved when their file was replaced must count as the writer's until they have landed. */
  private async baseFor({ version, base }: Replaced, now?: Buffer): Promise<{ base: Version | undefined }> {
    if (base === undefined) return { base: version };
    const [before, edited] = [await this.textOf(base ?? undefined), await this.textOf(version)];
    const hasLanded = !before || (now && edited && originOf(now, before, edited) === "newer");
    return { base: hasLanded ? version : (base ?? undefined) };
  }

  private async openConflict(path: string, mine: LocalFile): Promise<void> {
    const theirs = this.workspace.baseOf(path);
    const text = theirs ? ((await this.textOf(theirs))?.toString() ?? "a large file") : null;
    const own = mine.large ? "a large file" : mine.blob.toString();
    const clashes = [shortened({ where: WHOLE_FILE, base: text, theirs: text, mine: own })];
    const conflict = { path, reason: REASON, clashes, theirs: theirs ?? null, mine: mine.version.oid };
    this.workspace.paths.apply("clashed", path, theirs, conflict);
  }

  /** Empty for no file. Undefined for a large one, and for one that Git has collected. */
  private async textOf(version: Version | undefined): Promise<Buffer | undefined> {
    const blob = await this.workspace.blobs.bytesOf(version).catch(() => undefined);
    return blob && !parsePointer(blob) ? blob : undefined;
  }

  private isInConflict(path: string): boolean {
    return this.workspace.paths.stateOf(path) === "conflicted";
  }
}
