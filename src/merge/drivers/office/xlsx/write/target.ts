import { groupBy } from "../../../../../collections/group-by.ts";
import { mapSides, otherWriter, type Sides, type Writer } from "../../../../sides.ts";
import { Copier } from "../../copy.ts";
import type { Package } from "../../package.ts";
import { type Splice, settingAttributes, splice } from "../../write-xml.ts";
import { type Attributes, parseXml, type XmlElement } from "../../xml.ts";
import type { Comparison } from "../comparison.ts";
import { type Item, type ItemKind, isBound } from "../item.ts";
import type { PlannedItem } from "../merge/workbook.ts";
import { CellWriter } from "./cells.ts";
import { StyleWriter } from "./styles.ts";

/** The package that is being written, which starts as a copy of the carrier's. */
export class Target {
  readonly comparison: Comparison;
  readonly carrier: Writer;
  readonly pkg: Package;
  readonly copiers: Sides<Copier>;
  readonly styles: StyleWriter;
  readonly cells: CellWriter;
  #lastTableId: number;

  constructor(comparison: Comparison, carrier: Writer) {
    const { books } = comparison;
    this.comparison = comparison;
    this.carrier = carrier;
    const pkg = books[carrier].pkg.clone();
    this.pkg = pkg;
    this.copiers = mapSides(
      books,
      (book, side) => new Copier(book.pkg, pkg, (part) => (side === carrier ? part : undefined)),
    );
    const themed = this.borrow("theme") ?? carrier;
    this.styles = new StyleWriter(books[carrier].styles, books[themed].styles.palette);
    this.cells = new CellWriter(this.styles);
    const tables = books[carrier].sheets.flatMap(({ items }) => items.filter(({ kind }) => kind === "table"));
    this.#lastTableId = Math.max(0, ...tables.map(({ element }) => Number(element?.attributes.id)));
  }

  newTableId(): number {
    return ++this.#lastTableId;
  }

  /** Copies the workbook's part of one type from the other writer, if the carrier has none. Returns that writer. */
  borrow(type: string): Writer | undefined {
    const side = otherWriter(this.carrier);
    const { pkg } = this.comparison.books[side];
    const [part] = pkg.related(pkg.main, type);
    if (!part || this.pkg.related(this.pkg.main, type).length > 0) return undefined;
    this.pkg.relate(this.pkg.main, type, this.copiers[side].part(part));
    return side;
  }

  /** An item's element as it must read in `part`, with its merged formulas. */
  xmlOf(planned: PlannedItem, part: string, attributes: Attributes = {}, splices: Splice[] = []): string {
    const { item, side } = planned;
    const own = slotSplices(planned).filter((found) => found.part === item.part);
    const xml = withAttributes(splice(item.element as XmlElement, [...own, ...splices]), attributes);
    if (side === this.carrier) return xml;
    return this.copiers[side].xml(
      this.styles.portable(xml, this.comparison.books[side].styles),
      item.part,
      part,
    );
  }

  /** Whether the carrier's items of one kind are the merged ones already. */
  hasAlready(items: PlannedItem[], own: Item[], kind: ItemKind): boolean {
    const merged = items.filter(({ item }) => item.kind === kind);
    const isAsStored = (planned: PlannedItem) =>
      planned.side === this.carrier &&
      planned.range === planned.item.range &&
      planned.formulas.every((formula, at) => formula === planned.item.formulas[at]);
    return merged.every(isAsStored) && merged.length === own.filter((item) => item.kind === kind).length;
  }

  /** Updates the references of what stays in the carrier's parts. Returns the splices for `root`, which the caller writes. */
  updateBound(items: PlannedItem[], root: string): Splice[] {
    const byPart = groupBy(
      items.filter(({ item }) => isBound(item)).flatMap(slotSplices),
      ({ part }) => part,
    );
    const { pkg } = this.comparison.books[this.carrier];
    for (const [part, splices] of byPart)
      if (part !== root) this.pkg.set(part, splice(pkg.text(part), splices));
    return byPart.get(root) ?? [];
  }
}

/** What turns an item's stored formulas into the merged ones. */
export function slotSplices({ item, formulas }: PlannedItem): (Splice & { part: string })[] {
  return (item.slots ?? []).flatMap(({ part, formula, write }, at) =>
    formula === formulas[at] ? [] : write(formulas[at] as string).map((found) => ({ ...found, part })),
  );
}

export function withAttributes(xml: string, attributes: Attributes): string {
  return Object.keys(attributes).length > 0
    ? splice(xml, [settingAttributes(parseXml(xml), attributes)])
    : xml;
}
