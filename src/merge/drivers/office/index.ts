import { totalmem } from "node:os";
import { getHeapStatistics } from "node:v8";
import { fileBudget, ifOverBudget } from "../../budget.ts";
import { type Merge, Unreadable, WholeFileClash } from "../../driver.ts";
import type { Edit } from "../../engine/diff-tree.ts";
import { WHOLE_FILE } from "../../engine/location.ts";
import { type MergeOptions, TOO_MUCH } from "../../merge-text.ts";
import type { Place } from "../../places/place.ts";
import { allSides, mapSides, type Sides } from "../../sides.ts";
import type { OfficeKind } from "./extensions.ts";
import type { OfficeFormat } from "./format.ts";
import { Package } from "./package.ts";
import { dropOrphans, orphansOf, packageFaults } from "./package-rules.ts";
import type { Workbook } from "./xlsx/read/workbook.ts";

const FORMATS: Record<OfficeKind, () => Promise<OfficeFormat>> = {
  xlsx: async () => (await import("./xlsx/index.ts")).xlsx,
  docx: async () => (await import("./docx/index.ts")).docx,
  pptx: async () => (await import("./pptx/index.ts")).pptx,
};

/** Measured on a workbook of 1,000,000 cells. */
const HEAP_PER_XML_BYTE = 5;

const VERSIONS = { base: "the version that both began with", theirs: "their version", mine: "your version" };

/** Merges two edits of an Office file, `theirs` accepted first. With a `winner` there is always a result. */
export async function mergeOffice(
  kind: OfficeKind,
  sides: Sides<Buffer>,
  options: MergeOptions,
): Promise<Merge<Buffer>> {
  if ((options.agree || options.undo) && sides.theirs.equals(sides.mine)) return { merged: sides.theirs };
  try {
    const format = await FORMATS[kind]();
    const packages = mapSides(sides, (bytes, side) => {
      try {
        return open(bytes, format);
      } catch (error) {
        throw error instanceof Unreadable ? unreadable(VERSIONS[side], error) : error;
      }
    });
    requireMemoryFor(allSides(packages));
    const outcome = await format.merge(packages, { ...options, budget: fileBudget(options.budget) });
    return "merged" in outcome ? { merged: checkAndSave(outcome.merged, packages) } : outcome;
  } catch (caught) {
    const error = caught instanceof Unreadable ? unreadable("one version", caught) : caught;
    const reason = error instanceof WholeFileClash ? error.message : ifOverBudget(error, TOO_MUCH);
    if (options.winner && !options.inPartsOnly) return { merged: sides[options.winner] };
    return {
      reason,
      clashes: [{ where: WHOLE_FILE, ...mapSides(sides, ({ length }) => `${length} bytes`) }],
    };
  }
}

/** What changed by cell, sentence or slide. Undefined if a version cannot be read, or is too costly to match. */
export async function officeEdits(
  kind: OfficeKind,
  before: Buffer,
  after: Buffer,
): Promise<Edit[] | undefined> {
  try {
    const format = await FORMATS[kind]();
    const packages = [open(before, format), open(after, format)] as const;
    requireMemoryFor(packages);
    return await format.diff(...packages, fileBudget());
  } catch (error) {
    return ifNotComparable(error);
  }
}

/** A page of a workbook's filled cells, to be followed back through its versions. Undefined if it cannot be read. */
export async function traceCells(newest: Buffer, after: number, limit: number) {
  const { xlsx } = await import("./xlsx/index.ts");
  const { readWorkbook } = await import("./xlsx/read/workbook.ts");
  const { describeCell, filledCells, originsOf } = await import("./xlsx/origins.ts");
  let later: Workbook;
  try {
    later = readWorkbook(open(newest, xlsx));
  } catch (error) {
    return ifNotComparable(error);
  }
  const all = filledCells(later);
  let followed = all.slice(after, after + limit);
  return {
    cells: followed.map((address) => describeCell(later, address)),
    total: all.length,
    /** Takes the next earlier version. Tells which of the cells that are still followed it had, and follows only those. */
    backTo(bytes: Buffer): { areOlder: boolean[]; cellCount: number } | undefined {
      try {
        const earlier = readWorkbook(open(bytes, xlsx));
        const origins = originsOf(earlier, later, followed, fileBudget());
        [later, followed] = [earlier, origins.flatMap((origin) => origin ?? [])];
        return { areOlder: origins.map(Boolean), cellCount: filledCells(earlier).length };
      } catch (error) {
        return ifNotComparable(error);
      }
    },
  };
}

/** The place of a cell such as `Model!B7`. Undefined if the workbook cannot be read. */
export async function workbookCell(bytes: Buffer, name: string): Promise<Place | undefined> {
  const { xlsx, cellIn } = await import("./xlsx/index.ts");
  try {
    return cellIn(open(bytes, xlsx), name);
  } catch (error) {
    return ifNotComparable(error);
  }
}

/** Where some cells of a workbook, or some slides of a deck, are in a later version. Undefined for each that is gone. */
export async function followOfficePlaces(
  before: Buffer,
  after: Buffer,
  places: Place[],
): Promise<(Place | undefined)[]> {
  try {
    const format = await FORMATS[places[0]?.kind === "cell" ? "xlsx" : "pptx"]();
    const packages = [open(before, format), open(after, format)] as const;
    requireMemoryFor(packages);
    return format.follow?.(...packages, places, fileBudget()) ?? [];
  } catch (error) {
    return ifNotComparable(error) ?? [];
  }
}

function ifNotComparable(error: unknown): undefined {
  return error instanceof Unreadable || error instanceof WholeFileClash
    ? undefined
    : ifOverBudget(error, undefined);
}

function open(bytes: Buffer, format: OfficeFormat): Package {
  const pkg = Package.open(bytes);
  if (pkg.xml(pkg.main).name !== format.root) throw new Unreadable(`is not a ${format.name}`);
  return pkg;
}

/** A full heap would end the process, and a checkout could never sync past the file. */
function requireMemoryFor(packages: readonly Package[]): void {
  const needed = HEAP_PER_XML_BYTE * packages.reduce((sum, { xmlBytes }) => sum + xmlBytes, 0);
  if (needed > heapLimit())
    throw new WholeFileClash("Both changed it, and merging it needs more memory than Cairn may use here.");
}

/** Bun's heap has no limit of its own, and the one that it reports is only a multiple of the memory in use. */
function heapLimit(): number {
  return process.versions.bun
    ? Math.min(process.constrainedMemory() || Infinity, totalmem()) / 2
    : getHeapStatistics().heap_size_limit;
}

function unreadable(version: string, cause: Unreadable): WholeFileClash {
  return new WholeFileClash(`Both changed it, and ${version} ${cause.message}.`, { cause });
}

/** A fault that a version had already is not the merge's doing. */
function checkAndSave(merged: Package, packages: Sides<Package>): Buffer {
  dropOrphans(merged, new Set(allSides(packages).flatMap(orphansOf)));
  const faults = packageFaults(merged);
  const known = new Set(faults.length > 0 ? allSides(packages).flatMap(packageFaults) : []);
  const fault = faults.find((found) => !known.has(found));
  if (fault) throw new WholeFileClash(`Merged, the file would be damaged: ${fault}.`);
  return merged.save();
}
