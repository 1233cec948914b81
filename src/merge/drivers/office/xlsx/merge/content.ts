import type { Texts } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Side, type Sides, WRITERS, type Writer } from "../../../../sides.ts";
import { type Area, DIRECTIONS, isOneCell, type Span } from "../address.ts";
import { BLANK, type Content, isSameContent, shown } from "../cell.ts";
import { type Change, type Comparison, isEdit, type Site, withoutBroken } from "../comparison.ts";
import { BROKEN, mapReferences, namesIn, type Reference, referencesIn } from "../formula.ts";
import { SHEETS, type SheetMatch } from "../match/sheets.ts";
import { isInteractive } from "../saving/items.ts";
import { correctedLookups } from "./lookups.ts";
import { followed } from "./references.ts";

export interface MergeSite extends Site {
  where(): string;
  /** The same edit by both is no clash here. */
  agree?: boolean;
  /** What to show of a clash, if not the contents. */
  texts?(): Texts;
}

/** A writer who lacks the row, column or sheet has no say, and so no content. */
export type Contents = Sides<Content | undefined>;

/** Merges values and formulas, with their references in the merged workbook's places. */
export class ContentMerger {
  /** The names and table columns that edited formulas use, each with a place that does. */
  readonly uses = { theirs: new Map<string, MergeSite>(), mine: new Map<string, MergeSite>() };
  readonly #comparison: Comparison;
  readonly #preferred: Writer;

  /** Of two versions that say the same, the result is spelled as in the `preferred` one. */
  constructor(comparison: Comparison, preferred: Writer) {
    this.#comparison = comparison;
    this.#preferred = preferred;
  }

