import { CairnError, type Conflict, type ProjectClient } from "../../src/client/browser.ts";
import { fallBackTo, hasCode } from "../../src/model/errors.ts";
import { splitPath } from "../../src/model/paths.ts";
import { choices, withTyping } from "./combine.ts";
import type { Base, Draft, Drafts, Slot } from "./drafts.ts";
import { decodeExactly, encodeLike, Unwritable } from "./encodings.ts";
import { BOM, toEditor, toFile } from "./file-text.ts";

interface EditState extends Draft {
  isSaving?: boolean;
  error?: unknown;
  /** The latest news about the text, such as whose edits came in. */
  notice?: string;
  /** This browser refuses to store the draft. */
  isUnkept?: boolean;
}

const names = new Intl.ListFormat("en");

/** One file being edited: its draft, its saves, and what others do to it meanwhile. It knows no screen. */
export class EditSession {
  state: EditState;
  private readonly listeners = new Set<() => void>();
  private baseText: string;
  private saving?: Promise<boolean>;

  private constructor(
    private readonly project: ProjectClient,
    private readonly slot: Slot,
    state: EditState,
  ) {
    this.state = state;
    this.baseText = toEditor(state.base.exact);
  }

  static async open(project: ProjectClient, drafts: Drafts, path: string): Promise<EditSession> {
    const { slot, draft } = await drafts.claim(path);
    if (!draft) {
      const base = await readBase(project, path);
      return new EditSession(project, slot, { path, base, text: toEditor(base.exact) });
    }
    const session = new EditSession(project, slot, { ...draft, notice: "Your unsaved draft is back." });
    // A draft can outlive its base, such as when the project was made anew. The server would then merge wrongly.
    const isSound = await readBase(project, draft.path, draft.base.seq, draft.base.encoding).then(
      ({ exact }) => exact === draft.base.exact,
      (error) => hasCode(error, "unavailable"),
    );
    if (!isSound)
      await session.faceConflict({ path: draft.path, reason: "The version that you began with is gone." });
    return session;
  }

  get isDirty(): boolean {
    const { text, sent, clash } = this.state;
    return text !== this.baseText || sent !== undefined || clash !== undefined;
  }

  /** Whether closing the tab now would lose something. */
  get isAtRisk(): boolean {
    return this.isDirty && (this.slot.isWriting || this.state.isUnkept === true);
  }

  subscribe = (listener: () => void) => {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  };

  type(text: string): void {
    if (text !== this.state.text) void this.set({ text });
  }

  /** In a clash, puts their text in place of one's own, or one's own back. */
  swapSides(): void {
    const { clash, text } = this.state;
    if (!clash) return;
    const setAside = clash.setAside === undefined ? text : undefined;
    void this.set({ text: clash.setAside ?? clash.theirs, clash: { ...clash, setAside } });
  }

  /** A draft is in one tab at a time, or both would save it. Returns the way to stop watching. */
  yieldToOtherTabs(): () => void {
    return this.slot.onTaken(async () => {
      await this.saving;
      const notice = "Your draft has moved to another tab. Carry on there.";
      await this.set({ text: this.baseText, sent: undefined, clash: undefined, error: undefined, notice });
    });
  }

  /** Resolves to whether the text, as it was when called, is now in the project. `isConverted` saves it as UTF-8. */
  async save(isConverted = false): Promise<boolean> {
    if (this.state.isSaving) return false;
    this.saving = this.saveText(isConverted);
    return this.saving;
  }

  private async saveText(isConverted: boolean): Promise<boolean> {
    this.show({ isSaving: true, error: undefined, notice: undefined });
    try {
      if (this.state.sent && !(await this.send())) return false;
      if (!this.isDirty && this.state.base.exact !== undefined) return true;
      const id = crypto.getRandomValues(new Uint32Array(4)).join("-");
      await this.set({ sent: { id, text: this.state.text, isConverted } });
      return await this.send();
    } catch (error) {
      if (error instanceof Unwritable) void this.set({ sent: undefined });
      this.show({ error });
      return false;
    } finally {
      this.show({ isSaving: false });
    }
  }

  async discard(): Promise<void> {
    const base = await readBase(this.project, this.state.path);
    const none = { sent: undefined, clash: undefined, error: undefined, notice: undefined };
    await this.set({ base, text: toEditor(base.exact), ...none });
  }

  /** Takes in what others saved. Unsaved edits keep their base, and the server merges them when they are saved. */
  async catchUp(): Promise<void> {
    const { path, base } = this.state;
    const who = await this.editorsSince(path, base.seq);
    const latest = who && (await readBase(this.project, path, undefined, base.encoding));
    if (!latest || this.state.base !== base || this.state.isSaving || latest.exact === base.exact) return;
    if (latest.exact === undefined) this.show({ notice: `${who} moved or deleted this file.` });
    else if (this.isDirty) this.show({ notice: `${who} changed this file too. Saving combines your edits.` });
    else
      await this.set({ base: latest, text: toEditor(latest.exact), notice: `Updated with edits by ${who}.` });
  }

