import type { Side } from "../../../sides.ts";
import { type Area, isSameArea } from "./address.ts";
import { BROKEN, mapReferences, type Reference } from "./formula.ts";
import type { Axis } from "./match/axis.ts";
import type { LineMap } from "./match/line-map.ts";
import type { SheetMatch } from "./match/sheets.ts";

/** Rewrites the references of one version so that they point to the same cells in another. */
export class Translation {
  readonly #byName = new Map<string, SheetMatch>();
  readonly #from: Side;
  /** The sheets of that version, in its order. */
  readonly #order: SheetMatch[];
  readonly #nameOf: (sheet: SheetMatch) => string | undefined;
  readonly #mapOf: (axis: Axis) => LineMap;
  readonly #changed: Set<SheetMatch | undefined>;

  /** `nameOf` is undefined for a sheet that the other version lacks. */
  constructor(
    sheets: SheetMatch[],
    from: Side,
    nameOf: (sheet: SheetMatch) => string | undefined,
    mapOf: (axis: Axis) => LineMap,
  ) {
    this.#from = from;
    const startOf = ({ versions }: SheetMatch) => versions[from]?.entry.start ?? 0;
    this.#order = sheets.filter(({ versions }) => versions[from]).sort((a, b) => startOf(a) - startOf(b));
    this.#nameOf = nameOf;
    this.#mapOf = mapOf;
    for (const sheet of sheets) this.#byName.set(sheet.versions[from]?.name.toLowerCase() ?? "", sheet);
    const isSame = (sheet: SheetMatch) =>
      nameOf(sheet) === sheet.versions[from]?.name &&
      mapOf(sheet.rows).isIdentity &&
      mapOf(sheet.columns).isIdentity;
    this.#changed = new Set(sheets.filter((sheet) => sheet.versions[from] && !isSame(sheet)));
  }

  /** The sheet that a reference points into. `home` is the one that holds the formula. */
  sheetOf({ sheets: [name] }: Reference, home: SheetMatch | undefined): SheetMatch | undefined {
    return name === undefined ? home : this.#byName.get(name.toLowerCase());
  }

  formula(text: string, home: SheetMatch | undefined): string {
    if (this.#changed.size === 0 || !(this.#changed.has(home) || text.includes("!"))) return text;
    return mapReferences(text, (reference) => this.written(reference, home));
  }

  /** A reference to deleted cells breaks, and one to scattered cells stays where it is, as in Excel. */
  written(reference: Reference, home: SheetMatch | undefined): Reference | string {
    const moved = this.reference(reference, home);
    return moved === "deleted" ? BROKEN : moved === "scattered" ? this.renamed(reference) : moved;
  }

  reference(reference: Reference, home: SheetMatch | undefined): Reference | "deleted" | "scattered" {
    const { area, sheets } = reference;
    const ends = sheets.length === 0 ? [home] : sheets.map((name) => this.#byName.get(name.toLowerCase()));
    const run = ends.length > 1 ? this.#run(ends) : ends;
    if (!run.some((sheet) => this.#changed.has(sheet))) return reference;
    if (sheets.length > 0 && ends.some((sheet) => sheet && this.#nameOf(sheet) === undefined))
      return "deleted";
    const renamed = this.renamed(reference);
    if (!area) return renamed;
    const [moved = area, ...others] = run.map((sheet) => (sheet ? this.#area(sheet, area) : area));
    if (typeof moved === "string") return others.length > 0 ? "scattered" : moved;
    // One reference through several sheets can only follow cells that moved alike in all of them.
    if (others.some((other) => typeof other === "string" || !isSameArea(other, moved))) return "scattered";
    return isSameArea(moved, area) ? renamed : { ...renamed, area: moved };
  }

  #area(sheet: SheetMatch, area: Area): Area | "deleted" | "scattered" {
    const rows = this.#mapOf(sheet.rows).span(area.rows);
    const columns = this.#mapOf(sheet.columns).span(area.columns);
    if (rows === "deleted" || columns === "deleted") return "deleted";
    return rows === "scattered" || columns === "scattered" ? "scattered" : { rows, columns };
  }

  /** The sheets from one end to the other, but for those between them that are gone. */
  #run(ends: (SheetMatch | undefined)[]): (SheetMatch | undefined)[] {
    const places = ends.map((sheet) => this.#order.indexOf(sheet as SheetMatch));
    if (places.includes(-1)) return ends;
    const between = this.#order.slice(Math.min(...places) + 1, Math.max(...places));
    return [...ends, ...between.filter((sheet) => this.#nameOf(sheet) !== undefined)];
  }

  renamed(reference: Reference): Reference {
    const sheets = reference.sheets.map((name) => {
      const sheet = this.#byName.get(name.toLowerCase());
      const fresh = sheet && this.#nameOf(sheet);
      return fresh === undefined || fresh === sheet?.versions[this.#from]?.name ? name : fresh;
    });
    return sheets.every((name, at) => name === reference.sheets[at]) ? reference : { ...reference, sheets };
  }
}
