import { groupBy } from "../../../../../collections/group-by.ts";
import type { Texts } from "../../../../engine/node.ts";
import { mapSides, otherWriter, type Side, WRITERS, type Writer } from "../../../../sides.ts";
import { overlap } from "../address.ts";
import type { Comparison } from "../comparison.ts";
import { areasIn, copied, isSameFormula } from "../formula.ts";
import { type Anchor, type Item, isBound, isDrawing } from "../item.ts";
import { isSamePlace, movedCorner } from "../match/anchors.ts";
import {
  asFormula,
  comparableFormulas,
  describeVersions,
  type ItemChange,
  type ItemVersions,
  itemChange,
  itemName,
  matchItems,
} from "../match/items.ts";
import type { SheetMatch } from "../match/sheets.ts";
import { THEME } from "../read/extras.ts";
import { cornerOf } from "../read/items.ts";
import { absenceOf, changedFacts, hasOtherBody, isInteractive } from "../saving/items.ts";
import type { ContentMerger } from "./content.ts";

export interface MergedItem {
  versions: ItemVersions;
  /** The sides whose version, given the range and formulas below, is the merged item. The first is the best. */
  sources: Side[];
  range: string;
  formulas: string[];
  /** The version of a drawing that has its merged place and size, if the versions differ in those. */
  placement?: Item;
}

/** Something that only stays as it should in the package of one of these sides. */
export interface Tie {
  where: string;
  sides: Side[];
  texts: Texts;
}

/** No two of one of these kinds may share a cell. */
const EXCLUSIVE = new Set(["merged cells", "validation", "link", "comment", "table"]);

/** Merges the items of one sheet, or those of the workbook itself. */
export class ItemMerger {
  readonly ties: Tie[] = [];
  readonly #comparison: Comparison;
  readonly #contents: ContentMerger;
  readonly #sheet: SheetMatch | undefined;
  readonly #writers: Writer[];

