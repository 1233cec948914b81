const EDGE = /<w:(\w+?)(Start|End)\s[^<>]*?w:id=["']([^"']*)["'][^<>]*?(?:\/>|><\/w:\1\2>)/g;
const COMMENT_REFERENCE = /<w:commentReference\s[^<>]*?w:id=["']([^"']*)["']/g;
const FIELD_EDGE = /<w:fldChar\s[^<>]*?w:fldCharType=["'](begin|end)["']/g;

/** A bookmark, a comment or a tracked move that lacks one end, has one twice, or has them the wrong way round. */
export interface BrokenRange {
  kind: string;
  id: string;
  /** The name of a bookmark. */
  name: string;
}

export function brokenRanges(xml: string): BrokenRange[] {
  const ranges = new Map<string, BrokenRange & { edges: string }>();
  for (const [tag, kind = "", edge, id = ""] of xml.matchAll(EDGE)) {
    const range = ranges.get(`${kind} ${id}`) ?? { kind, id, name: "", edges: "" };
    range.name ||= /w:name=["']([^"']*)/.exec(tag)?.[1] ?? "";
    range.edges += edge;
    ranges.set(`${kind} ${id}`, range);
  }
  const references = new Map<string | undefined, number>();
  for (const [, id] of xml.matchAll(COMMENT_REFERENCE)) references.set(id, (references.get(id) ?? 0) + 1);
  return [...ranges.values()].filter(
    ({ kind, id, edges }) => edges !== "StartEnd" || (kind === "commentRange" && references.get(id) !== 1),
  );
}

export function withoutRanges(xml: string, ranges: BrokenRange[]): string {
  const keys = new Set(ranges.map(({ kind, id }) => `${kind} ${id}`));
  return keys.size === 0
    ? xml
    : xml.replace(EDGE, (tag, kind, _, id) => (keys.has(`${kind} ${id}`) ? "" : tag));
}

/** Whether every field that begins also ends, as a table of contents does many paragraphs later. */
export function hasWholeFields(xml: string): boolean {
  let depth = 0;
  for (const [, edge] of xml.matchAll(FIELD_EDGE)) {
    depth += edge === "begin" ? 1 : -1;
    if (depth < 0) return false;
  }
  return depth === 0;
}
