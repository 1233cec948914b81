import { type Combined, type Fields, isCombined, type Merged, nodeOf } from "../engine/node.ts";
import { mapSides, pickChanged, type Sides } from "../sides.ts";
import { lineStartOf, Span, skip, type TextKind, type Written, withoutSpaceBefore } from "../text/span.ts";
import { gapBefore, lastChildOf, write } from "../text/write.ts";
import { linesOf } from "./code.ts";
import { laterDate } from "./modified-date.ts";

/** A value of JSON, YAML or TOML, as its parser found it. */
export interface Value {
  /** `lines` is a text of several lines, and a `scalar` is anything that is not divided further. */
  type: "map" | "list" | "scalar" | "lines";
  start: number;
  end: number;
  /** Its members stand on lines of their own, without brackets and commas. */
  isBlock?: boolean;
  members(): Member[];
  /** A scalar without its quoting. A string is given as JSON, so that it differs from a number. */
  plain(): string;
}

export interface Member {
  key?: string;
  /** Where its key or its dash begins, or else its value. */
  start: number;
  value: Value;
}

export interface Syntax {
  /** A sticky pattern for the comment that ends a value's line, with any comma before it. */
  trailingComment: RegExp;
  /** Lets a format give a member rules or a key of its own, and say how its value is read. */
  adapt?(member: Member): { kind?: TextKind<Part>; key?: string; syntax: Syntax };
}

/** What a span of data was made from. */
export interface Part {
  syntax: Syntax;
  member: Member;
}

const SPACE_AND_COMMAS = /[ \t\r\n,]*/y;

