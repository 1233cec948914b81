import { groupBy } from "../../../../../collections/group-by.ts";
import {
  ABSENT,
  type Child,
  type Combined,
  type Kind,
  type Node,
  nodeOf,
  type Report,
} from "../../../../engine/node.ts";
import { countShared, ownersOf, SEVERAL, wordsIn } from "../../../../engine/words.ts";
import { mapSides, otherWriter, type Sides } from "../../../../sides.ts";
import { mergeFormats } from "../format.ts";
import type { Block } from "../model.ts";
import type { DocumentNode } from "./document-node.ts";

/** Stands among the sentences of a split paragraph. Its `block` is the paragraph that it begins. */
export const BREAK: Kind = { name: "paragraph break", order: "prose", duplicates: "one" };

const isParagraph = ({ kind }: Node) => kind.name === "paragraph";

/**
 * Where one writer split a paragraph that the other touched, makes one node of its parts, with breaks among the
 * sentences. A split is then an addition to the paragraph, and the other's edits reach every part.
 */
export function withSplitsJoined(all: Sides<Node>): Sides<Node> {
  const children = mapSides(all, (node) => (node.children ?? []) as DocumentNode[]);
  const values = mapSides(children, (nodes) => new Set(nodes.map(({ value }) => value)));
  return mapSides(all, (node, side) => {
    if (side === "base") return node;
    const changed = children.base.filter((old) => isParagraph(old) && !values[side].has(old.value));
    const isContested = ({ value }: Node) => !values[otherWriter(side)].has(value);
    if (!changed.some(isContested)) return node;
    const sourceOf = sourcesAmong(changed);
    const own = children[side];
    const sources = own.map((part) =>
      isParagraph(part) && !values.base.has(part.value) ? sourceOf(part) : undefined,
    );
    const joined: DocumentNode[] = [];
    for (let at = 0; at < own.length; ) {
      const old = sources[at];
      let end = at + 1;
      for (let next = end; old && (sources[next] === old || isEmpty(own[next])); next++)
        if (sources[next]) end = next + 1;
      const parts = own.slice(at, end);
      joined.push(...(old && isContested(old) && areSplitFrom(old, parts) ? [join(parts)] : parts));
      at = end;
    }
    return { ...node, children: joined };
  });
}

function isEmpty(node: Node | undefined): boolean {
  return node !== undefined && isParagraph(node) && node.children?.length === 0;
}

/** Finds the paragraph that most of a new one's words, or one of its sentences, are from. */
function sourcesAmong(olds: Node[]): (part: Node) => Node | undefined {
  const words = olds.map(({ value }) => wordsIn(value));
  const owners = ownersOf(words.entries());
  return (part) => {
    const own = wordsIn(part.value);
    const votes = groupBy([...own], (word) => owners.get(word) ?? SEVERAL);
    votes.delete(SEVERAL);
    const [index = SEVERAL] = [...votes].sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    const old = olds[index];
    const hasSentence = () => part.children?.some(({ value }) => old?.value.includes(value));
    const isMostly = countShared(own, words[index] ?? new Set()) * 2 > own.size;
    return isMostly || hasSentence() ? old : undefined;
  };
}

/** Each part has some of the old words to itself, which a copy of the paragraph has not. */
function areSplitFrom(old: Node, parts: Node[]): boolean {
  const filled = parts.filter((part) => !isEmpty(part));
  const owners = ownersOf(filled.map(({ value }) => wordsIn(value)).entries());
  const heirs = new Set([...wordsIn(old.value)].map((word) => owners.get(word)));
  return filled.length > 1 && filled.every((_, at) => heirs.has(at));
}

function join(parts: DocumentNode[]): DocumentNode {
  const first = parts[0] as DocumentNode;
  const mark = first.origin.tokens.markup(BREAK.name, "¶");
  const children = parts.flatMap(({ origin, block, children = [] }, at) => {
    const { trailingSpace } = parts[at - 1] ?? {};
    const before = { kind: BREAK, origin, block, trailingSpace, source: mark, value: mark };
    return at === 0 ? children : [before, ...children];
  });
  return {
    ...first,
    children,
    parts,
    trailingSpace: parts.at(-1)?.trailingSpace,
    source: parts.map(({ source }) => source).join(` ${mark} `),
    value: parts.map(({ value }) => value).join(` ${mark} `),
  };
}

/** Gives the later parts of a split paragraph the other writer's changes of its format. */
export function formatParts(nodes: Sides<DocumentNode>, report: Report): Sides<DocumentNode> {
  const formats = mapSides(nodes, ({ block }) => (block as Block).format);
  const origins = mapSides(nodes, ({ origin }) => origin);
  return mapSides(nodes, (node, side) => {
    if (!node.parts) return node;
    const children = node.children?.map((child) => {
      const { block } = child;
      if (!block) return child;
      const format = mergeFormats({ ...formats, [side]: block.format }, origins, report);
      return { ...child, block: { ...block, format } };
    });
    return { ...node, children };
  });
}

/** A sentence that one writer added where the other put a break stays with the sentence before it. */
export function withBreaksLast({ sides, children }: Combined): Combined {
  const ordered: Child[] = [];
  for (const child of children) {
    let at = ordered.length;
    const isOthersBreak = (other: Child | undefined) =>
      other && nodeOf(other.merged).kind === BREAK && other.mine === ABSENT && child.theirs === ABSENT;
    while (child.base === ABSENT && nodeOf(child.merged).kind !== BREAK && isOthersBreak(ordered[at - 1]))
      at--;
    ordered.splice(at, 0, child);
  }
  return { sides, children: ordered };
}
