import { OverBudget } from "../budget.ts";
import type { Fields } from "../engine/node.ts";
import { Span, skip, type TextKind, withoutSpaceBefore } from "../text/span.ts";
import { linesOf } from "./code.ts";
import { followLayout, indentValue, placeCommas, usualGap } from "./data-layout.ts";
import type { Part, Syntax, Value } from "./data-syntax.ts";
import { laterDate } from "./modified-date.ts";
import { settingOf } from "./setting.ts";

const MAX_MEMBERS = 300_000;
const KEY_AND_SIGN = /.*?:(?=\s)|.*/sy;
const SPACE_AND_COMMAS = /[ \t\r\n,]*/y;

const unlabelled = { order: "free", duplicates: "one", label: () => "" } as const;
export const COMMENT: TextKind = {
  ...unlabelled,
  name: "comment",
  label: () => "comment",
  value: ({ source }) => source.replace(/\n[ \t]+/g, "\n"),
};
const NAME: TextKind<Part> = {
  ...unlabelled,
  name: "name",
  // A key's quotes and escapes are layout. What follows it, such as an anchor or a comment, is not.
  value: ({ source, data }) =>
    data.member.key === undefined ? source : data.member.key + source.slice(skip(KEY_AND_SIGN, source, 0)),
};
const SCALAR: TextKind<Part> = {
  ...unlabelled,
  name: "value",
  value: ({ data }) => data.member.value.plain(),
  settle: (nodes) => laterDate((nodes.base as Span<Part>).data?.member.key, nodes),
};
const LINES: TextKind<Part> = { ...unlabelled, name: "text", read: linesOf, value: SCALAR.value };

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

export const KEY: TextKind<Part> = {
  name: "key",
  order: "free",
  duplicates: "one",
  read: partsOf,
  finish: indentValue,
};
export const RECORD: TextKind<Part> = {
  name: "item",
  order: "listed",
  read: partsOf,
  finish: indentValue,
  setting: (node) => ((node as Span<Part>).data.member.value.type === "scalar" ? settingOf(node) : undefined),
  fields: ({ data }) => fieldsOf(data.member.value),
};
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
  const members = member.value.members();
  if (members.length > MAX_MEMBERS) throw new OverBudget("A list or map is too long to merge.");
  for (const each of members) {
    const first = Math.min(skip(SPACE_AND_COMMAS, text, at), each.start);
    // A comma between a comment and its member could not be kept in place.
    if (first < each.start && /^[ \t]*,/m.test(text.slice(first, each.start))) return undefined;
    at = skip(syntax.trailingComment, text, each.value.end);
    const usual = type === "map" ? KEY : RECORD;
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
  const scalars = new Map<string, Value>();
  value.members().forEach((member, at) => {
    if (member.value.type === "scalar") scalars.set(member.key ?? String(at + 1), member.value);
  });
  return {
    names: () => [...scalars.keys()],
    get: (name) =>
      scalars
        .get(name)
        ?.plain()
        .replace(/^"(.*)"$/s, "$1"),
  };
}
