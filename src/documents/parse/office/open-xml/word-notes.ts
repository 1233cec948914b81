import { getOrInsert } from "../../../../collections/get-or-insert.ts";
import { type Dialect, Flow } from "../../markup/flow.ts";
import { childAt, childrenOf, type Element, indexBy, valueAt } from "../../markup/tree.ts";
import { spellNumber } from "../../prose/numbers.ts";
import { Writer } from "../../prose/writer.ts";
import { signed } from "../../text.ts";
import type { Part } from "./part.ts";

export type NoteKind = "footnote" | "endnote" | "comment";

/** A Word file's footnotes, endnotes and comments, each of which is written once. */
export class WordNotes {
  private readonly kinds = new Map<NoteKind, { flow?: Flow; unread: Map<string | undefined, Element> }>();
  private readonly counts = { footnote: 0, endnote: 0 };

  constructor(
    private readonly main: Part,
    private readonly section: Element | undefined,
    private readonly dialectOf: (part: Part) => Dialect,
  ) {}

  /** The number of the next note, as the document shows it. */
  nextNumber(kind: "footnote" | "endnote"): string {
    const settings = childAt(this.section, `${kind}Pr`);
    const format = valueAt(settings, "numFmt") ?? (kind === "endnote" ? "lowerRoman" : "decimal");
    return spellNumber(Number(valueAt(settings, "numStart") ?? 1) + this.counts[kind]++, format);
  }

  take(kind: NoteKind, id: string | undefined): Writer {
    const { flow, unread } = this.ofKind(kind);
    const note = unread.get(id);
    unread.delete(id);
    return flow?.apart(note) ?? new Writer();
  }

  takeComment(id: string | undefined): string {
    const author = this.ofKind("comment").unread.get(id)?.attributes.author;
    return signed(this.take("comment", id).text("Comment"), author);
  }

  /** The comments that no text refers to. Notes of that sort belong to deleted text, or are separators. */
  rest(): string[] {
    for (const kind of ["footnote", "endnote"] as const) this.ofKind(kind);
    return [...this.ofKind("comment").unread.keys()].map((id) => this.takeComment(id));
  }

  private ofKind(kind: NoteKind) {
    return getOrInsert(this.kinds, kind, () => {
      const [part] = this.main.related(`${kind}s`);
      return {
        flow: part && new Flow(this.dialectOf(part)),
        unread: indexBy(childrenOf(part?.xml(), kind), "id"),
      };
    });
  }
}
