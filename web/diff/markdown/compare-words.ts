import { type Piece, piecesOf } from "../../../src/merge/diff/words.ts";
import { makeNode, makeText, type Node } from "../../files/markdown/parse.ts";
import { kindOf, type Mark, signatureOf } from "./nodes.ts";

/** A stretch of text, or one thing that cannot be split, such as a picture. */
interface Span {
  text: string;
  whole?: Node;
  /** The emphasis and the link around it, outermost first. */
  within: Node[];
}

/** Stands for a thing that cannot be split, while words are compared. */
const OBJECT = "\ufffc";

/** The content of a paragraph, a heading or a cell as both versions in one. Other emphasis or another link is an edit too. */
export function compareWords(before: Node[], after: Node[]): Node[] {
  const [old, fresh] = [spansOf(before), spansOf(after)];
  const nodes: Node[] = [];
  // The two sides of an edit gather here, so that it reads as one old phrase and one new one.
  let edit: Record<Mark, Span[]> = { del: [], ins: [] };
  const endEdit = () => {
    nodes.push(...marked("del", edit.del, edit.ins), ...marked("ins", edit.ins, edit.del));
    edit = { del: [], ins: [] };
  };
  for (const { kind, text } of piecesOrWhole(textOf(old), textOf(fresh))) {
    for (let left = text.length; left > 0; ) {
      const sides = { removed: [old], added: [fresh], same: [old, fresh] }[kind];
      const length = Math.min(left, ...sides.map((spans) => spans[0]?.text.length ?? left));
      const [gone, come] = [old, fresh].map((spans) =>
        sides.includes(spans) ? take(spans, length) : undefined,
      );
      left -= length;
      if (gone && come && lookOf(gone) === lookOf(come)) {
        endEdit();
        nodes.push(nodeOf(come));
        continue;
      }
      if (gone) edit.del.push(gone);
      if (come) edit.ins.push(come);
    }
  }
  endEdit();
  return nodes;
}

/** The text of a block of code, likewise. */
export function compareCode(before: string, after: string): Node[] {
  return compareWords([makeText(before)], [makeText(after)]);
}

function piecesOrWhole(before: string, after: string): Piece[] {
  return (
    piecesOf(before, after) ?? [
      { kind: "removed", text: before },
      { kind: "added", text: after },
    ]
  );
}

function spansOf(nodes: Node[], within: Node[] = []): Span[] {
  return nodes.flatMap((node) => {
    const { type, nesting, content } = node.token;
    if (type === "text") return content ? { text: content, within } : [];
    if (nesting === 1) return spansOf(node.children, [...within, node]);
    return { text: type.endsWith("break") ? "\n" : OBJECT, whole: node, within };
  });
}

const textOf = (spans: Span[]) => spans.map(({ text }) => text).join("");
const lookOf = ({ whole, within }: Span) => `${within.map(kindOf)} ${whole ? signatureOf(whole) : ""}`;
const addressOf = (span?: Span) => span?.within.find(({ token }) => token.tag === "a")?.token.attrGet("href");

/** Takes the start of the first span. */
function take(spans: Span[], length: number): Span {
  const first = spans[0] as Span;
  if (length < first.text.length) spans[0] = { ...first, text: first.text.slice(length) };
  else spans.shift();
  return { ...first, text: first.text.slice(0, length) };
}

function nodeOf({ text, whole, within }: Span): Node {
  return within.reduceRight((inner, outer) => ({ ...outer, children: [inner] }), whole ?? makeText(text));
}

/** A link that leads elsewhere than on the `other` side shows its address, or the edit could not be seen. */
function marked(mark: Mark, spans: Span[], other: Span[]): Node[] {
  const others = new Set(other.flatMap((span) => addressOf(span) ?? []));
  const nodes = spans.flatMap((span, index) => {
    const address = addressOf(span);
    const isRedirected = address && others.size > 0 && !others.has(address);
    const isLast = address !== addressOf(spans[index + 1]);
    return isRedirected && isLast ? [nodeOf(span), makeText(` (${address})`)] : nodeOf(span);
  });
  return nodes.length > 0 ? [makeNode(mark, nodes)] : [];
}