const unlabelled = { order: "free", twins: "one", label: () => "" } as const;
export const COMMENT: TextKind = {
  ...unlabelled,
  name: "comment",
  label: () => "comment",
  value: ({ source }) => source.replace(/\n[ \t]+/g, "\n"),
};
const NAME: TextKind<Part> = {
  ...unlabelled,
  name: "name",
  value: ({ source }) => source.replace(/["' \t]/g, ""),
};
const SCALAR: TextKind<Part> = {
  ...unlabelled,
  name: "value",
  value: ({ data }) => data.member.value.plain(),
  settle: (nodes) => laterDate((nodes.base as Span<Part>).data?.member.key, nodes),
};
const LINES: TextKind<Part> = { ...unlabelled, name: "text", read: linesOf };

const collection = (name: string, isBlock: boolean): TextKind<Part> => ({
  ...unlabelled,
  name,
  isGroup: true,
  read: membersOf,
  value: ({ children, source }) => {
    const values = children?.map(({ value }) => `(${value})`);
    return values ? (name.endsWith("map") ? values.sort() : values).join("\n") : source;
  },
  gap: ({ parent, nearby }) => nearby ?? usualGap(parent),
  finish(written, merged) {
    followLayout(written, merged);
    if (!isBlock) placeCommas(written, merged);
  },
});
const VALUES = {
  scalar: [SCALAR, SCALAR],
  lines: [LINES, LINES],
  map: [collection("map", false), collection("block map", true)],
  list: [collection("list", false), collection("block list", true)],
} as const;

export const KEY: TextKind<Part> = { name: "key", order: "free", twins: "one", read: partsOf };
export const RECORD: TextKind<Part> = {
  name: "item",
  order: "listed",
  read: partsOf,
  fields: ({ data }) => fieldsOf(data.member.value),
};
/** A list of names is a set, while a list of numbers may well repeat one. */
const NAMED_ITEM: TextKind<Part> = { ...RECORD, twins: "one" };
const ROOT: TextKind<Part> = { ...unlabelled, name: "document", isGroup: true, read: partsOf };

/** A whole document: one value, with the comments around it. */
export function dataRoot(
  text: string,
  start: number,
  end: number,
  value: Value,
  syntax: Syntax,
  kind = ROOT,
): Span<Part> {
  return new Span(kind, text, start, end, kind === ROOT ? "" : undefined, {
    syntax,
    member: { start: value.start, value },
  });
}

/** A member's comment above it, its key or dash, its value, and its comment at the end of the line. */
export function partsOf({ text, start, end, data }: Span<Part>): Span[] {
  const { member } = data;
  const { value } = member;
  const parts: Span[] = [];
  const add = (kind: TextKind<Part>, key: string, from: number, to: number) => {
    const first = kind === COMMENT ? skip(SPACE_AND_COMMAS, text, from) : from;
    const last = withoutSpaceBefore(text, to, first);
    if (last > first) parts.push(new Span(kind, text, first, last, key, data));
  };
  add(COMMENT, "above", start, member.start);
  add(NAME, "name", member.start, value.start);
  add(VALUES[value.type][value.isBlock ? 1 : 0], "value", value.start, value.end);
  add(COMMENT, "after", value.end, end);
  return parts;
}

function membersOf({ text, start, end, data: { syntax, member } }: Span<Part>): Span[] | undefined {
  const { isBlock, type } = member.value;
  const spans: Span[] = [];
  let at = isBlock ? start : start + 1;
  for (const each of member.value.members()) {
    const first = Math.min(skip(SPACE_AND_COMMAS, text, at), each.start);
    // A comma between a comment and its member could not be kept in place.
    if (first < each.start && /^[ \t]*,/m.test(text.slice(first, each.start))) return undefined;
    at = skip(syntax.trailingComment, text, each.value.end);
    const isName = each.value.type === "scalar" && /["'\p{L}]/u.test(text[each.value.start] ?? "");
    const usual = type === "map" ? KEY : isName ? NAMED_ITEM : RECORD;
    const own = syntax.adapt?.(each);
    const part = { syntax: own?.syntax ?? syntax, member: each };
    spans.push(new Span(own?.kind ?? usual, text, first, at, own?.key ?? each.key, part));
  }
  const first = skip(SPACE_AND_COMMAS, text, at);
  const last = withoutSpaceBefore(text, isBlock ? end : end - 1, first);
  if (last > first) spans.push(new Span({ ...COMMENT, rank: 1 }, text, first, last, "end"));
  return spans;
}

/** The scalars of a map by key, or of a list by number. */
export function fieldsOf(value: Value): Fields | undefined {
  if (value.type !== "map" && value.type !== "list") return undefined;
  const members = value.members();
  const nameOf = ({ key }: Member, at: number) => key ?? String(at + 1);
  const isScalar = (member: Member) => member.value.type === "scalar";
  return {
    names: () => members.flatMap((member, at) => (isScalar(member) ? nameOf(member, at) : [])),
    get(name) {
      const member = members.find((each, at) => nameOf(each, at) === name);
      return member && isScalar(member) ? member.value.plain().replace(/^"(.*)"$/s, "$1") : undefined;
    },
  };
}

function columnOf({ text, start }: Pick<Span, "text" | "start">): number {
  return start - lineStartOf(text, start);
}

/** What separates a collection's members, going by how it begins. */
function usualGap(parent: Span): string {
  if ((parent.data as Part).member.value.isBlock) return `\n${" ".repeat(columnOf(parent))}`;
  if ((parent.children?.length ?? 0) > 1) return gapBefore(parent, 1);
  const opening = gapBefore(parent, 0).slice(1);
  return `,${opening || (parent.source.includes(" ") ? " " : "")}`;
}

/** When one writer has reformatted a collection, the other's new members take its indentation. */
function followLayout({ pieces, gaps }: Written, merged: Combined): void {
  const sides = merged.sides as Sides<Span>;
  if (!sides.base.children?.length) return;
  const styles = mapSides(sides, (side) =>
    side.children?.length ? usualGap(side).replace(/,|\s*(?=\n)/g, "") : undefined,
  );
  const style = pickChanged({
    base: styles.base,
    theirs: styles.theirs ?? styles.base,
    mine: styles.mine ?? styles.base,
  });
  if (style === undefined || (styles.theirs === style && styles.mine === style)) return;
  const indent = style.slice(style.lastIndexOf("\n") + 1);
  merged.children.forEach((child, at) => {
    if (at > 0) gaps[at] = (gaps[at] as string).replace(/\n[ \t]*$|(?<=^,) ?$/, style);
    if (isCombined(child.merged) || !style.includes("\n")) return;
    const { text, start } = child.merged as Span;
    const own = text.slice(lineStartOf(text, start), start).replace(/-/g, " ");
    if (own.trim() === "") pieces[at] = (pieces[at] as string).replaceAll(`\n${own}`, `\n${indent}`);
  });
}

/** Gives each member but the last a comma, before any comment on its line. The last has one if that is the file's habit. */
function placeCommas({ pieces, gaps }: Written, { sides, children }: Combined): void {
  const isMember = (merged: Merged) => nodeOf(merged).kind.name !== COMMENT.name;
  const trails = pickChanged(
    mapSides(sides as Sides<Span>, (side) => {
      const last = side.children?.findLast(isMember) as Span<Part> | undefined;
      return last !== undefined && /^\s*,/.test(last.text.slice(last.data.member.value.end, side.end));
    }),
  );
  const lastMember = children.findLastIndex(({ merged }) => isMember(merged));
  children.forEach(({ merged }, at) => {
    const [piece, gap] = [pieces[at] as string, gaps[at + 1] as string];
    const tail = /\/[/*]|#/.test(piece) ? lastChildOf(merged) : undefined;
    const comment = tail && nodeOf(tail).key === "after" ? write(tail) : "";
    const body = piece.slice(0, piece.length - comment.length);
    const needsComma = at < lastMember || (at === lastMember && trails);
    const commas = Number(comment !== "" && body.trimEnd().endsWith(",")) + Number(gap.includes(","));
    const isHidden = comment !== "" && !comment.endsWith("*/") && gap.includes(",");
    if (commas === Number(needsComma) && !isHidden) return;
    const bare = comment ? body.trimEnd().replace(/,$/, "") : body;
    pieces[at] = bare + (needsComma ? "," : "") + body.slice(body.trimEnd().length) + comment;
    gaps[at + 1] = gap.replace(",", "");
  });
}