  merge(contents: Contents, site: MergeSite): Content {
    const { base = BLANK } = contents;
    const [first, second] = [this.#preferred, otherWriter(this.#preferred)];
    const changeOf = (side: Writer) =>
      contents[side] && this.#comparison.change(side, base, contents[side], site);
    const changes = { theirs: changeOf("theirs"), mine: changeOf("mine") };
    const editor = WRITERS.find((side) => changes[side] === "edited");
    if (!editor) {
      if (base.stored?.runs)
        return (
          [contents[first], contents[second]].find((own) => own?.stored?.runs) ?? contents[first] ?? base
        );
      if (base.type !== "formula") return contents[first] ?? contents[second] ?? base;
      return (
        this.#combined(contents, changes, site) ?? this.#carried(this.#clash(contents, site), contents, site)
      );
    }
    const other = otherWriter(editor);
    if (isEdit(changes[other]) || (changes[other] === "unadjusted" && this.#hasSorted(other, site))) {
      const [theirs, mine] = WRITERS.map((side) => this.#carried(side, contents, site)) as [Content, Content];
      const isSame = isSameContent(theirs, mine) && theirs.stored?.runs === mine.stored?.runs;
      if (isSame && (site.agree || this.#comparison.clashes.agree)) return first === "mine" ? mine : theirs;
      const winner = this.#clash(contents, site);
      return (
        (winner !== "base" && this.#edited(winner, contents, site)) || this.#carried(winner, contents, site)
      );
    }
    return (
      this.#edited(editor, contents, site) ?? this.#carried(contents[other] ? other : "base", contents, site)
    );
  }

  #clash(contents: Contents, site: MergeSite): Side {
    return this.#comparison.clashes.add(site.where(), site.texts?.() ?? mapSides(contents, shown));
  }

  #carried(side: Side, contents: Contents, { sheet, isRange }: Site): Content {
    const content = contents[side] ?? BLANK;
    if (content.type !== "formula") return content;
    const translated = this.#comparison.toMerged[side].formula(content.text, sheet);
    const text = isRange ? withoutBroken(translated) : translated;
    return text === content.text ? content : { ...content, text };
  }

  /** Excel and LibreOffice leave references behind only when they sort, and then nothing tells where an edited one belongs. */
  #hasSorted(side: Writer, { sheet, isRange }: Site): boolean {
    if (isRange) return false;
    return (
      isInteractive(this.#comparison.books[side].program) || sheet?.rows.fromBase[side].keepsOrder === false
    );
  }

  /** Merges a formula that nobody edited, reference by reference. Undefined if the versions disagree. */
  #combined(
    contents: Contents,
    changes: Record<Writer, Change | undefined>,
    site: Site,
  ): Content | undefined {
    const present = [this.#preferred, otherWriter(this.#preferred)].filter((side) => contents[side]);
    const carried = present.map((side) => this.#carried(side, contents, site));
    const [first = this.#carried("base", contents, site), second = first] = carried;
    const isWhole =
      !first.text.includes(BROKEN) || present.some((side) => contents[side]?.text.includes(BROKEN));
    if (first.text === second.text && isWhole && changes.theirs !== "unadjusted") return first;
    if (present.length < 2) return first;
    const texts = mapSides(contents, (content) => content?.text ?? "");
    const [theirs, mine] = WRITERS.map((side) =>
      this.#comparison.referenceChanges(side, texts.base, texts[side], site),
    );
    if (!theirs || !mine) {
      // A writer's own deletion has broken a reference.
      const changed = WRITERS.filter((side) => changes[side] !== "none");
      return changed.length === 2 ? undefined : this.#carried(changed[0] ?? "base", contents, site);
    }
    const references = { theirs: referencesIn(texts.theirs), mine: referencesIn(texts.mine) };
    const merged = references.theirs.map((reference, at) =>
      this.#combinedReference(
        { theirs: reference, mine: references.mine[at] as Reference },
        { theirs: theirs[at] as Change, mine: mine[at] as Change },
        site,
      ),
    );
    if (merged.includes(undefined)) return undefined;
    let next = 0;
    const text = mapReferences(texts[this.#preferred], () => merged[next++] as Reference | string);
    return { ...first, text: site.isRange ? withoutBroken(text) : text };
  }

  #combinedReference(
    references: Record<Writer, Reference>,
    changes: Record<Writer, Change>,
    { sheet, isRange }: Site,
  ): Reference | string | undefined {
    const { toMerged } = this.#comparison;
    const left = WRITERS.filter((side) => changes[side] === "unadjusted");
    if (left.length === 2) {
      const isSame = JSON.stringify(references.theirs.area) === JSON.stringify(references.mine.area);
      return isSame ? toMerged.mine.renamed(toMerged.theirs.renamed(references.theirs)) : undefined;
    }
    const extended = WRITERS.filter((side) => changes[side] === "extended");
    const deciding = left.length === 0 ? WRITERS : extended.length > 0 ? extended : left;
    const moved = deciding.map((side) => toMerged[side].reference(references[side], sheet));
    const [first, second = first] = moved.filter((reference) => typeof reference !== "string");
    if (!first || !second) return isRange && moved.includes("deleted") ? BROKEN : undefined;
    if (!first.area || !second.area) return first;
    const area = hull(first.area, second.area);
    // Both put a row where this points, and one of the two has moved on.
    return isOneCell(first.area) && isOneCell(second.area) && !isOneCell(area)
      ? undefined
      : { ...first, area };
  }

  /**
   * A writer's edit in the merge. A formula clashes if the other writer has taken away or rearranged what it points to,
   * and is undefined if it loses.
   */
  #edited(side: Writer, contents: Contents, site: MergeSite): Content | undefined {
    const content = contents[side] ?? BLANK;
    if (content.type !== "formula") return content;
    const { clashes, toMerged } = this.#comparison;
    for (const name of site.isRange ? [] : namesIn(content.text)) this.uses[side].set(name, site);
    const wins = () => {
      const texts = { ...(site.texts?.() ?? mapSides(contents, shown)), [otherWriter(side)]: null };
      const where = `what ${site.where()} ${site.isRange ? "is on" : "refers to"}`;
      return clashes.add(where, { ...texts, base: texts.base ?? "" }) === side;
    };
    // A column may be inserted just so that lookups find it, so they are only corrected for a winner.
    const lookups = correctedLookups(this.#comparison, side, content.text, site.sheet);
    let stands = lookups.isIntact || wins();
    const text = mapReferences(lookups.text, (reference) => {
      const sheet = toMerged[side].sheetOf(reference, site.sheet);
      if (!sheet) return reference;
      const moved = followed(this.#comparison, side, sheet, reference, site);
      if (moved) return moved;
      stands = wins();
      if (stands) this.#restore(side, sheet, reference.area);
      return toMerged[side].written(reference, site.sheet);
    });
    return stands ? { ...content, text: site.isRange ? withoutBroken(text) : text } : undefined;
  }

  #restore(side: Writer, sheet: SheetMatch, area: Area | undefined): void {
    if (!sheet.isKept) this.#comparison.clashes.restore(SHEETS, sheet.index, side);
    for (const direction of area ? DIRECTIONS : []) {
      const axis = sheet[direction];
      const [first, last] = (area as Area)[direction];
      if (first < last && axis.toMerged[side].span([first, last]) !== "deleted") continue;
      for (let line = first; line <= last; line++) {
        const base = axis.toBase[side].at(line);
        if (axis.isGone(otherWriter(side), base)) axis.settle(base, side);
      }
    }
  }
}

function hull(a: Area, b: Area): Area {
  const join = (x: Span, y: Span): Span => [Math.min(x[0], y[0]), Math.max(x[1], y[1])];
  return { rows: join(a.rows, b.rows), columns: join(a.columns, b.columns) };
}
