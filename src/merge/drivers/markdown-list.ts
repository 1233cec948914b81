import type { Combined } from "../engine/node.ts";
import { allSides } from "../sides.ts";
import { Span, skip, type TextKind, type Written, withoutSpaceBefore } from "../text/span.ts";
import { GERMAN_MONTH, PARAGRAPH } from "./sentences.ts";
import { settingOf } from "./setting.ts";

/** A block as the parser found it. */
export interface Block {
  type: string;
  /** Its first line, and the one after its last. */
  map: [number, number];
  blocks: Block[];
  /** The offset of each line, and of the end. */
  starts: number[];
}

const MARKER = /[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]*/y;
const NUMBER = /^([ \t]*)(\d{1,9})(?=[.)])/;
const CHECKBOX = /\[[ xX]\]/y;

/** A tick vouches for all of a task's words, so they are one unit. */
const TASK: TextKind = { name: "paragraph", order: "prose", isTitle: true, label: () => "" };
const ITEM_TEXT: TextKind = { ...PARAGRAPH, isTitle: true, label: () => "" };
/** In a list that does not count, such as one of dates, an item's number says something. */
const OWN_NUMBER: TextKind = { name: "number", order: "free", label: () => "number" };

type Gap = NonNullable<TextKind["gap"]>;

/** Lists hold items, which hold any blocks. `read` finds those, none before `first`, and `gap` separates them. */
export function listKind(
  read: (text: string, blocks: Block[], first: number) => Span[],
  gap: Gap,
): TextKind<Block> {
  const itemKind = (hasOwnNumber: boolean): TextKind<Block> => ({
    name: "item",
    order: "listed",
    isRenamable: true,
    isGroup: true,
    setting: settingOf,
    read({ text, start, end, data }) {
      const first = skip(MARKER, text, start);
      const blocks = read(text, data.blocks, first);
      const [lead] = blocks;
      // The parser gives no blocks for what is nested too deeply.
      if (!lead && first < end) return undefined;
      const kind = skip(CHECKBOX, text, first) > first ? TASK : ITEM_TEXT;
      if (lead?.kind === PARAGRAPH) blocks[0] = new Span(kind, text, lead.start, lead.end, "text");
      return hasOwnNumber
        ? [new Span(OWN_NUMBER, text, start, withoutSpaceBefore(text, first), ""), ...blocks]
        : blocks;
    },
    gap: (between) => (between.next.kind.name === "list" ? (between.nearby ?? "\n") : gap(between)),
  });
  const [plain, numbered] = [itemKind(false), itemKind(true)];

  return {
    name: "list",
    order: "prose",
    isRenamable: true,
    isGroup: true,
    needsChildren: true,
    label: () => "",
    read({ text, data, start }) {
      const itemsOf = (kind: TextKind<Block>) => data.blocks.map((item) => itemSpan(kind, text, start, item));
      const items = itemsOf(plain);
      return NUMBER.test(items[0]?.source ?? "") && !countsUp(items) && !repeatsOne(items)
        ? itemsOf(numbered)
        : items;
    },
    finish: renumber,
  };
}

function itemSpan(kind: TextKind<Block>, text: string, listStart: number, item: Block): Span {
  const { starts, map, blocks } = item;
  const start = Math.max(listStart, starts[map[0]] as number);
  const end = withoutSpaceBefore(text, starts[map[1]] as number, start);
  const titleEnd = Math.min(end, starts[blocks[0]?.map[1] ?? map[1]] as number);
  const title = text.slice(skip(MARKER, text, start), titleEnd).replace(/^\[[ xX]\]/, "");
  return new Span(kind, text, start, end, title.trim(), item);
}

const numberOf = ({ source }: { source: string }) => Number(NUMBER.exec(source)?.[2]);

function countsUp(items: readonly { source: string }[]): boolean {
  const [first] = items;
  if (!first) return true;
  const afterMarker = skip(MARKER, first.source, 0);
  const isDate = skip(GERMAN_MONTH, first.source, afterMarker) > afterMarker;
  return (
    !isDate &&
    (items.length > 1 || numberOf(first) <= 1) &&
    items.every((item, at) => numberOf(item) === numberOf(first) + at)
  );
}

function repeatsOne(items: Span[]): boolean {
  return items.every((item) => numberOf(item) === 1);
}

/** Lists that count up go on doing so. Any other numbers are the writers' own. */
function renumber({ pieces }: Written, { sides }: Combined): void {
  const lists = allSides(sides).map(({ children = [] }) => children);
  if (!lists.every(countsUp) || !lists.some(({ length }) => length > 1)) return;
  const first = Math.min(...lists.flatMap((items) => items.slice(0, 1).map(numberOf)));
  pieces.forEach((piece, at) => {
    pieces[at] = piece.replace(
      NUMBER,
      (_, indent, old: string) =>
        indent + String(first + at).padStart(old.startsWith("0") ? old.length : 0, "0"),
    );
  });
}
