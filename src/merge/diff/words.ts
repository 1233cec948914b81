import type { DiffHunk } from "../../model/schemas/diff.ts";
import { Budget, ifOverBudget } from "../budget.ts";
import { diffLines } from "../diff-lines.ts";
import { pairLines } from "./pair-lines.ts";

export interface Piece {
  kind: "same" | "added" | "removed";
  text: string;
}

/** Neighbouring lines that were all kept, added, deleted or edited. An `edited` block holds both versions, word by word. */
export interface Block {
  kind: Piece["kind"] | "edited";
  pieces: Piece[];
}

/** Past this much work, or below this share in common, the two versions read better apart. */
const MAX_STEPS = 3_000_000;
const MIN_SHARED = 0.3;
const WORD = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\d+(?:[.,]\d+)+|[\p{L}\p{M}\p{N}_]+|[^\S\n]+|./gsu;

/** `reflows` is for a document, where a line break that has moved is no edit. */
export function blocksOf({ lines }: Pick<DiffHunk, "lines">, reflows = false): Block[] {
  const blocks: Block[][] = [];
  let [removed, added] = [[] as string[], [] as string[]];
  const flush = () => {
    blocks.push(compare(removed, added, reflows));
    [removed, added] = [[], []];
  };
  for (const [index, line] of lines.entries()) {
    const [sign, text] = [line[0], line.slice(1).replace(/\r$/, "")];
    // Blank lines match each other anywhere, and so can part a paragraph from its new version.
    const isAmongEdits =
      !reflows &&
      text === "" &&
      [lines[index - 1], lines[index + 1]].every((near) => /^[-+]/.test(near ?? ""));
    if (sign === " " && !isAmongEdits) {
      flush();
      blocks.push(whole("same", [text]));
      continue;
    }
    if (sign === "-" || sign === " ") removed.push(text);
    if (sign === "+" || sign === " ") added.push(text);
  }
  flush();
  return blocks.flat();
}

function whole(kind: Piece["kind"], lines: string[]): Block[] {
  return lines.length > 0 ? [{ kind, pieces: [{ kind, text: lines.join("\n") }] }] : [];
}

/** Line by line, unless words have flowed from one line to the next. */
function compare(removed: string[], added: string[], reflows: boolean): Block[] {
  if (removed.length === 0 || added.length === 0) return apart(removed, added);
  const flowing = together(removed, added, reflows ? " " : "\n");
  if (reflows || removed.length + added.length === 2) return flowing;
  const blocks: Block[][] = [];
  let [old, fresh] = [0, 0];
  for (const [from, to] of pairLines(removed, added)) {
    const [before, after] = [removed.slice(from, from + 1), added.slice(to, to + 1)];
    blocks.push(apart(removed.slice(old, from), added.slice(fresh, to)));
    blocks.push(before[0] === after[0] ? whole("same", before) : together(before, after, ""));
    [old, fresh] = [from + 1, to + 1];
  }
  const byLine = [...blocks.flat(), ...apart(removed.slice(old), added.slice(fresh))];
  return markedLength(flowing) * 2 < markedLength(byLine) ? flowing : byLine;
}

function apart(removed: string[], added: string[]): Block[] {
  return [...whole("removed", removed), ...whole("added", added)];
}

function together(removed: string[], added: string[], joint: string): Block[] {
  const pieces = piecesOf(removed.join(joint), added.join(joint));
  return pieces ? [{ kind: "edited", pieces }] : apart(removed, added);
}

function markedLength(blocks: Block[]): number {
  return blocks
    .flatMap(({ pieces }) => pieces)
    .reduce((sum, { kind, text }) => sum + (kind === "same" ? 0 : text.trim().length), 0);
}

/** Two texts as one, word by word. Undefined if they have too little in common. */
export function piecesOf(before: string, after: string): Piece[] | undefined {
  const [old, fresh]: [string[], string[]] = [before.match(WORD) ?? [], after.match(WORD) ?? []];
  const pieces: Piece[] = [];
  const add = (kind: Piece["kind"], words: string[]) =>
    words.length > 0 && pieces.push({ kind, text: words.join("") });
  let at = 0;
  try {
    for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(old, fresh, new Budget(MAX_STEPS))) {
      add("same", old.slice(at, oldStart));
      add("removed", old.slice(oldStart, oldEnd));
      add("added", fresh.slice(newStart, newEnd));
      at = oldEnd;
    }
  } catch (error) {
    return ifOverBudget(error, undefined);
  }
  add("same", old.slice(at));
  const phrases = joinPhrases(pieces);
  const shared = phrases.reduce((sum, { kind, text }) => sum + (kind === "same" ? text.length : 0), 0);
  return shared > MIN_SHARED * Math.min(before.length, after.length) ? phrases : undefined;
}

/** Edits with only a space between them become one old phrase and one new one. */
function joinPhrases(pieces: Piece[]): Piece[] {
  const joined: Piece[] = [];
  let [before, after] = ["", ""];
  for (const [index, { kind, text }] of pieces.entries()) {
    const isBetweenEdits = text === " " && index > 0 && index < pieces.length - 1;
    if (kind === "same" && !isBetweenEdits) {
      joined.push({ kind: "removed", text: before }, { kind: "added", text: after }, { kind, text });
      [before, after] = ["", ""];
      continue;
    }
    if (kind !== "added") before += text;
    if (kind !== "removed") after += text;
  }
  joined.push({ kind: "removed", text: before }, { kind: "added", text: after });
  return joined.filter(({ text }) => text !== "");
}