  private async send(): Promise<boolean> {
    const { path, base } = this.state;
    const sent = this.state.sent as NonNullable<Draft["sent"]>;
    const message = `${base.exact === undefined ? "Add" : "Edit"} ${splitPath(path)[1]}`;
    const files = [await this.fileOf(sent)];
    const receipt = await this.project
      .commit({ message, base: base.seq, files }, sent)
      .catch(async (error) => {
        // Only a refusal by the project proves that no earlier attempt landed.
        if (!hasCode(error, "conflict", "stale-base", "contract", "invalid")) throw error;
        void this.set({ sent: undefined });
        if (!hasCode(error, "conflict", "stale-base")) throw error;
        await this.faceConflict(error.conflicts?.[0] ?? { path, reason: "" });
      });
    if (!receipt) return false;
    // The edit follows a file that someone has moved.
    const savedPath = receipt.merged[0] ?? receipt.paths[0] ?? path;
    const saved = await readBase(this.project, savedPath, receipt.seq, base.encoding);
    const others = receipt.mergedWith.flatMap(({ actors }) => actors);
    const isMerged = toEditor(saved.exact) !== sent.text;
    await this.set({
      path: savedPath,
      base: saved,
      text: withTyping(sent.text, toEditor(saved.exact), this.state.text),
      sent: undefined,
      clash: undefined,
      notice: isMerged
        ? `Saved, and combined with edits by ${names.format(others) || "someone else"}.`
        : undefined,
    });
    return true;
  }

  private async fileOf({ text: edited, isConverted }: NonNullable<Draft["sent"]>) {
    const { path, base } = this.state;
    const text = toFile(edited, base.exact);
    if (!base.encoding) return { path, text };
    // Without the mark, Excel would go on reading the file in its old encoding.
    if (isConverted) return { path, text: BOM + text };
    return this.project.upload(path, await encodeLike(text, base.exact ?? "", base.encoding));
  }

  private async faceConflict({ reason, clashes, movedTo, ...conflict }: Conflict): Promise<void> {
    const path = movedTo ?? conflict.path;
    const latest = await readBase(this.project, path, undefined, this.state.base.encoding);
    const who = (await this.editorsSince(path, this.state.base.seq)) || "Someone else";
    const { text } = this.state;
    const isGone = latest.exact === undefined;
    const base = this.state.base.exact === undefined ? undefined : this.baseText;
    if (isGone && base === undefined && reason)
      return this.show({
        error: new CairnError("conflict", reason, { hint: "Copy your text to a file of another name." }),
      });
    const { theirs, mine } = isGone
      ? { theirs: "", mine: text }
      : await choices(path, { base, theirs: toEditor(latest.exact), mine: text });
    // A file that is gone, though they still have it, has moved to a name that is not sure.
    const whyGone = clashes?.[0]?.theirs ? reason : "It was deleted.";
    const clash = { theirs, who, reason: isGone ? `${whyGone} Saving brings it back.` : reason };
    await this.set({
      path,
      base: latest,
      text: withTyping(text, mine, this.state.text),
      clash,
      sent: undefined,
    });
  }

  private async editorsSince(path: string, since: number): Promise<string> {
    const { changes } = await this.project
      .log({ path, since, maxPaths: 0 })
      .catch(fallBackTo({ changes: [] }, "not-found"));
    return names.format(new Set(changes.map(({ actor }) => actor.name)));
  }

  private async set(change: Partial<EditState>): Promise<void> {
    if (change.base) this.baseText = toEditor(change.base.exact);
    this.show(change);
    const { path, base, text, sent, clash } = this.state;
    const isUnkept = !(await this.slot.hold(this.isDirty ? { path, base, text, sent, clash } : undefined));
    if (isUnkept !== Boolean(this.state.isUnkept)) this.show({ isUnkept });
  }

  private show(change: Partial<EditState>): void {
    this.state = { ...this.state, ...change };
    for (const listener of this.listeners) listener();
  }
}

async function readBase(project: ProjectClient, path: string, at?: number, known?: string): Promise<Base> {
  try {
    const { bytes, seq } = await project.read(path, { at });
    const decoded = await decodeExactly(bytes, known);
    if (decoded) return { seq, ...decoded };
  } catch (error) {
    if (error instanceof CairnError && error.code === "not-found" && error.head)
      return { seq: at ?? error.head.seq };
    throw error;
  }
  throw new CairnError("invalid", "Not all of this file reads as text, so an edit here could damage it.", {
    hint: "Download it, edit it in the program that made it, and upload it again.",
  });
}
