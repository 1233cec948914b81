import { getOrInsert } from "../../../../../collections/get-or-insert.ts";
import { WholeFileClash } from "../../../../driver.ts";
import { PRIVATE_BOOKMARK } from "../read/objects.ts";
import type { Version } from "../read/version.ts";
import type { Output } from "./output.ts";

const EDGE = /<w:(\w+?)(Start|End)\s[^<>]*?w:id=["']([^"']*)["'][^<>]*?(?:\/>|><\/w:\1\2>)/g;
const COMMENT_REFERENCE = /<w:commentReference\s[^<>]*?w:id=["']([^"']*)["']/g;
const FIELD_EDGE = /<w:fldChar\s[^<>]*?w:fldCharType=["'](begin|end)["']/g;

/** A bookmark, a comment or a tracked move that lacks one end, has one twice, or has them the wrong way round. */
interface BrokenRange {
  kind: string;
  id: string;
  /** The name of a bookmark. */
  name: string;
}

/**
 * Removes the ranges that the merge has broken. Unless `mayCut`, throws `WholeFileClash` for one that a reader can see.
 * Returns whether there was such a one.
 */
export function dropBrokenRanges({ texts, carrier }: Output, sides: Version[], mayCut: boolean): boolean {
  let hasCut = false;
  const originals = sides.flatMap((side) => side.storyRoots().map(({ document }) => document));
  for (const [part, xml] of texts) {
    if (!hasWholeFields(xml) && originals.every(hasWholeFields))
      throw new WholeFileClash(
        "Merged, a field such as a table of contents would lose its start or its end.",
      );
    const known = new Set(
      carrier.pkg.has(part)
        ? brokenRanges(carrier.pkg.text(part)).map(({ kind, id }) => `${kind} ${id}`)
        : [],
    );
    const broken = brokenRanges(xml).filter(({ kind, id }) => !known.has(`${kind} ${id}`));
    const nameOf = (id: string) => carrier.rangeNames.get(`bookmark ${id}`) ?? "_GoBack";
    const seen = broken.find(
      ({ kind, id, name }) => kind !== "bookmark" || !PRIVATE_BOOKMARK.test(name || nameOf(id)),
    );
    if (seen && !mayCut) {
      const what =
        seen.kind === "bookmark"
          ? `the bookmark ${JSON.stringify(seen.name || nameOf(seen.id))}`
          : seen.kind === "commentRange"
            ? "a comment"
            : "a tracked move";
      throw new WholeFileClash(`Merged, ${what} would no longer have one start and one end.`);
    }
    hasCut ||= seen !== undefined;
    texts.set(part, withoutRanges(xml, broken));
  }
  return hasCut;
}

function brokenRanges(xml: string): BrokenRange[] {
  const ranges = new Map<string, BrokenRange & { edges: string }>();
  for (const [tag, kind = "", edge, id = ""] of xml.matchAll(EDGE)) {
    const range = getOrInsert(ranges, `${kind} ${id}`, () => ({ kind, id, name: "", edges: "" }));
    range.name ||= /w:name=["']([^"']*)/.exec(tag)?.[1] ?? "";
    range.edges += edge;
  }
  const references = new Map<string | undefined, number>();
  for (const [, id] of xml.matchAll(COMMENT_REFERENCE)) references.set(id, (references.get(id) ?? 0) + 1);
  return [...ranges.values()].filter(
    ({ kind, id, edges }) => edges !== "StartEnd" || (kind === "commentRange" && references.get(id) !== 1),
  );
}

function withoutRanges(xml: string, ranges: BrokenRange[]): string {
  const keys = new Set(ranges.map(({ kind, id }) => `${kind} ${id}`));
  return keys.size === 0
    ? xml
    : xml.replace(EDGE, (tag, kind, _, id) => (keys.has(`${kind} ${id}`) ? "" : tag));
}

/** Whether every field that begins also ends, as a table of contents does many paragraphs later. */
function hasWholeFields(xml: string): boolean {
  let depth = 0;
  for (const [, edge] of xml.matchAll(FIELD_EDGE)) {
    depth += edge === "begin" ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}
