import { officeKindOf } from "./drivers/office/extensions.ts";
import { WHOLE_FILE } from "./engine/location.ts";
import { type Merge, type MergeOptions, mergeText, type Versions } from "./merge-text.ts";
import { allSides, BOTH_ADDED, mapSides, type Side, type Sides } from "./sides.ts";
import { commonEncoding, decodeFile, encodeFile, type TextFile } from "./text/encoding.ts";
import { withMarkers } from "./text/markers.ts";

const BINARY = "Both changed this binary or large file.";
const TWO_ENCODINGS = "The versions are in different encodings, and merging would mix them.";

/** Merges two edits of one file, `theirs` accepted first. With a `winner` there is always a result. */
export async function mergeFile(
  path: string,
  versions: Versions<Buffer>,
  options: MergeOptions = {},
): Promise<Merge<Buffer>> {
  const { base, theirs, mine } = versions;
  if (base?.equals(theirs)) return { merged: mine };
  if (base?.equals(mine)) return { merged: theirs };
  const sides = { base: base ?? Buffer.alloc(0), theirs, mine };
  const files = decodeAll(sides);
  // Text under such a name, as a table exported to `.xls` often is, merges as text.
  const office = base && !files && officeKindOf(path);
  if (office) return (await import("./drivers/office/index.ts")).mergeOffice(office, sides, options);
  const encoding = files && commonEncoding(files);
  if (files && encoding) {
    const texts = { base: base && files.base.text, theirs: files.theirs.text, mine: files.mine.text };
    const outcome = await mergeText(path, texts, options);
    return "merged" in outcome ? { merged: encodeFile({ ...encoding, text: outcome.merged }) } : outcome;
  }
  if (options.winner && !options.inPartsOnly) return { merged: sides[options.winner] };
  const described = mapSides(sides, ({ length }, side) =>
    files ? `text in ${NAMES[files[side].encoding]}` : `${length} bytes`,
  );
  const clash = { where: WHOLE_FILE, ...described, base: base ? described.base : null };
  return {
    reason: files ? TWO_ENCODINGS : base ? BINARY : BOTH_ADDED,
    clashes: [clash],
  };
}

const NAMES = {
  ascii: "ASCII",
  utf8: "UTF-8",
  legacy: "a legacy encoding",
  utf16le: "UTF-16",
  utf16be: "UTF-16",
};

/** The merge with diff3 markers at each clash, for a person to finish. Undefined unless it is text in one encoding. */
export async function withConflictMarkers(
  path: string,
  versions: Versions<Buffer>,
  { sample }: Pick<MergeOptions, "sample"> = {},
): Promise<Buffer | undefined> {
  const files = decodeAll({ ...versions, base: versions.base ?? Buffer.alloc(0) });
  const encoding = files && commonEncoding(files);
  if (!files || !encoding) return undefined;
  const texts = { base: versions.base && files.base.text, theirs: files.theirs.text, mine: files.mine.text };
  const wonBy = async (winner: Side) =>
    ((await mergeText(path, texts, { winner, sample })) as { merged: string }).merged;
  const won = { base: await wonBy("base"), theirs: await wonBy("theirs"), mine: await wonBy("mine") };
  // A clash over which of several equal lines is meant shows only in the whole versions.
  const isHidden =
    new Set(allSides(won)).size === 1 && "reason" in (await mergeText(path, texts, { sample }));
  const text = withMarkers(isHidden ? mapSides(files, (file) => file.text) : won);
  return encodeFile({ ...encoding, text });
}

function decodeAll(sides: Sides<Buffer>): Sides<TextFile> | undefined {
  const { base, theirs, mine } = mapSides(sides, (bytes) => decodeFile(bytes));
  return base && theirs && mine && { base, theirs, mine };
}