  constructor(
    comparison: Comparison,
    contents: ContentMerger,
    sheet: SheetMatch | undefined,
    preferred: Writer,
  ) {
    this.#comparison = comparison;
    this.#contents = contents;
    this.#sheet = sheet;
    this.#writers = [preferred, otherWriter(preferred)].filter(
      (side) => sheet?.writers.includes(side) ?? true,
    );
  }

  merge(): MergedItem[] {
    const all = matchItems(this.#comparison, this.#sheet);
    const merged = this.#withoutRivals(all.flatMap((versions) => this.#item(versions) ?? []));
    const outcomes = new Map(merged.map((item) => [item.versions, item.sources]));
    for (const versions of all) {
      const item = anyOf(versions);
      // A program that adds or drops a theme has not changed it.
      if (!isBound(item) || (item.key === THEME && !(versions.base && versions.theirs && versions.mine)))
        continue;
      const sides = outcomes.get(versions) ?? WRITERS.filter((side) => !versions[side]);
      if (versions.base || outcomes.has(versions))
        this.ties.push({
          where: this.#name(versions),
          sides,
          texts: describeVersions(this.#comparison, versions),
        });
    }
    return merged;
  }

  #name(versions: ItemVersions): string {
    return itemName(anyOf(versions), this.#sheet?.name);
  }

  #clash(versions: ItemVersions): Side {
    return this.#comparison.clashes.add(this.#name(versions), describeVersions(this.#comparison, versions));
  }

  #item(versions: ItemVersions): MergedItem | undefined {
    const { base } = versions;
    const keepers = this.#writers.filter((side) => versions[side]);
    if (!base) return this.#placed(versions, keepers);
    if (keepers.length === 0)
      return this.#writers.length === 0 ? this.#placed(versions, ["base"]) : undefined;
    const changes = keepers.map((side) => itemChange(this.#comparison, side, versions, this.#sheet));
    const lacking = this.#writers.find((side) => !versions[side]);
    const absence = lacking && absenceOf(base, this.#comparison.saveOf(lacking));
    if (absence && absence !== "lost") {
      const isEdited = changes.some(({ body, range, formulas }) => body || range || formulas);
      if (absence === "unclear" || isEdited) return this.#won(versions, this.#clash(versions));
      return this.#isRestored(versions, lacking) ? this.#won(versions, keepers[0] as Writer) : undefined;
    }
    const sources = this.#sources(versions, keepers, changes);
    return sources ? this.#placed(versions, sources) : this.#won(versions, this.#clash(versions));
  }

  /** It went with its row or column, which the winner of a clash has kept after all. */
  #isRestored({ base }: ItemVersions, side: Writer): boolean {
    const { fromBase, toMerged } = this.#comparison;
    const range = base?.range ?? "";
    const isGone = (text: string) => areasIn(text).length === 0;
    return (
      !isDrawing(base as Item) &&
      isGone(fromBase[side].formula(range, this.#sheet)) &&
      !isGone(toMerged.base.formula(range, this.#sheet))
    );
  }

  #won(versions: ItemVersions, winner: Side): MergedItem | undefined {
    const alone = mapSides(versions, (version, side) => (side === winner ? version : undefined));
    const placed = versions[winner] && this.#placed(alone, [winner]);
    return placed && { ...placed, versions };
  }

  /** Whose version has all that was edited apart from references. Undefined for a clash. */
  #sources(versions: ItemVersions, keepers: Writer[], changes: ItemChange[]): Side[] | undefined {
    const { books } = this.#comparison;
    const { base, theirs, mine } = versions as Record<Side, Item>;
    const editors = keepers.filter((_, at) => changes[at]?.body);
    if (keepers.length < 2) return keepers;
    if (editors.length === 2) {
      const isZoom = base.key === "view" && changedFacts(theirs, mine).every((name) => name === "zoomScale");
      return isZoom || this.#isSame(theirs, mine) ? keepers : undefined;
    }
    if (editors.length === 1) {
      const other = changes.find(({ body }) => !body) as ItemChange;
      const fits = base.kind === "chart" && theirs.formulas.length === mine.formulas.length;
      return other.formulas && !fits ? undefined : editors;
    }
    if (base.kind === "table" || base.kind === "setting") {
      // Of these, take the version that its program has changed least.
      const intact = keepers.filter(
        (side) =>
          changedFacts(base, versions[side] as Item).length === 0 &&
          versions[side]?.formulas.length === base.formulas.length,
      );
      return intact.length > 0 ? intact : keepers;
    }
    if (base.kind === "comment" || theirs.fingerprint === mine.fingerprint) return keepers;
    // Something that the facts do not tell may have changed.
    const differing = keepers.filter((side) => versions[side]?.fingerprint !== base.fingerprint);
    if (books.theirs.build === books.mine.build) return differing.length === 1 ? differing : undefined;
    const isByHand = (side: Writer) => isInteractive(books[side].program);
    return [differing.find(isByHand) ?? keepers.find(isByHand) ?? (keepers[0] as Writer)];
  }

  /** Whether saving one of the two in the other's program could have made the other. */
  #isSame(theirs: Item, mine: Item): boolean {
    const { books } = this.#comparison;
    if (books.theirs.build === books.mine.build && theirs.fingerprint !== mine.fingerprint) return false;
    return (
      !hasOtherBody(theirs, mine, { from: books.theirs, to: books.mine, program: books.mine.program }) ||
      !hasOtherBody(mine, theirs, { from: books.mine, to: books.theirs, program: books.theirs.program })
    );
  }

  /** Merges the range and the formulas. Undefined if the cells that it was on are gone. */
  #placed(versions: ItemVersions, sources: Side[]): MergedItem | undefined {
    const sheet = this.#sheet;
    const item = versions[sources[0] as Side] as Item;
    const site = {
      sheet,
      where: () => this.#name(versions),
      texts: () => describeVersions(this.#comparison, versions),
      agree: item.kind !== "name",
    };
    const merge = (texts: Record<Side, string | undefined>, isRange = false) =>
      this.#contents.merge(
        mapSides(texts, (text) => (text === undefined ? undefined : asFormula(text))),
        { ...site, isRange },
      );
    const ranges = mapSides(versions, (version) => version?.range);
    const { range, placement } = isDrawing(item)
      ? this.#placement(versions)
      : { range: item.range && merge(ranges, true).text, placement: undefined };
    if (item.range && !range && !isDrawing(item)) return undefined;
    const { formulas: all, anchor } = comparableFormulas(versions, sheet);
    const lists = mapSides(all, (list) => (list?.length === item.formulas.length ? list : undefined));
    const merged = item.formulas.map((_, at) => merge(mapSides(lists, (list) => list?.[at])));
    if (merged.some(({ type }) => type === "blank")) return undefined;
    const [row, column] = cornerOf(areasIn(range));
    const formulas = merged.map(({ text }) =>
      anchor ? copied(text, row - anchor.rows, column - anchor.columns) : text,
    );
    return { versions, sources, range, formulas, placement };
  }

  /** A drawing's place and size merge apart from what it shows. */
  #placement(versions: ItemVersions): Pick<MergedItem, "range" | "placement"> {
    const sheet = this.#sheet as SheetMatch;
    const corners = mapSides(
      versions,
      (item, side) => item && movedCorner(item.range, sheet, (axis) => axis.toMerged[side]),
    );
    const present = this.#writers.filter((side) => versions[side]);
    const movers = present.filter(
      (side) => !versions.base || itemChange(this.#comparison, side, versions, sheet).range,
    );
    const isSame = (a: Side, b: Side) =>
      isSamePlace(versions[a]?.anchor as Anchor, versions[b]?.anchor as Anchor);
    const isClash = movers.length === 2 && !(corners.theirs === corners.mine && isSame("theirs", "mine"));
    const side =
      (isClash ? this.#clash(versions) : movers[0]) ??
      present.find((each) => corners[each] !== corners.base) ??
      present.find((each) => !isSame("base", each));
    return { range: corners[side ?? "base"] as string, placement: side && versions[side] };
  }

  /** Two items that have come to share a name or a cell are one if they are the same, and otherwise clash. */
  #withoutRivals(items: MergedItem[]): MergedItem[] {
    const dropped = new Set<MergedItem>();
    const bodyOf = ({ versions, sources }: MergedItem) => versions[sources[0] as Side] as Item;
    for (const alike of groupBy(items, (item) => bodyOf(item).kind).values()) {
      const isNew = (item: MergedItem, side: Writer) => {
        const { base, [side]: own } = item.versions;
        return (
          own &&
          (!base ||
            base.key !== own.key ||
            itemChange(this.#comparison, side, item.versions, this.#sheet).range)
        );
      };
      const [theirs = [], mine = []] = WRITERS.map((side) =>
        alike
          .filter((item) => isNew(item, side))
          .map((item) => ({ item, body: bodyOf(item), areas: areasIn(item.range) })),
      );
      this.#comparison.clashes.budget.spend(theirs.length * mine.length);
      for (const a of theirs)
        for (const b of mine) {
          const sharesKey = a.body.key !== undefined && a.body.key === b.body.key;
          const sharesCell = a.areas.some((area) => b.areas.some((other) => overlap(area, other)));
          if (a.item === b.item || !(sharesKey || sharesCell)) continue;
          const isSame =
            a.item.range === b.item.range &&
            this.#isSame(a.body, b.body) &&
            a.item.formulas.every((formula, at) => isSameFormula(formula, b.item.formulas[at] as string));
          if (isSame || a.body.key === THEME) {
            a.item.versions.mine = b.body;
            a.item.sources = [...this.#writers];
            dropped.add(b.item);
          } else if (sharesKey || EXCLUSIVE.has(a.body.kind)) {
            const winner = this.#clash({ base: undefined, theirs: a.body, mine: b.body });
            if (winner !== "theirs") dropped.add(a.item);
            if (winner !== "mine") dropped.add(b.item);
          }
        }
    }
    return items.filter((item) => !dropped.has(item));
  }
}

function anyOf({ base, theirs, mine }: ItemVersions): Item {
  return (mine ?? theirs ?? base) as Item;
}
