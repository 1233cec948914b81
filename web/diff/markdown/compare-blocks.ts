import { pairLines } from "../../../src/merge/diff/pair-lines.ts";
import { diffLinesOrWhole } from "../../../src/merge/diff-lines.ts";
import { makeNode, type Node } from "../../files/markdown/parse.ts";
import { compareCode, compareWords } from "./compare-words.ts";
import { kindOf, markWhole, signatureOf } from "./nodes.ts";

/** A node and its next version. One that came or went has only one of them. */
type Pair = [old: Node | undefined, fresh: Node | undefined];

/** Such code is drawn, so it has no words to mark. */
const DRAWN = /^\s*(mermaid|math)\s*$/;

/** Two versions of a page as one, with `ins` and `del` around what came and went. */
export function compareBlocks(before: Node[], after: Node[]): Node[] {
  return align(before, after).flatMap(compare);
}

function align(before: Node[], after: Node[]): Pair[] {
  const pairs: Pair[] = [];
  let [old, fresh] = [0, 0];
  const keepUntil = (end: number) => {
    while (old < end) pairs.push([before[old++], after[fresh++]]);
  };
  const partUntil = (oldEnd: number, newEnd: number) => {
    while (old < oldEnd) pairs.push([before[old++], undefined]);
    while (fresh < newEnd) pairs.push([undefined, after[fresh++]]);
  };
  const hunks = diffLinesOrWhole(before.map(signatureOf), after.map(signatureOf));
  for (const { oldStart, oldEnd, newStart, newEnd } of hunks) {
    keepUntil(oldStart);
    for (const [from, to] of versionsIn(before.slice(oldStart, oldEnd), after.slice(newStart, newEnd))) {
      partUntil(oldStart + from, newStart + to);
      keepUntil(old + 1);
    }
    partUntil(oldEnd, newEnd);
  }
  keepUntil(before.length);
  return pairs;
}

/** Which added node is a removed one's next version. A row that shares no words with another is not. */
function versionsIn(removed: Node[], added: Node[]): [number, number][] {
  const isOneForOne = removed.length === 1 && added.length === 1 && removed[0]?.token.tag !== "tr";
  return isOneForOne ? [[0, 0]] : pairLines(removed.map(wordsOf), added.map(wordsOf));
}

function wordsOf({ token, children }: Node): string {
  return children.length > 0 ? children.map(wordsOf).join(" ") : token.content;
}

function compare([old, fresh]: Pair): Node[] {
  if (old && fresh && signatureOf(old) === signatureOf(fresh)) return [fresh];
  const children = old && fresh && kindOf(old) === kindOf(fresh) && compareContent(old, fresh);
  if (children) return [{ ...fresh, children }];
  return [old ? markWhole(old, "del") : [], fresh ? markWhole(fresh, "ins") : []].flat();
}

function compareContent(old: Node, fresh: Node): Node[] | undefined {
  const { type, info, content } = fresh.token;
  if (type === "inline") return compareWords(old.children, fresh.children);
  if (type === "fence" || type === "code_block")
    return DRAWN.test(info) ? undefined : compareCode(old.token.content, content);
  if (type === "table_open") return compareTables(old, fresh);
  if (type === "tr_open") return fresh.children.map((cell, index) => compareCells(old.children[index], cell));
  return compareBlocks(old.children, fresh.children);
}

/** Always one cell, or the rest of its row would shift. */
function compareCells(old: Node | undefined, fresh: Node): Node {
  const inside = (cell?: Node) => cell?.children[0]?.children ?? [];
  return { ...fresh, children: compareWords(inside(old), inside(fresh)) };
}

/** Both versions first get all columns, so that cells can be compared by their place. */
function compareTables(old: Node, fresh: Node): Node[] {
  const headerOf = (table: Node) => table.children[0]?.children[0]?.children ?? [];
  const headers = [headerOf(old), headerOf(fresh)] as const;
  const columns: Pair[] =
    headers[0].length === headers[1].length
      ? headers[0].map((cell, index) => [cell, headers[1][index]])
      : align(...headers);
  const rowsOf = (table: Node, side: 0 | 1, part: number) =>
    (table.children[part]?.children ?? []).map((row) => ({
      ...row,
      children: columns.map(
        (pair) => row.children[headers[side].indexOf(pair[side] as Node)] ?? makeNode(part ? "td" : "th", []),
      ),
    }));
  return [
    makeNode("thead", compare([rowsOf(old, 0, 0)[0], rowsOf(fresh, 1, 0)[0]])),
    makeNode("tbody", compareBlocks(rowsOf(old, 0, 1), rowsOf(fresh, 1, 1))),
  ];
}
