import type { Side } from "../../../sides.ts";
import { BROKEN, mapReferences, type Reference } from "./formula.ts";
import type { Axis } from "./match/axis.ts";
import type { LineMap } from "./match/line-map.ts";
import type { SheetMatch } from "./match/sheets.ts";

/** Rewrites the references of one version so that they point to the same cells in another. */
export class Translation {
  readonly #byName = new Map<string, SheetMatch>();
  readonly #from: Side;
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

  /** A reference to deleted cells breaks, and one to scattered cells stays where it is, as in Excel. */
  formula(text: string, home: SheetMatch | undefined): string {
    if (this.#changed.size === 0 || !(this.#changed.has(home) || text.includes("!"))) return text;
    return mapReferences(text, (reference) => {
      const moved = this.reference(reference, home);
      return moved === "deleted" ? BROKEN : moved === "scattered" ? this.renamed(reference) : moved;
    });
  }

  reference(reference: Reference, home: SheetMatch | undefined): Reference | "deleted" | "scattered" {
    const { area, sheets } = reference;
    const ends = sheets.length === 0 ? [home] : sheets.map((name) => this.#byName.get(name.toLowerCase()));
    let result = reference;
    for (const sheet of ends) {
      if (!sheet || !this.#changed.has(sheet)) continue;
      if (sheets.length > 0 && this.#nameOf(sheet) === undefined) return "deleted";
      result = this.renamed(reference);
      if (!area) continue;
      const rows = this.#mapOf(sheet.rows).span(area.rows);
      const columns = this.#mapOf(sheet.columns).span(area.columns);
      if (rows === "deleted" || columns === "deleted") return "deleted";
      if (rows === "scattered" || columns === "scattered") return "scattered";
      if (
        rows.every((line, at) => line === area.rows[at]) &&
        columns.every((line, at) => line === area.columns[at])
      )
        continue;
      // One reference through several sheets cannot follow the cells of one of them.
      if (ends.length > 1) return "scattered";
      result = { ...result, area: { rows, columns } };
    }
    return result;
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
